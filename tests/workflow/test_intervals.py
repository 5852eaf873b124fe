import numpy as np
import pytest

from paddlemine.data.dataset import Dataset
from paddlemine.runtime import cls
from paddlemine.runtime.spec import ModelSpec, Preprocess
from paddlemine.runtime.task import task_for
from paddlemine.workflow.intervals import Bootstrap, neighbour_order
from tests.workflow.report.planted import TASKS, Frame, Thing, plant

SPEC = ModelSpec(task="cls", classes=["a", "b"], preprocess=Preprocess(size_hw=(8, 8), mean=(0, 0, 0), std=(1, 1, 1)))


def bootstrap(right):
    scorer = cls.scorer(SPEC)
    for each in right:
        scorer.add([np.float32([[each, 0.5]])], (8, 8), 0)
    return Bootstrap.of(scorer.evidence(), np.arange(len(right)))


def covered(trials):
    """How often the interval holds the true accuracy of 0.7, when scenes last 5 frames on average."""
    rng, held = np.random.default_rng(0), 0
    for _ in range(trials):
        scenes = (rng.random(100) < 1 / 5).cumsum()
        low, high = bootstrap((rng.random(101) < 0.7)[scenes]).score().interval
        held += low <= 0.7 <= high
    return held / trials


def test_intervals_hold_the_truth_where_frames_taken_singly_would_not(monkeypatch):
    assert covered(100) >= 0.8
    monkeypatch.setattr("paddlemine.workflow.intervals._student", lambda rounds, _: (rounds[0],) * 2)
    assert covered(40) < 0.65  # Wilson's interval alone


def test_intervals_repeat_and_need_five_blocks():
    right = np.arange(25) % 3 > 0
    assert bootstrap(right).score() == bootstrap(right).score() and bootstrap(right).score().interval
    assert bootstrap(right[:24]).score() == (pytest.approx(2 / 3), None)


def test_no_error_is_not_certainty_and_no_frame_is_no_score():
    perfect = bootstrap(np.ones(25))
    assert perfect.score().interval == pytest.approx((0.8668, 1), abs=1e-4) and perfect.score(1) == (None, None)


@pytest.mark.parametrize(
    ("names", "order"),
    [(["much/f10.jpg", "little/f9.jpg", "little/f11.jpg"], [1, 0, 2]), (["b/1.jpg", "a/2.jpg", "a/1.jpg"], [2, 1, 0])],
)
def test_neighbours_are_known_by_name(names, order):
    assert neighbour_order(names).tolist() == order


@pytest.mark.parametrize("task", TASKS)
def test_a_round_scores_as_its_frames_would_if_added_so_often(task, tmp_path):
    rng = np.random.default_rng(0)
    things = [
        Thing(each, each if rng.random() < 0.6 else int(rng.integers(3))) for each in rng.integers(0, 3, 90).tolist()
    ]
    model = plant(task, [Frame(things[start : start + 3]) for start in range(0, 90, 3)], tmp_path / "data")
    frames = list(Dataset(tmp_path / "data").labelled_frames("test", model.classes))
    outputs = [
        [output + rng.random(output.shape, np.float32) / 9 for output in model.outputs(frame)] for frame, _ in frames
    ]

    def scorer_of(indices):
        scorer = task_for(task).scorer(model.spec)
        for index in indices:
            scorer.add(outputs[index], frames[index][0].shape[:2], frames[index][1])
        return scorer

    evidence, groups, weights = scorer_of(range(30)).evidence(), np.arange(30) % 4 - 1, np.array([[3.0, 0, 1]])
    headline, per_class = evidence.rescore(groups, weights)
    scores = scorer_of(np.repeat(np.arange(30), np.array([0, 3, 0, 1])[groups + 1])).scores()
    assert 0 < headline[0] < 1 and headline[0] == pytest.approx(scores[task_for(task).HEADLINE])
    assert per_class[0] == pytest.approx([row[evidence.score_key] for row in scores["per_class"].values()])
