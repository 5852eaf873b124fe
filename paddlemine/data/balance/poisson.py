"""Weighted Poisson pasting: Pérez et al., "Poisson Image Editing", 2003, with a weight on the source's gradients."""

import numpy as np
from scipy import fft


def _laplacian(patch: np.ndarray) -> np.ndarray:
    return patch[:-2, 1:-1] + patch[2:, 1:-1] + patch[1:-1, :-2] + patch[1:-1, 2:] - 4 * patch[1:-1, 1:-1]


def blend(source: np.ndarray, target: np.ndarray, weight: float) -> np.ndarray:
    """`source` cloned into `target`, both uint8 (H, W, 3). The mask is all but their one-pixel margin.

    A `weight` of 0 gives the target, and 1 ordinary seamless cloning.
    """
    guide = weight * _laplacian(source.astype(np.float64) - target)
    # On a rectangle with a zero margin the sine transform diagonalises the Laplacian, so the solve is exact and fast.
    rows, columns = (2 * np.cos(np.pi * np.arange(1, side + 1) / (side + 1)) - 2 for side in guide.shape[:2])
    change = fft.idstn(fft.dstn(guide, 1, axes=(0, 1)) / (rows[:, None] + columns)[..., None], 1, axes=(0, 1))
    blended = target.copy()
    blended[1:-1, 1:-1] = (target[1:-1, 1:-1] + change).round().clip(0, 255)
    return blended
