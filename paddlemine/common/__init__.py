"""Plumbing that every layer uses: errors, files, pictures, video and the console."""
