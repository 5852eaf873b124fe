import json
from types import SimpleNamespace

import numpy as np
import pytest

import paddlemine
from paddlemine.data.dataset import IGNORE, Boxes
from paddlemine.data.effects import EFFECTS, HELD_OUT
from paddlemine.data.scenes import scenes_of
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import ModelSpec, Preprocess
from paddlemine.workflow.stress import stress

BRIGHT = np.full((64, 64, 3), 200, np.uint8)


def by_brightness(task, classes, output, **postprocess):
    """A model whose one output is `output(the frame's mean level)`."""
    preprocess = Preprocess(size_hw=(32, 32), mean=(0, 0, 0), std=(1, 1, 1))
    spec = ModelSpec(task=task, classes=classes, preprocess=preprocess, postprocess=postprocess)
    choice = SimpleNamespace(backend="test", precision="fp32", device="cpu")
    return Model(spec, lambda pixels: [np.array([output(pixels.mean())], np.float32)], choice)


def test_a_segmenter_is_scored_under_each_effect_and_the_same_each_time(belt_bundle):
    model, frames = paddlemine.load(belt_bundle), [scenes_of("belt").scene(seed) for seed in (50, 51)]
    scores, clean = stress(model, lambda: frames), model.score(frames).scores()
    assert scores == json.loads(json.dumps(stress(model, lambda: iter(frames), 2)))
    assert scores["clean"]["score"] == clean["miou"]
    assert scores["clean"]["found"] == {name: row["found"] for name, row in clean["per_class"].items()}
    assert len({row["score"] for row in scores["effects"].values()} | {clean["miou"]}) == len(EFFECTS) + 1
    assert tuple(name for name, row in scores["effects"].items() if row["held_out"]) == HELD_OUT


def test_a_classifier_that_fails_in_the_dark_loses_there_alone():
    model = by_brightness("cls", ["much", "none"], lambda level: [level > 100, level <= 100])
    scores = stress(model, lambda: [(BRIGHT, 0)] * 3)
    assert {name: row["loss"] for name, row in scores["effects"].items() if row["loss"]} == {"darkness": 1}
    assert scores["effects"]["darkness"]["found"] == {"much": 0, "none": None}
    assert scores["mean_loss"] == pytest.approx({"all": 1 / 6, "trainable": 1 / 4, "held_out": 0})


def test_a_detector_keeps_the_threshold_that_clean_frames_gave_it():
    """In the dark its one box is right but faint. A threshold chosen there would hide that no alarm would sound."""
    layout = {"strides": [32], "anchors": [[[16, 16]]]}
    settings = {"layout": layout, "nms_iou": 0.5, "min_score": 0.001, "candidates": 10, "max_boxes": 10}
    model = by_brightness("det", ["rock"], lambda level: np.c_[[0, 0, 0, 0, 4 if level > 100 else -1, 9]], **settings)
    scores = stress(model, lambda: [(BRIGHT, Boxes.from_rows([[16, 16, 48, 48, 0, 0]]))] * 6)
    dark = scores["effects"]["darkness"]
    assert (scores["clean"]["found"], dark["found"]) == ({"rock": 1}, {"rock": 0})
    assert dark["score"] == pytest.approx(1)


def test_frames_without_labels_give_no_score():
    model = by_brightness("seg", ["background", "miner"], lambda _: np.zeros((2, 4, 4)))
    scores = stress(model, lambda: [(BRIGHT, np.full((64, 64), IGNORE, np.uint8))])
    assert scores["effects"]["dust"]["loss"] is None and set(scores["mean_loss"].values()) == {None}
