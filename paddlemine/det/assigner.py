"""Which priors learn which box. In NumPy: this is index work, which Paddle does slowly, and needs no gradient."""

from typing import NamedTuple

import numpy as np

from paddlemine.runtime.det.layout import Layout
from paddlemine.runtime.spec import Size

MAX_RATIO = 4


class Truth(NamedTuple):
    """The objects of a batch, in one table."""

    frame: np.ndarray  # (M,)
    xyxy: np.ndarray  # (M, 4)
    class_id: np.ndarray  # (M,)


def side_ratio(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """(M, 2) and (A, 2) to (M, A): by what factor, 1 or more, the worse side misses the anchor's."""
    ratio = sizes[:, None] / anchors
    return np.maximum(ratio, 1 / ratio).max(2)


def match_anchors(xyxy: np.ndarray, layout: Layout, size_hw: Size) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a box's row and a prior: anchors of a like size, in the centre's cell and its two nearer neighbours."""
    centres, sizes = (xyxy[:, :2] + xyxy[:, 2:]) / 2, xyxy[:, 2:] - xyxy[:, :2]
    rows, places, first = [], [], 0
    for stride, anchors in zip(layout.strides, layout.anchors, strict=True):
        grid = np.array(size_hw[::-1]) // stride
        row, anchor = np.nonzero(side_ratio(sizes, np.array(anchors)) < MAX_RATIO)
        position = centres[row] / stride
        home = np.minimum(position.astype(np.int64), grid - 1)
        nearer = np.where(position - home < 0.5, -1, 1)
        for step in ([0, 0], [1, 0], [0, 1]):
            cell = home + nearer * step
            inside = ((cell >= 0) & (cell < grid)).all(1)
            rows.append(row[inside])
            places.append((first + (anchor * grid[1] + cell[:, 1]) * grid[0] + cell[:, 0])[inside])
        first += len(anchors) * grid.prod()
    return np.concatenate(rows), np.concatenate(places)
