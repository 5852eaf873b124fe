"""The geometry of the report's charts. The page draws them as SVG, so that their text is the browser's own."""

from dataclasses import dataclass

import numpy as np

from paddlemine.runtime.evidence import share

MAX_POINTS = 150
MAX_MATRIX = 20  # classes: a larger confusion matrix cannot be read


@dataclass
class Chart:
    """A plot of `width` by `height` page pixels, from 0 to `right` and from 0 to `top`."""

    width: int
    height: int
    right: float = 1
    top: float = 1

    def place(self, x: float, y: float) -> tuple[float, float]:
        return round(x / self.right * self.width, 1), round((1 - y / self.top) * self.height, 1)

    def line(self, points: np.ndarray) -> str:
        """SVG points. A long line is thinned evenly along its length, which keeps its corners."""
        if len(points) > MAX_POINTS:
            length = np.cumsum(np.abs(np.diff(points / (self.right, self.top), axis=0, prepend=0)).sum(1))
            marks = np.linspace(length[0], length[-1], MAX_POINTS)
            points = points[np.unique(np.searchsorted(length, marks).clip(0, len(points) - 1))]
        return " ".join("{:g},{:g}".format(*self.place(x, y)) for x, y in points.tolist())


def ticks(end: float) -> list[float]:
    """At most six round numbers from 0 up to `end`."""
    unit = 10 ** np.floor(np.log10(end / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if end / (unit * factor) < 5.001)
    return [float(f"{step * count:.6g}") for count in range(int(end / step + 1e-6) + 1)]


@dataclass
class Matrix:
    ids: list[int]  # the rows and columns shown
    counts: list[list[int]]
    shares: list[list[float]]  # of each whole row
    left_out: int


def matrix(confusion: np.ndarray, classes: int) -> Matrix:
    """Of many classes, those that have the largest shares of errors."""
    shares = np.nan_to_num(share(confusion, confusion.sum(1, keepdims=True)))
    errors = shares - np.diag(shares.diagonal())
    worst = np.argsort(-np.maximum(errors.sum(1), errors.max(0))[:classes], kind="stable")[:MAX_MATRIX]
    ids = [*sorted(worst.tolist()), *range(classes, len(confusion))]
    return Matrix(ids, confusion[np.ix_(ids, ids)].tolist(), shares[np.ix_(ids, ids)].tolist(), classes - len(worst))
