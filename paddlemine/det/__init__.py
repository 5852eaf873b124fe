"""The obstacle detector. Importing this package registers its parts with PaddleDetection."""

import paddlemine.nn  # noqa: F401  tunes Paddle before it loads
from paddlemine.det import backbones, compat, dataset, detector, heads, losses, neck, optimiser, transforms

__all__ = ["backbones", "dataset", "detector", "heads", "losses", "neck", "optimiser", "transforms"]
compat.repair()
