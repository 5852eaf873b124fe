"""COCO's matching of boxes to labels, a frame at a time, so that a box leaves only a few bytes behind."""

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval, Params

from paddlemine.runtime.det.boxes import areas, intersections, iou, to_xywh
from paddlemine.runtime.det.result import Detections
from paddlemine.runtime.evidence import OBJECT, share

COCO_RULES = Params("bbox")
AREAS = np.array(COCO_RULES.areaRng)  # any size, small, medium, large
BITS = 1 << np.arange(len(COCO_RULES.iouThrs))
# `hit` and `ignored` have a word for each size, with a bit for each IoU threshold from 0.5.
# `over` is the row, among the frame's labels, of the one of another class that the box lies on, or -1.
BOX = np.dtype(
    [("frame", "i4"), ("class_id", "i2"), ("score", "f4"), ("hit", "u2", 4), ("ignored", "u2", 4), ("over", "i4")]
)
# `score` is that of the box that matched it at IoU 0.5, or -1. `sizes` says in which of AREAS it counts.
LABEL = np.dtype([*OBJECT.descr, ("score", "f4"), ("sizes", "?", 4)])


def _in_sizes(xywh: np.ndarray) -> np.ndarray:
    area = (xywh[:, 2] * xywh[:, 3])[:, None]
    return (area >= AREAS[:, 0]) & (area <= AREAS[:, 1])


def _coco(xywh: np.ndarray, class_ids: np.ndarray, rows: np.ndarray, key: str, values: np.ndarray) -> COCO:
    """These rows as one picture's annotations. An id is its row plus one."""
    columns = zip(rows.tolist(), xywh[rows].tolist(), class_ids[rows].tolist(), values[rows].tolist(), strict=True)
    coco = COCO()
    coco.dataset = {
        "images": [{"id": 0}],
        "categories": [{"id": index} for index in set(class_ids[rows].tolist())],
        "annotations": [
            {"id": row + 1, "image_id": 0, "bbox": box, "area": box[2] * box[3], "category_id": index, key: value}
            for row, box, index, value in columns
        ],
    }
    coco.createIndex()
    return coco


def _best_of_each_class(found: Detections) -> np.ndarray:
    order = np.argsort(-found.scores, kind="stable")
    each = [order[found.class_ids[order] == index][: COCO_RULES.maxDets[-1]] for index in np.unique(found.class_ids)]
    return np.concatenate([order[:0], *each])


def match(found: Detections, truth: Any, frame: int) -> tuple[np.ndarray, np.ndarray]:
    """One frame's boxes as BOX, and its labels, crowds left out, as LABEL."""
    kept = _best_of_each_class(found)
    xyxy, class_ids, scores = found.xyxy[kept], found.class_ids[kept], found.scores[kept]
    xywh, true_xywh, single = to_xywh(xyxy).astype(float), to_xywh(truth.xyxy).astype(float), ~truth.crowd
    boxes, labels = np.zeros(len(kept), BOX), np.zeros(len(true_xywh), LABEL)
    boxes["frame"], boxes["class_id"], boxes["score"] = frame, class_ids, scores
    boxes["ignored"] = ~_in_sizes(xywh) * BITS.sum()
    labels["frame"], labels["class_id"], labels["score"] = frame, truth.class_ids, -1
    labels["xyxy"], labels["area"], labels["sizes"] = truth.xyxy, areas(truth.xyxy), _in_sizes(true_xywh)

    inside = share(intersections(xyxy[:, None], truth.xyxy), areas(xyxy)[:, None])
    overlap, same = np.where(single, iou(xyxy[:, None], truth.xyxy), inside), class_ids[:, None] == truth.class_ids
    boxes["over"] = np.column_stack([np.full(len(kept), 0.5), (overlap * ~same)[:, single]]).argmax(1) - 1

    # Most boxes lie on no label and can match none. pycocotools, whose loops are slow, sees only the others.
    near = np.flatnonzero((same & (overlap > 0.49)).any(1))
    if len(near):
        with redirect_stdout(io.StringIO()):
            labelled = _coco(true_xywh, truth.class_ids, np.arange(len(labels)), "iscrowd", truth.crowd)
            evaluation = COCOeval(labelled, _coco(xywh, class_ids, near, "score", scores), "bbox")
            evaluation.evaluate()
        for place, result in enumerate(evaluation.evalImgs):  # over classes, then sizes
            rows, size = np.array(result["dtIds"], int) - 1, place % len(AREAS)
            boxes["hit"][rows, size] = BITS @ (result["dtMatches"] > 0)
            boxes["ignored"][rows, size] = BITS @ result["dtIgnore"]
            if size == 0:
                matched = result["dtMatches"][0].astype(int)
                labels["score"][matched[matched > 0] - 1] = scores[rows[matched > 0]]
    return boxes, labels[single]


def average_precision(hits: np.ndarray, groups: np.ndarray, objects: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """COCO's 101-point AP for each round (R,), NaN without objects. pycocotools cannot count a frame twice.

    `hits` and `groups` (N,) are one class's boxes, best first; `objects` (G,) is how many labels each group of frames
    has, and `weights` (R, G) how often each round counts it.
    """
    count, ranks = int(hits.sum()), hits.cumsum() - hits
    cells = np.bincount(groups * (count + 1) + ranks, minlength=len(objects) * (count + 1))
    shown = cells.reshape(-1, count + 1)[:, :-1].cumsum(1, float)  # each group's boxes down to each hit
    results = []
    for some in np.array_split(weights, 1 + len(weights) * count // 200_000):
        found, total = some[:, groups[hits]].cumsum(1), some @ objects
        precision = np.maximum.accumulate((found / np.maximum(some @ shown, 1))[:, ::-1], 1)[:, ::-1]
        reached = np.searchsorted(COCO_RULES.recThrs, found / np.maximum(total, 1)[:, None], "right")
        area = (precision * np.diff(reached, prepend=0)).sum(1) / len(COCO_RULES.recThrs)
        results.append(np.where(total > 0, area, np.nan))
    return np.concatenate(results)
