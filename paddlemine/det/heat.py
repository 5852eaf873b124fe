"""Grad-CAM for a detector: the scores that became a class's boxes, at every level of the neck."""

import numpy as np
import paddle
from paddle import Tensor, nn

from paddlemine.common.errors import InputError
from paddlemine.det.detector import ObstacleYOLO
from paddlemine.runtime.det.layout import FIRST_CLASS, OBJECTNESS
from paddlemine.runtime.det.result import Detections, Postprocess, find_boxes
from paddlemine.toolkit.evidence import Box, Finding, Look

LOCAL = True


def layer(network: nn.Layer) -> str | None:
    """At the attention outputs before the neck, only half of the peaks lie on the object."""
    if not isinstance(network, ObstacleYOLO):
        cause = "PaddleDetection's own detectors end in NMS, through which no gradient passes."
        raise InputError(type(network).__name__, cause, "Explain a run of obstacle/edge or obstacle/paper.")
    return "neck"


def found(result: Detections) -> list[int]:
    return list(dict.fromkeys(result.class_ids.tolist()))


def _rows(boxes: Detections, within: Box | None) -> np.ndarray:
    """Which boxes have their centre there."""
    centres = (boxes.xyxy[:, :2] + boxes.xyxy[:, 2:]) / 2
    return np.ones(len(centres), bool) if within is None else ((centres >= within[:2]) & (centres <= within[2:])).all(1)


def _candidates(look: Look, class_id: int, box: Box | None) -> Detections:
    """The class's boxes before the threshold and NMS, best first."""
    post, logits, preprocess = Postprocess.of(look.spec), look.output.numpy().copy(), look.spec.preprocess
    if box and post.layout:  # only so many are decoded, and those elsewhere in the frame must not crowd these out
        priors = post.layout.priors(preprocess.size_hw)
        low, high = np.reshape(box, (2, 2)) * np.divide(preprocess.content_hw(look.frame_hw), look.frame_hw)[::-1]
        far = (priors.centre + priors.stride < low) | (priors.centre - priors.stride > high)
        logits[OBJECTNESS, far.any(1)] = -np.inf
    post = post.model_copy(update={"nms_iou": 1.0, "max_boxes": post.candidates})
    thresholds = np.where(np.arange(len(look.spec.classes)) == class_id, post.min_score, np.inf)
    return find_boxes(logits[None], look.frame_hw, look.spec, post, thresholds)


def _scores(output: Tensor, class_id: int, priors: np.ndarray) -> Tensor:
    """As logits: the gradient of a score fades as it nears 0 or 1, which would hide the surest box."""
    picked = paddle.index_select(output, paddle.to_tensor(priors), 1)
    return (picked[OBJECTNESS] + picked[FIRST_CLASS + class_id]).sum()


def evidence(look: Look, class_id: int, box: Box | None) -> tuple[Finding, Tensor | None]:
    boxes: Detections = look.result
    threshold = boxes.thresholds[class_id]
    rows = np.flatnonzero((boxes.class_ids == class_id) & _rows(boxes, box))
    if len(rows):
        score = float(boxes.scores[rows[0]])
        finding = Finding(class_id, True, score, f"{len(rows)} box{'es' * (len(rows) > 1)}, best score {score:.2f}")
    else:
        boxes = _candidates(look, class_id, box)
        rows = np.flatnonzero(_rows(boxes, box))[:1]
        if not len(rows):
            return Finding(class_id, False, 0.0, "no box scored at all", instead=_instead(look, box)), None
        score, (x1, y1, x2, y2) = float(boxes.scores[rows[0]]), boxes.xyxy[rows[0]].round().astype(int).tolist()
        why = f"under the threshold {threshold:.2f}" if score < threshold else "but a better box overlaps it"
        closest = (x1, y1, x2, y2)
        finding = Finding(
            class_id, False, score, f"best score {score:.3f}, {why}", closest, _instead(look, box or closest)
        )
    assert boxes.priors is not None
    return finding, _scores(look.output, class_id, boxes.priors[rows])


def _instead(look: Look, place: Box | None) -> int | None:
    """The class of the best box that the model did give there."""
    given = look.result.class_ids[_rows(look.result, place)]
    return int(given[0]) if place and len(given) else None
