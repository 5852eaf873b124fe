"""The coal/rock interface as a line: one height for each column of a mask."""

import numpy as np

MIN_LAYER = 0.02  # of the frame's height: a thinner layer is a speck, or a parting within the seam


def interface_heights(labels: np.ndarray, upper: int, lower: int) -> np.ndarray:
    """float32 (W,): pixels from the bottom of the frame up to where class `upper` lies on `lower`; NaN where none does.

    The line is the top of each column's main body of `lower`: the stretch in which it most outnumbers `upper`. So
    specks do not move it, and a seam with rock on both sides gives its roof. Where something hides it, it is absent.
    """
    height, width = labels.shape
    side = (labels == upper).view(np.int8) - (labels == lower).view(np.int8)
    balance = np.zeros((width, height + 1), np.int32)  # [x, y]: upper less lower pixels above row y
    np.cumsum(side.T, 1, out=balance[:, 1:])
    peak = np.maximum.accumulate(balance, 1)
    columns = np.arange(width)
    bottom = (peak - balance).argmax(1)
    at_peak = (balance == peak[columns, bottom][:, None]) & (np.arange(height + 1) <= bottom[:, None])
    top = height - at_peak[:, ::-1].argmax(1)
    layer = max(1, round(MIN_LAYER * height))
    above = balance[columns, top] - balance[columns, np.maximum(top - layer, 0)]
    below = balance[columns, top] - balance[columns, np.minimum(top + layer, height)]
    return np.where((2 * above > layer) & (2 * below > layer), height - top, np.nan).astype(np.float32)
