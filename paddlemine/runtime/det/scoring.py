"""COCO's mAP by class and by object size, and the threshold that each class's curve suggests."""

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from paddlemine.runtime.det.boxes import to_xywh
from paddlemine.runtime.det.result import DEFAULT_THRESHOLD, Detections, OperatingPoint, Postprocess, find_boxes
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import Scores

SIZES = ("small", "medium", "large")  # COCO's: under 32² and under 96² of the frame's pixels, and the rest
LOWEST_THRESHOLD = 0.05
MIN_OBJECTS = 5  # fewer say nothing about a threshold


def _mean(precision: np.ndarray) -> float | None:
    """pycocotools marks with -1 what had no objects."""
    known = precision[precision >= 0]
    return float(known.mean()) if known.size else None


def _maps(precision: np.ndarray) -> dict[str, float | None]:
    """`precision` has the IoU thresholds, from 0.5, on its first axis."""
    return {"map50": _mean(precision[0]), "map": _mean(precision)}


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
        self.spec, self.post = spec, Postprocess.of(spec)
        # For each frame, rows of x, y, width, height, class id, and the crowd flag or the score.
        self._truth: list[np.ndarray] = []
        self._found: list[np.ndarray] = []
        self._evaluation: COCOeval | None = None

    def add(self, outputs: list[np.ndarray], frame_hw: Size, truth: Any) -> None:
        everything = np.full(len(self.spec.classes), self.post.min_score)
        self.add_boxes(find_boxes(outputs[0], frame_hw, self.spec, self.post, everything), truth)

    def add_boxes(self, found: Detections, truth: Any) -> None:
        self._truth.append(np.column_stack([to_xywh(truth.xyxy), truth.class_ids, truth.crowd]))
        self._found.append(np.column_stack([to_xywh(found.xyxy), found.class_ids, found.scores]))
        self._evaluation = None

    def _coco(self, frames: list[np.ndarray], last_column: str) -> COCO:
        rows = ((frame, row) for frame, table in enumerate(frames) for row in table.tolist())
        coco = COCO()
        coco.dataset = {
            "images": [{"id": frame} for frame in range(len(frames))],
            "categories": [{"id": index} for index in range(len(self.spec.classes))],
            "annotations": [
                {"id": number, "image_id": frame, "bbox": row[:4], "area": row[2] * row[3]}
                | {"category_id": int(row[4]), last_column: row[5]}
                for number, (frame, row) in enumerate(rows, 1)
            ],
        }
        coco.createIndex()
        return coco

    def _evaluated(self) -> COCOeval:
        if self._evaluation is None:
            with redirect_stdout(io.StringIO()):
                evaluation = COCOeval(self._coco(self._truth, "iscrowd"), self._coco(self._found, "score"), "bbox")
                evaluation.params.maxDets = evaluation.params.maxDets[-1:]
                evaluation.evaluate()
                evaluation.accumulate()
            self._evaluation = evaluation
        return self._evaluation

    def _curve(self, index: int) -> tuple[np.ndarray, np.ndarray, int]:
        """One class at IoU 0.5: each box's score, whether it hit, and the number of objects."""
        first = index * (1 + len(SIZES)) * len(self._truth)  # the list runs over classes, then sizes, then frames
        scores, hits, objects = [np.zeros(0)], [np.zeros(0, bool)], 0
        for frame in filter(None, self._evaluated().evalImgs[first : first + len(self._truth)]):
            counted = ~frame["dtIgnore"][0].astype(bool)
            scores.append(np.array(frame["dtScores"])[counted])
            hits.append(frame["dtMatches"][0, counted] > 0)
            objects += int((frame["gtIgnore"] == 0).sum())
        return np.concatenate(scores), np.concatenate(hits), objects

    def _operating_point(self, index: int) -> OperatingPoint:
        """At the model's own threshold; a model without one yet gets the best for these frames."""
        scores, hits, objects = self._curve(index)
        known = self.post.per_class.get(self.spec.classes[index])
        threshold = known.threshold if known else best_threshold(scores, hits, objects)
        shown = hits[scores >= threshold]
        return OperatingPoint(
            threshold=threshold,
            precision=float(shown.mean()) if len(shown) else None,
            recall=int(shown.sum()) / objects if objects else None,
        )

    def scores(self) -> Scores:
        precision = self._evaluated().eval["precision"][..., 0]  # IoU threshold, recall, class, size
        return {
            **_maps(precision[..., 0]),
            "per_class": {
                name: _maps(precision[:, :, index, 0])
                | self._operating_point(index).model_dump()
                | {"objects": self._curve(index)[2]}
                for index, name in enumerate(self.spec.classes)
            },
            "per_size": {name: _maps(precision[..., index]) for index, name in enumerate(SIZES, 1)},
        }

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
