"""Each planted weakness, and nothing else, comes back as advice."""

import numpy as np
import pytest

from tests.workflow.report.planted import LARGE, SMALL, TASKS, Frame, Thing, missing, sound

GAPS = {"dark", "bright", "blurred", "small"}


@pytest.mark.parametrize("task", TASKS)
def test_a_sound_model_gets_none(report, task):
    page = report(task, sound())
    assert not page.advice and "No weakness stands out" in page.sections["next"]
    assert "still missed" not in page.text


def test_a_single_miss_is_no_weakness_and_is_still_named(report):
    first, *frames = sound(40)
    page = report("det", [missing(first, lambda each: each.class_id == 0), *frames])
    assert not page.advice and "still missed 1 of 120" in page.sections["next"]


@pytest.mark.parametrize("task", TASKS)
def test_misses_at_random_blame_no_light_or_size(report, task):
    rng = np.random.default_rng(2)
    page = report(task, [missing(frame, lambda _: rng.random() < 0.3) for frame in sound()])
    assert "missed" in page.advice and not GAPS & set(page.advice)


@pytest.mark.parametrize(
    ("task", "key", "change"),
    [
        *((task, "dark", {"grey": 20}) for task in TASKS),
        ("det", "bright", {"grey": 230}),
        ("seg", "blurred", {"blurred": True}),
    ],
)
def test_a_weak_slice(report, task, key, change):
    frames = sound()
    frames[::5] = [missing(frame._replace(**change), lambda each: each.class_id == 0) for frame in frames[::5]]
    advice = report(task, frames).advice
    assert GAPS & set(advice) == {key} and "to confirm" not in advice[key]
    assert "On the 20 frames" in advice[key] and "“矿工” is 0%, against 100%" in advice[key]


def test_one_dark_stretch_needs_confirming_and_has_no_interval(report):
    frames = sound()
    frames[:12] = [missing(frame._replace(grey=20), lambda _: True) for frame in frames[:12]]
    page = report("seg", frames)
    assert "to confirm" in page.advice["dark"] and "36 36 0% no interval" in page.sections["conditions"]


def test_dark_frames_are_not_blamed_for_holding_the_hard_class(report):
    frames = [Frame([Thing(0, None)], 20) if n % 4 == 0 else Frame([Thing(1, 1)], 20 + n % 2 * 100) for n in range(100)]
    assert not GAPS & set(report("det", frames).advice)


def test_frames_only_a_little_darker_are_not_called_dark(report):
    frames = [frame._replace(grey=120) for frame in sound()]
    frames[::5] = [missing(frame._replace(grey=112), lambda _: True) for frame in frames[::5]]
    assert not GAPS & set(report("seg", frames).advice)


@pytest.mark.parametrize("task", TASKS)
def test_a_rare_class_taken_for_another(report, task):
    frames = [
        Frame([Thing(1 + n % 2, 1 + n % 2)]) if n % 8 else Frame([Thing(0, 1 if n % 32 else 0)]) for n in range(120)
    ]
    advice = report(task, frames).advice
    assert next(iter(advice)) == "missed" and not GAPS & set(advice)
    for fact in ("“矿工”", "missed 11 of 15", "only 15 of these 120 frames", "mistaken for “<b>”"):
        assert fact in advice["missed"]


@pytest.mark.parametrize("task", ["seg", "det"])
def test_small_objects(report, task):
    advice = report(task, [missing(frame, lambda each: each.side == SMALL) for frame in sound()]).advice
    assert GAPS & set(advice) == {"small"}
    assert "under 16 pixels at the network's input, 0% were found, against 100%" in advice["small"]


def test_a_miner_missed_whole_comes_before_a_belt_whose_slivers_are_missed(report):
    belt = [Thing(1, 1, LARGE), Thing(1, None, SMALL)]
    page = report("seg", [Frame([Thing(0, 0 if n % 5 < 3 else None), *belt]) for n in range(30)])
    assert page.sections["next"].index("“矿工”") < page.sections["next"].index("“<b>”")


def test_false_alarms(report):
    frames = [Frame([Thing(0, 0), Thing(1, 1), Thing(2, 2, labelled=n % 2 == 0)]) for n in range(60)]
    advice = report("det", frames).advice
    assert "missed" not in advice and "Only 50.0% of what the model calls “truck” is right" in advice["false"]


def test_too_little_to_judge_by(report):
    page = report("det", [Frame([Thing(0, 0), Thing(1, 1)][: 1 + (n < 3)]) for n in range(12)])
    assert list(page.advice) == ["absent", "scarce", "few frames"]
    assert "truck" in page.advice["absent"] and "<b>" in page.advice["scarce"] and "矿工" not in page.advice["scarce"]
    assert "12 frames are too few for intervals" in page.text and "95% interval" not in page.text


def test_a_condition_that_holds_most_misses_comes_before_the_classes(report):
    frames = sound(50)
    frames[::5] = [missing(frame._replace(grey=20), lambda _: True) for frame in frames[::5]]
    advice = report("seg", frames).advice
    assert list(advice)[:2] == ["dark", "missed"] and "Of the 30 misses, 30 are" in advice["dark"]


@pytest.mark.parametrize("task", ["seg", "det"])
def test_false_alarms_on_frames_without_objects(report, task):
    frames = [Frame([Thing(0, 2 if n else 1, labelled=False)]) for n in range(6)]
    advice = report(task, frames).advice
    assert next(iter(advice)) == "unfounded" and "look like “truck”, “<b>” and are not" in advice["unfounded"]


def test_a_class_too_small_to_count_is_called_neither_absent_nor_seldom_missed(report, monkeypatch):
    monkeypatch.setattr("paddlemine.runtime.seg.metrics.MIN_OBJECT", 0.05)
    advice = report("seg", [Frame([Thing(0, None, SMALL), Thing(1, 1), Thing(2, 2)])] * 12).advice
    assert list(advice) == ["specks", "few frames"] and "矿工" in advice["specks"]


@pytest.mark.parametrize("task", TASKS)
def test_a_useless_model_is_checked_before_anything_is_labelled(report, task):
    assert next(iter(report(task, [missing(frame, lambda _: True) for frame in sound(12)]).advice)) == "unlearnt"


def test_one_error_on_frames_of_one_class_is_no_useless_model(report):
    assert "unlearnt" not in report("cls", [Frame([Thing(0, 0 if n else 1)]) for n in range(12)]).advice


def test_a_gap_of_a_class_that_is_seen_in_one_stretch_needs_confirming(report):
    frames = [Frame([Thing(1, 1)], 20 + n % 2 * 100) for n in range(100)]
    frames[:10] = [Frame([Thing(1, 1), Thing(0, 0 if n % 2 else None)], 20 + n % 2 * 100) for n in range(10)]
    assert "to confirm" in report("det", frames).advice["dark"]
