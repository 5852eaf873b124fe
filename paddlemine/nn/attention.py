"""Attention blocks by name, so that a config can swap one for another."""

import importlib
from typing import Any

from paddle import nn

NAMES = ("CA", "CBAM", "CFCA", "ECA", "PfAAM", "SE", "SimAM")


def attention_block(name: str, channels: int, **options: Any) -> nn.Layer:
    """The block `name` for maps of `channels`. Each lives in the file of its name."""
    if name not in NAMES:
        raise ValueError(f"there is no attention block {name}; choose from {', '.join(NAMES)}")
    return getattr(importlib.import_module(f"paddlemine.nn.{name.lower()}"), name)(channels, **options)
