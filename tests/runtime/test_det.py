import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from paddlemine.data.dataset import Boxes
from paddlemine.runtime import det
from paddlemine.runtime.det.boxes import to_xywh
from paddlemine.runtime.det.result import Detections
from paddlemine.runtime.det.scoring import best_threshold
from paddlemine.runtime.spec import ModelSpec, Preprocess

CLASSES = ["truck", "行人", "car"]


def model(**thresholds):
    """An input of 4×8 cells, each with two anchors."""
    settings = {"nms_iou": 0.5, "min_score": 0.001, "candidates": 1000, "max_boxes": 300}
    return ModelSpec(
        task="det",
        classes=CLASSES,
        preprocess=Preprocess(size_hw=(32, 64), pad=114, mean=(0, 0, 0), std=(1, 1, 1)),
        postprocess={"layout": {"strides": [8], "anchors": [[[8, 4], [8, 5]]]}, **settings}
        | {"per_class": {name: {"threshold": value} for name, value in thresholds.items()}},
    )


def output(*objects):
    """Each object is (anchor, row, column, class id, score), and has its anchor's box."""
    logits = np.zeros((8, 2, 4, 8), np.float32)
    logits[4:] = -30
    for anchor, row, column, class_id, score in objects:
        logits[[4, 5 + class_id], anchor, row, column] = np.log(score / (1 - score)), 30
    return [logits.reshape(1, 8, -1)]


def found(xyxy, class_ids, scores):
    return Detections(np.reshape(xyxy, (-1, 4)), np.array(scores), np.array(class_ids, int), CLASSES, np.full(3, 0.25))


def truth(xyxy, class_ids):
    return Boxes(np.reshape(xyxy, (-1, 4)), np.array(class_ids, int), np.zeros(len(class_ids), bool))


@pytest.mark.parametrize(
    ("frame_hw", "scale"), [((32, 64), 1), ((100, 640), 10), ((1920, 1080), 60), ((2160, 3840), 67.5)]
)
def test_boxes_come_in_the_frames_pixels(frame_hw, scale):
    result = det.decode(output((0, 0, 1, 1, 0.9)), frame_hw, model())
    np.testing.assert_allclose(result.xyxy, np.array([[8, 2, 16, 6]]) * scale, rtol=3e-3)
    assert result.class_ids.tolist() == [1] and result.scores == pytest.approx([0.9])
    assert result.to_json()["boxes"][0]["class"] == "行人" and result.draw(np.zeros((*frame_hw, 3), np.uint8)).any()


def test_boxes_are_clipped_to_the_frame_and_none_lies_in_the_padding():
    result = det.decode(output((0, 1, 2, 0, 0.9), (0, 1, 6, 0, 0.9)), (320, 200), model())
    np.testing.assert_allclose(result.xyxy, [[160, 100, 200, 140]], atol=1e-3)


def test_an_empty_road():
    result = det.decode(output(), (32, 64), model())
    assert result.xyxy.shape == (0, 4) and result.to_json() == {"boxes": []} and result.agreement(result) == 1


def test_each_class_has_its_own_threshold_and_its_own_nms():
    objects = [(0, 0, 0, 0, 0.9), (1, 0, 0, 0, 0.8), (0, 2, 2, 1, 0.11), (1, 2, 2, 2, 0.5), (0, 3, 7, 0, 0.6)]
    result = det.decode(output(*objects), (32, 64), model(truck=0.7, 行人=0.1))
    assert result.class_ids.tolist() == [0, 2, 1] and result.scores == pytest.approx([0.9, 0.5, 0.11])


@pytest.mark.parametrize(
    ("other", "agreement"),
    [
        (found([[0, 0, 9, 9], [20, 20, 30, 30]], [0, 1], [0.9, 0.251]), 1),
        (found([], [], []), 0),
        (found([0, 0, 9, 9], [1], [0.9]), 0),
        (found([5, 5, 14, 14], [0], [0.9]), 0),
        (found([0, 0, 9, 9], [0], [0.5]), 0),
    ],
)
def test_agreement(other, agreement):
    assert found([0, 0, 9, 9], [0], [0.9]).agreement(other) == agreement


