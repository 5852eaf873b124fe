"""Attention blocks by name, so that a config can swap one for another."""

import importlib

from paddle import nn

NAMES = ("CA", "CBAM", "CFCA", "ECA", "FAM", "PfAAM", "SE", "SimAM")


def attention_block(name: str) -> type[nn.Layer]:
    """Each lives in the file of its name, and takes `channels` first."""
    if name not in NAMES:
        raise ValueError(f"there is no attention block {name}; choose from {', '.join(NAMES)}")
    return getattr(importlib.import_module(f"paddlemine.nn.{name.lower()}"), name)
