import json

import numpy as np
import pytest

from paddlemine.runtime import cls
from paddlemine.runtime.spec import ModelSpec, Preprocess

CLASSES = ["little", "moderate", "much"]
SPEC = ModelSpec(task="cls", classes=CLASSES, preprocess=Preprocess(size_hw=(64, 64), mean=(0, 0, 0), std=(1, 1, 1)))


def result(*logits):
    return cls.decode([np.float32([logits])], (90, 160), SPEC)


def scorer_of(confusion):
    scorer = cls.scorer(SPEC)
    for (truth, predicted), count in np.ndenumerate(confusion):
        for _ in range(count):
            scorer.add([np.eye(3, dtype=np.float32)[[predicted]]], (90, 160), truth)
    return scorer


@pytest.mark.parametrize("offset", [0, 1000, -1000])
def test_logits_of_any_size_become_probabilities(offset):
    found = result(*np.log([1, 2, 5]) + offset)
    np.testing.assert_allclose(found.probabilities, [0.125, 0.25, 0.625], atol=1e-4)
    line = json.loads(json.dumps(found.to_json()))
    assert (found.class_id, line["class"], line["class_id"]) == (2, "much", 2)
    assert line["probabilities"]["moderate"] == pytest.approx(0.25, abs=1e-4)


def test_agreement_survives_a_tie_and_not_another_answer():
    assert result(0, 1e-5, -9).agreement(result(1e-5, 0, -9)) > 0.9999
    assert result(9, 0, 0).agreement(result(0, 0, 9)) < 0.01


@pytest.mark.parametrize("size_hw", [(90, 160), (4, 4)])
def test_drawing_captions_a_copy(size_hw):
    frame = np.zeros((*size_hw, 3), np.uint8)
    little, much = result(9, 0, 0).draw(frame), result(0, 0, 9).draw(frame)
    assert not frame.any()
    assert little.shape == frame.shape
    assert (little != much).any()


def test_the_worked_example_with_truth_in_the_rows():
    scores = scorer_of([[50, 2, 3], [4, 20, 1], [1, 3, 16]]).scores()
    assert [scores[key] for key in ("accuracy", "majority", "kappa")] == pytest.approx([0.86, 0.55, 0.764706], abs=1e-5)
    assert scores["confusion"]["much"] == {"little": 1, "moderate": 3, "much": 16}
    assert scores["confusion"]["little"]["much"] == 3


def test_a_class_without_frames_has_no_recall_to_guard():
    scorer = scorer_of([[3, 1, 0], [0, 0, 0], [2, 0, 2]])
    assert scorer.scores()["per_class"]["little"] == pytest.approx({"precision": 0.6, "recall": 0.75, "f1": 2 / 3})
    assert scorer.guarded() == {"little recall": 0.75, "much recall": 0.5}


def test_no_frames_give_no_score():
    scores = json.loads(json.dumps(cls.scorer(SPEC).scores(), allow_nan=False))
    assert (scores["accuracy"], scores["majority"]) == (None, None)