def test_map_equals_pycocotools():
    rng, scorer = np.random.default_rng(0), det.scorer(model())
    annotations, results = [], []
    for frame in range(12):
        count = frame % 4 * 5
        corners, ids, crowd = rng.uniform(0, 500, (count, 2)), rng.integers(0, 2, count), rng.random(count) < 0.1
        xyxy = np.hstack([corners, corners + rng.uniform(15, 160, (count, 1))])
        guesses = np.vstack([xyxy + rng.uniform(-6, 6, xyxy.shape), [0, 0, 50, 50]])
        guess_ids, scores = np.append(ids, frame % 3), rng.random(count + 1)
        scorer.add_boxes(found(guesses, guess_ids, scores), Boxes(xyxy, ids, crowd))
        for box, class_id, flag in zip(to_xywh(xyxy).tolist(), ids, crowd, strict=True):
            row = {"image_id": frame, "category_id": class_id + 1, "bbox": box, "area": box[2] * box[3]}
            annotations.append(row | {"id": len(annotations) + 1, "iscrowd": flag})
        results += np.column_stack([np.full(count + 1, frame), to_xywh(guesses), scores, guess_ids + 1]).tolist()
    coco = COCO()
    coco.dataset = {"annotations": annotations, "images": [{"id": frame} for frame in range(12)]}
    coco.dataset |= {"info": {}, "categories": [{"id": number} for number in (1, 2, 3)]}
    coco.createIndex()
    stock = COCOeval(coco, coco.loadRes(np.array(results)), "bbox")
    stock.evaluate(), stock.accumulate(), stock.summarize()
    ours = scorer.scores()
    by_size = [size["map"] for size in ours["per_size"].values()]
    assert [ours["map"], ours["map50"], *by_size] == pytest.approx(stock.stats[[0, 1, 3, 4, 5]], abs=1e-12)
    assert ours["per_class"]["行人"]["map50"] == pytest.approx(stock.eval["precision"][0, :, 1, 0, -1].mean())
    assert ours["per_class"]["car"]["map50"] is None and 0.2 < ours["map"] < 0.9


def test_a_false_alarm_on_an_empty_frame_counts():
    scorer = det.scorer(model(truck=0.3))
    scorer.add(output((0, 0, 1, 0, 0.5)), (32, 64), truth([8, 2, 16, 6], [0]))
    assert scorer.scores()["map50"] == pytest.approx(1)
    scorer.add(output((0, 0, 1, 0, 0.9)), (32, 64), truth([], []))
    assert scorer.guarded() == pytest.approx({"truck map50": 0.5, "truck recall": 1})
    assert scorer.postprocess()["per_class"]["truck"] == {"threshold": 0.3, "precision": 0.5, "recall": 1}


def test_a_model_that_finds_nothing_scores_zero():
    scorer = det.scorer(model())
    scorer.add(output(), (32, 64), truth([8, 2, 16, 6], [0]))
    assert scorer.scores()["map50"] == 0 and scorer.guarded() == {"truck map50": 0, "truck recall": 0}


@pytest.mark.parametrize(
    ("scores", "hits", "objects", "threshold"),
    [
        ([0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2], [1, 1, 0, 1, 0, 0, 0], 5, 0.5),
        ([0.9, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6], [1, 1, 0, 0, 0, 0, 0, 0, 0], 5, 0.75),
        ([0.9, 0.01], [0, 1], 5, 0.25),
        ([0.9], [1], 1, 0.25),
        ([], [], 5, 0.25),
    ],
)
def test_the_threshold_has_the_best_f1_or_is_the_default_without_evidence(scores, hits, objects, threshold):
    assert best_threshold(np.array(scores), np.array(hits, bool), objects) == pytest.approx(threshold)
