import numpy as np
import paddle
import pytest

from paddlemine.data.dataset import Dataset
from paddlemine.det import heat
from paddlemine.runtime.det import decode
from paddlemine.runtime.det.layout import FIRST_CLASS, OBJECTNESS
from paddlemine.runtime.spec import ModelSpec
from paddlemine.toolkit.evidence import Look
from paddlemine.workflow.explain import Explainer

LEFT, RIGHT = (0, 0, 64, 64), (64, 0, 128, 64)


def look(*scores):
    """Two rows of four priors, each giving a box of 60 pixels. `scores` are (prior, class, score)."""
    layout = {"strides": [16], "anchors": [[[60, 60]]]}
    spec = ModelSpec(
        task="det",
        classes=["miner", "truck"],
        preprocess={"size_hw": (32, 64), "pad": 0, "mean": [0] * 3, "std": [1] * 3},
        postprocess={"layout": layout, "nms_iou": 0.5, "min_score": 0.001, "candidates": 3, "max_boxes": 10},
    )
    logits = np.zeros((7, 8), np.float32)
    logits[OBJECTNESS], logits[FIRST_CLASS:] = 20, -20
    for prior, class_id, score in scores:
        logits[FIRST_CLASS + class_id, prior] = np.log(score / (1 - score))
    return Look(paddle.to_tensor(logits, stop_gradient=False), decode([logits[None]], (64, 128), spec), spec, (64, 128))


def priors_behind(scalar, seen):
    return np.flatnonzero(paddle.grad(scalar, seen.output)[0].numpy()[OBJECTNESS]).tolist()


def test_the_scalar_holds_the_boxes_that_were_given_and_no_others():
    seen = look((0, 0, 0.9), (4, 0, 0.8), (3, 0, 0.6), (7, 1, 0.7))  # the second falls to NMS
    finding, scalar = heat.evidence(seen, 0, None)
    assert (finding.found, finding.note, priors_behind(scalar, seen)) == (True, "2 boxes, best score 0.90", [0, 3])


def test_a_missed_miner_beside_a_found_one():
    seen = look((0, 0, 0.9), (3, 0, 0.2), (7, 1, 0.7))
    assert heat.evidence(seen, 0, LEFT)[0].found
    finding, scalar = heat.evidence(seen, 0, RIGHT)
    assert (finding.found, finding.instead, finding.closest) == (False, 1, (52, 0, 128, 64))
    assert finding.note == "best score 0.200, under the threshold 0.25" and priors_behind(scalar, seen) == [3]
    finding, scalar = heat.evidence(seen, 1, LEFT)
    assert (finding.found, finding.score, finding.instead, scalar) == (False, 0, 0, None)


def test_better_boxes_elsewhere_do_not_crowd_out_a_near_miss():
    seen = look((0, 0, 0.9), (4, 0, 0.8), (1, 0, 0.7), (3, 0, 0.2))  # three candidates are kept
    assert heat.evidence(seen, 0, (85, 0, 128, 64))[0].score == pytest.approx(0.2)


def test_a_miner_lost_to_nms_is_told_apart():
    finding, _ = heat.evidence(look((0, 0, 0.9), (1, 0, 0.8)), 0, (45, 0, 128, 64))
    assert not finding.found and finding.note == "best score 0.800, but a better box overlaps it"


@pytest.mark.parametrize("margin", [(0, 0), (0, 60), (90, 0)])
def test_peaks_lie_on_the_objects_in_padded_frames(overfit_run, eight, margin):
    explainer, hits = Explainer(overfit_run, device="cpu"), []
    for frame, truth in Dataset(eight).labelled_frames("val", explainer.spec.classes):
        for each in explainer(np.pad(frame, [(0, margin[0]), (0, margin[1]), (0, 0)], "edge")).maps:
            boxes = truth.xyxy[truth.class_ids == each.finding.class_id]
            if len(boxes):
                hits.append(((boxes[:, :2] <= each.peak_xy) & (each.peak_xy < boxes[:, 2:])).all(1).any())
    assert len(hits) >= 8 and np.mean(hits) >= 0.7  # by chance 0.03
