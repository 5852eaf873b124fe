"""COCO's mAP by class and by object size, and the threshold that each class's curve suggests."""

from typing import Any

import numpy as np

from paddlemine.runtime.det.matching import BITS, BOX, LABEL, average_precision, match
from paddlemine.runtime.det.result import DEFAULT_THRESHOLD, Detections, OperatingPoint, Postprocess, find_boxes
from paddlemine.runtime.evidence import Evidence, curve, known_mean, plain
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import Scores

SIZES = ("small", "medium", "large")  # COCO's: under 32² and under 96² of the frame's pixels, and the rest
LOWEST_THRESHOLD = 0.05
MIN_OBJECTS = 5  # fewer say nothing about a threshold
MISS_WEIGHT = 3  # in ranking frames, a missed object counts as so many false boxes


def _maps(precision: np.ndarray) -> dict[str, float | None]:
    """`precision` has the IoU thresholds, from 0.5, on its first axis."""
    return {"map50": plain(known_mean(precision[0].ravel())), "map": plain(known_mean(precision.ravel()))}


def _counted(boxes: np.ndarray, size: int = 0, bit: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Which boxes count at one size and IoU threshold, and whether each of those hit. By default, any size at 0.5."""
    counted = boxes["ignored"][:, size] & bit == 0
    return counted, boxes["hit"][counted, size] & bit > 0


def best_threshold(scores: np.ndarray, hits: np.ndarray, objects: int) -> float:
    """The threshold of the highest F1, halfway to the next score, so that a little noise changes nothing."""
    if objects < MIN_OBJECTS or not hits[scores >= LOWEST_THRESHOLD].any():
        return DEFAULT_THRESHOLD
    order = np.argsort(-scores)[: (scores >= LOWEST_THRESHOLD).sum()]
    ranked = np.append(scores[order], LOWEST_THRESHOLD)
    f1 = hits[order].cumsum() / (np.arange(1, len(order) + 1) + objects)
    last = np.where(np.append(ranked[:-2] > ranked[1:-1], True), f1, 0).argmax()  # no threshold parts equal scores
    return min(round(float(ranked[last] + ranked[last + 1]) / 2, 6), 0.999)


class BoxScorer:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec, self.post, self._frames = spec, Postprocess.of(spec), 0
        self._boxes, self._labels = [np.zeros(0, BOX)], [np.zeros(0, LABEL)]

    def add(self, outputs: list[np.ndarray], frame_hw: Size, truth: Any) -> None:
        everything = np.full(len(self.spec.classes), self.post.min_score)
        self.add_boxes(find_boxes(outputs[0], frame_hw, self.spec, self.post, everything), truth)

    def add_boxes(self, found: Detections, truth: Any) -> None:
        boxes, labels = match(found, truth, self._frames)
        self._boxes.append(boxes)
        self._labels.append(labels)
        self._frames += 1

    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        """The boxes of all frames, best first, and the labels."""
        if len(self._boxes) > 1:
            boxes = np.concatenate(self._boxes)
            self._boxes = [boxes[np.argsort(-boxes["score"], kind="stable")]]
            self._labels = [np.concatenate(self._labels)]
        return self._boxes[0], self._labels[0]

    def _class(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        boxes, labels = self._tables()
        return boxes[boxes["class_id"] == index], labels[labels["class_id"] == index]

    def _precision(self, index: int) -> np.ndarray:
        """One class's AP by IoU threshold and size."""
        boxes, labels = self._class(index)
        objects, table = labels["sizes"].sum(0), np.zeros((len(BITS), 1 + len(SIZES)))
        for row, size in np.ndindex(table.shape):
            hits = _counted(boxes, size, int(BITS[row]))[1]
            table[row, size] = average_precision(hits, np.zeros(len(hits), int), objects[[size]], np.ones((1, 1)))[0]
        return table

    def _operating_point(self, index: int) -> OperatingPoint:
        """At the model's own threshold; a model without one yet gets the best for these frames."""
        boxes, labels = self._class(index)
        counted, hits = _counted(boxes)
        scores, known = boxes["score"][counted].astype(float), self.post.per_class.get(self.spec.classes[index])
        threshold = known.threshold if known else best_threshold(scores, hits, len(labels))
        shown = hits[scores >= threshold]
        return OperatingPoint(
            threshold=threshold,
            precision=float(shown.mean()) if len(shown) else None,
            recall=int(shown.sum()) / len(labels) if len(labels) else None,
        )

    def scores(self) -> Scores:
        precision = np.stack([self._precision(index) for index in range(len(self.spec.classes))], 1)
        return {
            **_maps(precision[..., 0]),
            "per_class": {
                name: _maps(precision[:, index, 0])
                | self._operating_point(index).model_dump()
                | {"objects": len(self._class(index)[1])}
                for index, name in enumerate(self.spec.classes)
            },
            "per_size": {name: _maps(precision[..., index]) for index, name in enumerate(SIZES, 1)},
        }

    def evidence(self) -> Evidence:
        """At IoU 0.5. What is found, false or confused is so at each class's threshold."""
        (boxes, labels), count = self._tables(), len(self.spec.classes)
        thresholds = np.array([self._operating_point(index).threshold for index in range(count)])
        labels = labels.copy()
        labels["found"] = labels["score"] >= thresholds[labels["class_id"]]
        counted, hits = _counted(boxes)
        false = boxes[counted][~hits]
        false = false[false["score"] >= thresholds[false["class_id"]]]
        labelled = np.zeros((self._frames, count), bool)
        labelled[labels["frame"], labels["class_id"]] = True
        missed = np.bincount(labels["frame"], ~labels["found"], self._frames)
        # For each class: its boxes' hits and frames, and its labels' frames.
        ranked = [
            (hits[own], boxes["frame"][counted][own], labels["frame"][labels["class_id"] == index])
            for index in range(count)
            for own in [boxes["class_id"][counted] == index]
        ]

        def rescore(groups: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scores = np.zeros((len(weights), count))
            for index, (hit, frames, label_frames) in enumerate(ranked):
                inside, objects = groups[frames] >= 0, np.bincount(groups[label_frames] + 1, None, weights.shape[1] + 1)
                scores[:, index] = average_precision(hit[inside], groups[frames[inside]], objects[1:], weights)
            return known_mean(scores), scores

        return Evidence(
            score_key="map50",
            found_key="recall",
            unit="objects",
            labelled=labelled,
            objects=labels,
            errors=MISS_WEIGHT * missed + np.bincount(false["frame"], minlength=self._frames),
            confusion=_confusion(labels, false, count),
            curves=[curve(hit.cumsum(), np.arange(1, len(hit) + 1), len(objects)) for hit, _, objects in ranked],
            rescore=rescore,
        )

    def guarded(self) -> dict[str, float]:
        return {
            f"{name} {key}": scores[key]
            for name, scores in self.scores()["per_class"].items()
            for key in ("map50", "recall")
            if scores[key] is not None
        }

    def postprocess(self) -> dict[str, Any]:
        points = {name: self._operating_point(index) for index, name in enumerate(self.spec.classes)}
        return self.post.model_copy(update={"per_class": points}).model_dump(mode="json")


def _confusion(labels: np.ndarray, false: np.ndarray, count: int) -> np.ndarray:
    """A missed object is taken for the class of the best false box on it. Row and column `count` are nothing."""
    taken_for, spare = np.where(labels["found"], labels["class_id"], count), np.ones(len(false), bool)
    for row in np.flatnonzero(false["over"] >= 0):
        label = np.searchsorted(labels["frame"], false["frame"][row]) + false["over"][row]
        if taken_for[label] == count:
            taken_for[label], spare[row] = false["class_id"][row], False
    confusion = np.zeros((count + 1, count + 1), np.int64)
    np.add.at(confusion, (labels["class_id"], taken_for), 1)
    np.add.at(confusion, (count, false["class_id"][spare]), 1)
    return confusion
