"""Labelled data: one reader a format, checks, splits and generated scenes. No framework is needed."""
