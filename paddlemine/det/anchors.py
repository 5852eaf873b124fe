"""Anchors fitted to a dataset's boxes."""

from typing import Any

import numpy as np
from scipy.cluster.vq import kmeans2

from paddlemine.det.assigner import MAX_RATIO, side_ratio

Levels = list[list[Any]]


def unmatched(sizes: np.ndarray, anchors: Levels) -> int:
    """How many of the boxes, given as widths and heights (M, 2), no anchor would learn."""
    return int((side_ratio(sizes, np.concatenate(anchors)).min(1) >= MAX_RATIO).sum())


def fit_anchors(sizes: np.ndarray, anchors: Levels) -> Levels:
    """As many anchors as before, by k-means on the logarithms of `sizes`; the old ones if the boxes are too few."""
    counts = [len(level) for level in anchors]
    logs = np.log(sizes.clip(1).astype(np.float64))
    if len(np.unique(logs, axis=0)) < 2 * sum(counts):
        return anchors
    centres = np.exp(kmeans2(logs, sum(counts), iter=30, minit="++", seed=0)[0]).round(1)
    ordered = centres[np.argsort(centres.prod(1))]
    fitted = [level.tolist() for level in np.split(ordered, np.cumsum(counts)[:-1])]
    return fitted if unmatched(sizes, fitted) <= unmatched(sizes, anchors) else anchors
