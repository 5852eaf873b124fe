"""The obstacle detector. Importing this package registers its parts with PaddleDetection."""

import paddlemine.det.checkout  # noqa: F401
import paddlemine.nn
from paddlemine.det import backbones, compat, dataset, detector, heads, losses, neck, optimiser, stock, transforms

__all__ = [
    "backbones",
    "dataset",
    "detector",
    "heads",
    "losses",
    "neck",
    "optimiser",
    "paddlemine",
    "stock",
    "transforms",
]
compat.repair()
