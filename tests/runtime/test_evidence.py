"""What the scorers keep of each frame."""

import io
from contextlib import redirect_stdout

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from paddlemine.data.dataset import Boxes
from paddlemine.runtime import det, seg
from paddlemine.runtime.det.boxes import to_xywh
from paddlemine.runtime.evidence import Curves
from paddlemine.runtime.spec import ModelSpec
from tests.runtime.test_det import found, model, truth


def test_curves_from_the_histogram():
    curves = Curves(3)
    curves.add(np.float32([[4, 3, 2, 1], [0, 0, 0, 0], [-900] * 4]), np.array([0, 1, 0, 1]))
    first, _, absent = curves.points()
    assert set(map(tuple, first.tolist())) == {(0, 1), (0.5, 1), (0.5, 0.5), (1, 2 / 3), (1, 0.5)} and not len(absent)


def test_a_segmenters_objects_have_their_place_and_size():
    labels, mask = np.zeros((20, 30), np.uint8), np.zeros((20, 30), np.uint8)
    mask[2:6, 3:8], mask[10:12, 20:29], mask[19] = 1, 1, 255
    labels[2:4, 3:8] = 1
    scorer = seg.scorer(ModelSpec(task="seg", classes=["background", "miner"], preprocess=model().preprocess))
    scorer.add_labels(labels, np.full_like(mask, 255))
    scorer.add_labels(labels, mask)
    miners = scorer.evidence().objects_of(1)
    assert miners[["frame", "found", "area"]].tolist() == [(1, True, 20), (1, False, 18)]
    assert miners["xyxy"].tolist() == [[3, 2, 8, 6], [20, 10, 29, 12]] and scorer.evidence().errors[0] == 0


def test_a_detectors_confusion_counts_each_object_and_false_box_once():
    scorer, boxes = det.scorer(model(truck=0.5, 行人=0.5, car=0.5)), [[x, 0, x + 9, 9] for x in (0, 20, 40, 60)]
    scorer.add_boxes(found([], [], []), truth(boxes[0], [2]))
    # Found, and found again; taken for a car; under the threshold; on nothing.
    answers = found([boxes[0], *boxes], [0, 0, 2, 1, 1], [0.9, 0.8, 0.9, 0.4, 0.9])
    scorer.add_boxes(answers, truth(boxes[:3], [0, 1, 1]))
    assert scorer.evidence().confusion.tolist() == [[1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1], [1, 1, 0, 0]]


@pytest.mark.parametrize("seed", range(4))
def test_matching_frame_by_frame_equals_pycocotools_with_ties_crowds_and_too_many_boxes(seed):
    rng, scorer, labels, results = np.random.default_rng(seed), det.scorer(model()), [], []

    def boxes(count):
        corners = rng.integers(0, 4, (count, 2)) * 16
        return np.float32(np.hstack([corners, corners + rng.choice([24, 32, 48, 96, 112], (count, 1))]))

    for frame, (count, guesses) in enumerate([(0, 3), (4, 0), (9, 30), (6, 240), (12, 12)]):
        labelled = Boxes(boxes(count), rng.integers(0, 2, count), rng.random(count) < 0.2)
        answers = found(boxes(guesses), rng.integers(0, 2, guesses), rng.integers(1, 9, guesses) / 8)
        scorer.add_boxes(answers, labelled)
        for box, class_id, crowd in zip(to_xywh(labelled.xyxy).tolist(), *labelled[1:], strict=True):
            row = {"image_id": frame, "category_id": class_id, "bbox": box, "area": box[2] * box[3], "iscrowd": crowd}
            labels.append(row | {"id": len(labels) + 1})
        results.append(np.column_stack([[frame] * guesses, to_xywh(answers.xyxy), answers.scores, answers.class_ids]))
    with redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {"annotations": labels, "images": [{"id": frame} for frame in range(5)], "info": {}}
        coco.dataset["categories"] = [{"id": 0}, {"id": 1}]
        coco.createIndex()
        stock = COCOeval(coco, coco.loadRes(np.vstack(results)), "bbox")
        stock.evaluate(), stock.accumulate(), stock.summarize()
    ours = scorer.scores()
    by_size = [size["map"] for size in ours["per_size"].values()]
    assert [ours["map"], ours["map50"], *by_size] == pytest.approx(stock.stats[[0, 1, 3, 4, 5]], abs=1e-12)
