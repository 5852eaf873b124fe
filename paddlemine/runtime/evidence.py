"""What a scorer keeps of each frame: small counts, enough to score any subset or resampling of the frames."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# One labelled object. `area` and `xyxy` are in the frame's pixels; a classifier's object is its frame, of area 0.
OBJECT = np.dtype([("frame", "i4"), ("class_id", "i4"), ("found", "?"), ("area", "f4"), ("xyxy", "f4", 4)])
# Takes each frame's group (F,), -1 for none, and how often each of R rounds counts each group (R, groups).
# Gives the headline score (R,) and each class's score (R, classes), NaN without evidence.
Rescore = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Evidence:
    score_key: str  # the key in `per_class` of a class's own score
    found_key: str  # and of the share of its objects found
    unit: str  # what `confusion` counts: pixels, objects or frames
    labelled: np.ndarray  # bool (F, classes): whether a frame's label has the class
    objects: np.ndarray  # OBJECT (N,)
    errors: np.ndarray  # (F,): 0 for a frame without fault, and more for a worse one
    confusion: np.ndarray  # truth in the rows. A row and a column beyond the classes stand for nothing at all
    curves: list[np.ndarray]  # for each class, rows of recall and precision by falling threshold
    rescore: Rescore
    background: int | None = None  # a class whose regions are no objects to find

    def objects_of(self, class_id: int) -> np.ndarray:
        return self.objects[self.objects["class_id"] == class_id]


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where `whole` is 0."""
    return part / np.where(whole > 0, whole, np.nan)


def known_mean(scores: np.ndarray) -> np.ndarray:
    """Over the last axis, leaving out NaN."""
    return share(np.nansum(scores, -1), np.isfinite(scores).sum(-1))


def plain(score: np.ndarray | float) -> float | None:
    """A score as JSON holds it."""
    return None if np.isnan(score) else float(score)


def weighted(counts: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`counts` (N, ...) summed for each round (R, ...). `groups` (N,) and `weights` are as `Rescore` takes them."""
    sums = np.zeros((weights.shape[1] + 1, *counts.shape[1:]))  # the last row takes group -1
    np.add.at(sums, groups, counts)
    return np.tensordot(weights, sums[:-1], 1)


class Curves:
    """Each class's precision and recall against the rest, from a histogram whose size is fixed."""

    BINS, SPAN = 240, 12  # over log-odds from -SPAN to SPAN

    def __init__(self, classes: int) -> None:
        self._counts = np.zeros((classes, 2, self.BINS), np.int64)

    def add(self, logits: np.ndarray, truth: np.ndarray) -> None:
        """`logits` (classes, N) for N samples of the classes `truth`."""
        weights = np.exp(logits - logits.max(0), dtype=np.float32)
        odds = np.log((weights + 1e-12) / (weights.sum(0) - weights + 1e-12))
        bins = ((self.SPAN - odds) * (self.BINS / 2 / self.SPAN)).clip(0, self.BINS - 1).astype(np.intp)
        ids = np.arange(len(logits))[:, None]
        cells = bins + self.BINS * (2 * ids + (ids == truth))
        self._counts += np.bincount(cells.ravel(), minlength=self._counts.size).reshape(self._counts.shape)

    def points(self) -> list[np.ndarray]:
        return [curve(hits.cumsum(), (false + hits).cumsum(), hits.sum()) for false, hits in self._counts]


def curve(hits: np.ndarray, shown: np.ndarray, objects: int) -> np.ndarray:
    """Rows of recall and precision, from running counts by falling threshold. Empty for a class without objects."""
    points = np.stack([hits / max(objects, 1), share(hits, shown)], 1)[(shown > 0) & (objects > 0)]
    return np.vstack([points[:1] * (0, 1), points])  # from recall 0
