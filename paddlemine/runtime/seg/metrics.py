"""Segmentation scores, from a confusion matrix over the labelled pixels of whole frames."""

from typing import Any

import cv2
import numpy as np

from paddlemine.runtime.evidence import OBJECT, Curves, Evidence, known_mean, plain, share, weighted
from paddlemine.runtime.seg.result import decode
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import Scores

MIN_OBJECT = 2e-4  # of the frame: 20 × 20 pixels at 1080p. Smaller regions are slivers left by labelling
CURVE_GRID = 48  # the curves sample about so many rows and columns of each frame


def margins(confusion: np.ndarray) -> np.ndarray:
    """(3, classes): hits, truth and predictions. Rows of `confusion` are truth, and columns prediction."""
    return np.stack([confusion.diagonal(), confusion.sum(1), confusion.sum(0)])


def class_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Each (..., classes), from `margins` (..., 3, classes). NaN without evidence."""
    hits, true, predicted = np.moveaxis(counts.astype(np.float64), -2, 0)
    return {
        "iou": share(hits, true + predicted - hits),
        "dice": share(2 * hits, true + predicted),
        "precision": share(hits, predicted),
        "recall": share(hits, true),
    }


def accuracy(counts: np.ndarray) -> np.ndarray:
    """From `margins` (..., 3, classes)."""
    return share(counts[..., 0, :].sum(-1), counts[..., 1, :].sum(-1))


def confusion_scores(confusion: np.ndarray, classes: list[str]) -> Scores:
    """Rows are truth and columns prediction. A class in neither has no score, and stays out of the means."""
    counts = margins(confusion).astype(np.float64)
    scores, total, chance = class_scores(counts), counts[1].sum(), counts[1] @ counts[2]
    return {
        "miou": plain(known_mean(scores["iou"])),
        "accuracy": plain(accuracy(counts)),
        "dice": plain(known_mean(scores["dice"])),
        "kappa": plain(share(counts[0].sum() * total - chance, total * total - chance)),
        "per_class": {name: {key: plain(row[i]) for key, row in scores.items()} for i, name in enumerate(classes)},
    }


def _objects(labels: np.ndarray, truth: np.ndarray, class_id: int, frame: int) -> np.ndarray:
    inside = (truth == class_id).view(np.uint8)
    left, top, width, height = cv2.boundingRect(inside)
    window = np.s_[top : top + height + 1, left : left + width + 1]  # never empty, which would crash OpenCV
    count, regions, stats, _ = cv2.connectedComponentsWithStats(inside[window])
    wrong = np.bincount(regions[inside[window].view(bool) & (labels[window] != class_id)], minlength=count)
    large = np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= max(1, MIN_OBJECT * truth.size)) + 1
    objects, corners = np.zeros(len(large), OBJECT), stats[large, :2] + (left, top)
    objects["frame"], objects["class_id"], objects["area"] = frame, class_id, stats[large, cv2.CC_STAT_AREA]
    objects["found"] = 2 * wrong[large] <= stats[large, cv2.CC_STAT_AREA]
    objects["xyxy"] = np.hstack([corners, corners + stats[large, 2:4]])
    return objects


class SegmentationScorer:
    """An object is a connected region of one class. It is found when at least half of it gets that class."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        count = len(spec.classes)
        self.confusion, self._curves = np.zeros((count, count), np.int64), Curves(count)
        self._margins: list[np.ndarray] = []
        self._objects = [np.zeros(0, OBJECT)]

    def add(self, outputs: list[np.ndarray], frame_hw: Size, truth: np.ndarray) -> None:
        result = decode(outputs, frame_hw, self.spec)
        self.add_labels(result.labels, truth)
        # At the centres of the logits' cells, where upsampling leaves them as they are.
        cells = [np.arange(0, side, max(1, round(side / CURVE_GRID))) for side in result.logits.shape[1:]]
        sides = zip(cells, frame_hw, result.logits.shape[1:], strict=True)
        sampled = truth[np.ix_(*((2 * cell + 1) * full // (2 * side) for cell, full, side in sides))].ravel()
        known = sampled < len(self.confusion)
        logits = result.logits.take(cells[0], 1).take(cells[1], 2).reshape(len(self.confusion), -1)
        self._curves.add(logits.compress(known, 1), sampled[known])

    def add_labels(self, labels: np.ndarray, truth: np.ndarray) -> None:
        count, frame = len(self.confusion), len(self._margins)
        pairs = np.bincount((truth.astype(np.uint16) * count + labels).ravel(), minlength=count * count)
        confusion = pairs[: count * count].reshape(count, count)  # ignored pixels fall past the end
        self.confusion += confusion
        self._margins.append(margins(confusion).astype(np.int32))
        if present := np.flatnonzero(confusion.sum(1)).tolist():
            self._objects.append(np.concatenate([_objects(labels, truth, index, frame) for index in present]))

    def scores(self) -> Scores:
        scores, objects = confusion_scores(self.confusion, self.spec.classes), np.concatenate(self._objects)
        for index, row in enumerate(scores["per_class"].values()):
            row["found"] = plain(known_mean(objects["found"][objects["class_id"] == index]))
        return scores

    def evidence(self) -> Evidence:
        """A frame's error is its part of the IoU that the classes lose, so a rare class weighs more."""
        classes = self.spec.classes
        counts = np.array(self._margins).reshape(-1, 3, len(classes))

        def rescore(groups: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            iou = class_scores(weighted(counts, groups, weights))["iou"]
            return known_mean(iou), iou

        hits, either = counts[:, 0], counts[:, 1] + counts[:, 2] - counts[:, 0]
        return Evidence(
            score_key="iou",
            found_key="found",
            unit="pixels",
            labelled=counts[:, 1] > 0,
            objects=np.concatenate(self._objects),
            errors=np.nansum(share(either - hits, either.sum(0)), 1),
            confusion=self.confusion,
            curves=self._curves.points(),
            rescore=rescore,
            background=classes.index("background") if "background" in classes else None,
        )

    def guarded(self) -> dict[str, float]:
        return {
            f"{name} {key}": row[key]
            for name, row in self.scores()["per_class"].items()
            for key in ("iou", "found")
            if row[key] is not None and (name, key) != ("background", "found")
        }

    def postprocess(self) -> dict[str, Any]:
        return self.spec.postprocess
