"""From a detector's raw output to boxes in the frame's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveInt

from paddlemine.common.text import Schema, validate
from paddlemine.runtime.det.boxes import areas, iou, nms
from paddlemine.runtime.det.layout import FIRST_CLASS, OBJECTNESS, Layout, Priors, corners
from paddlemine.runtime.drawing import draw_boxes
from paddlemine.runtime.spec import ModelSpec, Size

DEFAULT_THRESHOLD = 0.25
SAME_SCORE = 0.02
Fraction = Annotated[float, Field(gt=0, lt=1)]


class OperatingPoint(Schema):
    """A class's threshold, and what it gave on the validation frames at IoU 0.5."""

    threshold: Fraction = DEFAULT_THRESHOLD
    precision: float | None = None
    recall: float | None = None


class Postprocess(Schema):
    layout: Layout | None  # None for a run of a stock detector, whose output is its finished boxes
    nms_iou: Fraction
    min_score: Fraction  # for mAP, which needs the whole curve
    candidates: PositiveInt  # for each class, before NMS
    max_boxes: PositiveInt
    per_class: dict[str, OperatingPoint] = Field(default_factory=dict)

    @staticmethod
    def of(spec: ModelSpec) -> "Postprocess":
        return validate(Postprocess, spec.postprocess, "postprocess", "Export the bundle again.")

    def thresholds(self, classes: Sequence[str]) -> np.ndarray:
        return np.array(
            [self.per_class[name].threshold if name in self.per_class else DEFAULT_THRESHOLD for name in classes]
        )


@dataclass(frozen=True)
class Detections:
    """Best first."""

    xyxy: np.ndarray  # float32 (N, 4), in the frame's pixels
    scores: np.ndarray  # float32 (N,)
    class_ids: np.ndarray  # int64 (N,)
    classes: Sequence[str]
    thresholds: np.ndarray  # for each class, the score that its boxes had to reach
    priors: np.ndarray | None = None  # int64 (N,): where in the raw output each box came from

    def draw(self, frame: np.ndarray) -> np.ndarray:
        return draw_boxes(frame, self.xyxy, self.class_ids, self.classes, self.scores)

    def to_json(self) -> dict[str, Any]:
        rows = zip(
            self.class_ids.tolist(), self.scores.tolist(), self.xyxy.astype(float).round(1).tolist(), strict=True
        )
        return {"boxes": [{"class": self.classes[i], "score": round(score, 4), "xyxy": box} for i, score, box in rows]}

    def to_png(self) -> None:
        return None

    def as_truth(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.xyxy, self.class_ids, np.zeros(len(self.xyxy), bool)

    def agreement(self, other: "Detections") -> float:
        """The share of both sides' boxes that have a twin. One that barely passed its threshold needs none."""
        twins = (
            (iou(self.xyxy[:, None], other.xyxy) > 0.5)
            & (self.class_ids[:, None] == other.class_ids)
            & (abs(self.scores[:, None] - other.scores) < 5 * SAME_SCORE)
        )
        agreed = np.concatenate([twins.any(1) | self._marginal(), twins.any(0) | other._marginal()])
        return float(agreed.mean()) if len(agreed) else 1.0

    def _marginal(self) -> np.ndarray:
        return self.scores < self.thresholds[self.class_ids] + SAME_SCORE


def draw_truth(frame: np.ndarray, truth: Any, classes: list[str]) -> np.ndarray:
    return draw_boxes(frame, truth.xyxy, truth.class_ids, classes)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-60, 60)))


def _candidates(output: np.ndarray, spec: ModelSpec, layout: Layout | None, lowest: float) -> tuple[np.ndarray, ...]:
    """The places in `output` that can reach the score `lowest`, their corners in the input, and their class scores."""
    if layout is None:
        places = np.flatnonzero(output[1] >= lowest)
        rows = output[:, places].T
        return places, rows[:, 2:], rows[:, 1:2] * (rows[:, :1] == np.arange(len(spec.classes)))
    places = np.flatnonzero(output[OBJECTNESS] >= np.log(lowest / (1 - lowest)) - 1e-4)
    unit = sigmoid(output[:, places].T.astype(np.float32))
    priors = Priors(*(table[places] for table in layout.priors(spec.preprocess.size_hw)))
    return places, np.hstack(corners(unit[:, :4], priors)), unit[:, FIRST_CLASS:] * unit[:, OBJECTNESS, None]


def find_boxes(
    output: np.ndarray, frame_hw: Size, spec: ModelSpec, post: Postprocess, thresholds: np.ndarray
) -> Detections:
    """`output` is (1, K, P). Only priors that can reach a threshold are decoded."""
    places, xyxy, scores = _candidates(output[0], spec, post.layout, thresholds.min())
    content = np.array(spec.preprocess.content_hw(frame_hw)[::-1] * 2, np.float32)
    xyxy = xyxy.clip(0, content) / content
    xyxy *= np.array(frame_hw[::-1] * 2, np.float32)

    passed = (scores >= thresholds) & (areas(xyxy) > 0)[:, None]  # a box in the padding has no area left
    kept = np.zeros_like(passed)
    for index in np.flatnonzero(passed.any(0)):
        rows = np.flatnonzero(passed[:, index])
        kept[rows[nms(xyxy[rows], scores[rows, index], post.nms_iou, post.candidates)], index] = True
    rows, class_ids = np.nonzero(kept)
    best = np.argsort(-scores[rows, class_ids], kind="stable")[: post.max_boxes]
    rows, class_ids = rows[best], class_ids[best]
    return Detections(xyxy[rows], scores[rows, class_ids], class_ids, spec.classes, thresholds, places[rows])


def decode(outputs: list[np.ndarray], frame_hw: Size, spec: ModelSpec) -> Detections:
    post = Postprocess.of(spec)
    return find_boxes(outputs[0], frame_hw, spec, post, post.thresholds(spec.classes))
