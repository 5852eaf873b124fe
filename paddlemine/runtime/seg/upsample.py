"""The argmax of bilinearly resized logits, without resizing them.

Along a row of the frame, each logit is a straight line between two of the network's columns. So the winning class can
change only where lines cross, and the mask is a list of runs. The one pass at full size is the one that fills it.
"""

import cv2
import numpy as np

from paddlemine.runtime.spec import Size


def source_positions(cells: int, pixels: int) -> np.ndarray:
    """Where the centre of each pixel lies among the cells' centres, in a resize that does not align corners."""
    return np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)


def _where_equal(planes: np.ndarray, value: np.ndarray) -> np.ndarray:
    """The first index along axis 0 that holds `value`, as uint8. NumPy's argmax is slow along a short axis."""
    count = len(planes)
    rank = np.arange(count, 0, -1, dtype=np.uint8).reshape(-1, *[1] * value.ndim)
    return count - ((planes == value).view(np.uint8) * rank).max(0)


def labels_at(logits: np.ndarray, size_hw: Size) -> np.ndarray:
    """Finite float32 logits (classes, h, w) to uint8 class ids of `size_hw`."""
    classes, _, cells = logits.shape
    height, width = size_hw
    rows = np.empty((classes, height, cells), np.float32)
    for plane, resized in zip(logits, rows, strict=True):
        cv2.resize(plane, (cells, height), resized, interpolation=cv2.INTER_LINEAR)
    winners = _where_equal(rows, rows.max(0))
    if cells == width:
        return winners

    flat, changes = winners.ravel(), winners.ravel()[1:] != winners.ravel()[:-1]
    changes[cells - 1 :: cells] = False  # the end of one row and the start of the next
    spans = np.flatnonzero(changes)
    left = rows.reshape(classes, -1).take(spans, 1)
    slope = rows.reshape(classes, -1).take(spans + 1, 1) - left
    current = flat[spans]
    # A run is (place, start, class). Places order the runs, since several can start at one pixel.
    runs = [(np.arange(height) * 2 * cells, np.arange(height) * width, winners[:, 0])]
    while len(spans):  # follow the topmost line; a third class can win between two others
        each = np.arange(len(spans))
        gain = slope - slope[current, each]
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = np.where(gain > 0, (left[current, each] - left) / gain, np.inf)
        first = crossings.min(0)
        # Where rounding hides the last crossing, the class of the next column takes over there.
        current = np.where(first < 1, _where_equal(crossings, first), flat[spans + 1])
        row, cell = np.divmod(spans, cells)
        column = np.ceil((cell + first.clip(0, 1) + 0.5) * (width / cells) - 0.5).astype(np.int64)
        runs.append((2 * spans + 1, row * width + column, current))
        going = np.flatnonzero(current != flat[spans + 1])
        spans, current, left, slope = spans[going], current[going], left[:, going], slope[:, going]

    places, starts, values = map(np.concatenate, zip(*runs, strict=True))
    order = places.argsort(kind="stable")
    lengths = np.diff(np.maximum.accumulate(starts[order]), append=height * width)
    return values[order].repeat(lengths).reshape(size_hw)
