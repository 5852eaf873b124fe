import json
import shutil

import cv2
import numpy as np
import onnx
import pytest

import paddlemine
from paddlemine.common.errors import PaddlemineError
from paddlemine.data.dataset import Dataset
from paddlemine.det.detector import ObstacleYOLO
from paddlemine.runtime.backends.paddle_inference import has_gpu
from paddlemine.runtime.bundle import ONNX
from paddlemine.runtime.det.boxes import iou
from paddlemine.toolkit.checkpoints import Checkpoints
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import is_finite, read_state
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.train import train

SMALL = {"size_hw": (64, 64), "pretrained": "none", "device": "cpu"}


def test_the_detector_overfits_eight_frames_and_its_bundle_scores_the_same(overfit_run, overfit_bundle, eight):
    score = evaluate(overfit_run, eight)["map50"]
    assert score >= 0.95 and list(overfit_run.glob("vdlrecords*"))
    assert evaluate(overfit_bundle, eight, precision="fp32")["map50"] == pytest.approx(score, abs=0.002)


def test_the_bundle_has_no_nms_and_records_each_threshold(overfit_bundle):
    assert "NonMaxSuppression" not in {node.op_type for node in onnx.load(overfit_bundle / ONNX).graph.node}
    points = paddlemine.load(overfit_bundle).spec.postprocess["per_class"]
    assert list(points) == ["truck", "person", "pothole"]
    assert all(
        0 < point["threshold"] < 1 and point["precision"] > 0.5 and point["recall"] > 0.5 for point in points.values()
    )


@pytest.mark.parametrize("scale", [1, 6], ids=["360p", "4K"])
def test_a_trained_bundle_puts_its_boxes_on_the_objects(overfit_bundle, eight, scale):
    frame, truth = max(Dataset(eight).samples("val"), key=lambda sample: len(sample.label.xyxy)).read()
    result = paddlemine.load(overfit_bundle, precision="fp32")(cv2.resize(frame, None, fx=scale, fy=scale))
    overlaps = iou(truth.xyxy[:, None] * scale, result.xyxy)
    assert (overlaps.max(1) > 0.5).all() and (result.class_ids[overlaps.argmax(1)] == truth.class_ids).all()


def test_frames_without_objects_train(eight, tmp_path, monkeypatch):
    root = shutil.copytree(eight, tmp_path / "data")
    coco = json.loads((root / "train.json").read_bytes())
    (root / "train.json").write_text(json.dumps(coco | {"annotations": coco["annotations"][:1]}), "ascii")
    run = train("obstacle/edge", root, tmp_path / "run", epochs=1, batch_size=1, **SMALL)
    assert Checkpoints(run).latest().step == 8


@pytest.mark.parametrize("ema", [True, False])
def test_a_resumed_run_goes_on_exactly_where_it_stopped(eight, tmp_path, monkeypatch, ema):
    """With one fixed batch, the run that was stopped must end as the one that was not."""
    loss, report = ObstacleYOLO.get_loss, Job.step
    first = {}

    def fixed_batch(self):
        self.inputs = first.setdefault("batch", self.inputs)
        return loss(self)

    def stop(self, step, value):
        if step == 3:
            raise KeyboardInterrupt
        report(self, step, value)

    monkeypatch.setattr(ObstacleYOLO, "get_loss", fixed_batch)
    options = {"epochs": 4, "batch_size": 50, "overrides": [f"use_ema={ema}"], "resume": True, **SMALL}
    monkeypatch.setattr("paddlemine.runtime.det.scoring.BoxScorer.add", lambda *_: None)
    monkeypatch.setattr("paddlemine.runtime.det.scoring.BoxScorer.scores", lambda _: {"map50": 0.0})
    whole = Checkpoints(train("obstacle/edge", eight, tmp_path / "whole", **options))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "step", stop)
        train("obstacle/edge", eight, tmp_path / "run", **options)
    resumed = Checkpoints(train("obstacle/edge", eight, tmp_path / "run", **options))
    assert list(resumed.latest().scores) == [1, 2, 3, 4]
    wanted = read_state(whole.best_weights)
    for key, value in read_state(resumed.best_weights).items():
        np.testing.assert_allclose(value, wanted[key], atol=1e-5, err_msg=key)
    train("obstacle/edge", eight, tmp_path / "run", **options)  # a finished run has nothing left to do
    assert resumed.latest().step == 4


def test_a_loss_that_turns_nan_stops_the_run_and_keeps_the_last_good_weights(eight, tmp_path, monkeypatch):
    raw = ObstacleYOLO.raw
    monkeypatch.setattr(
        ObstacleYOLO, "raw", lambda self, image: raw(self, image) * (np.nan if self.inputs["epoch_id"] else 1)
    )
    with pytest.raises(PaddlemineError, match="the loss became nan at step 2"):
        train("obstacle/edge", eight, tmp_path / "run", epochs=4, **SMALL)
    assert is_finite(read_state(Checkpoints(tmp_path / "run").best_weights))


@pytest.mark.slow
def test_two_processes_train_one_model_through_a_frozen_stage(train_in_two_processes, eight, overfit_run, tmp_path):
    options = ["obstacle/edge", "--data", eight, "--out", "run", "--size", "64x64", "--epochs", "2", "--device", "cpu"]
    frozen = ["--pretrained", Checkpoints(overfit_run).best_weights, "-o", "ObstacleYOLO.frozen_epochs=50"]
    train_in_two_processes("backbone.body.stem.1.conv.weight", *options, *frozen)
    assert Checkpoints(tmp_path / "run").latest().step == 2


@pytest.mark.gpu
@pytest.mark.parametrize("preset", ["edge", "paper"])
def test_mixed_precision_on_a_gpu(eight, tmp_path, preset):
    assert has_gpu()
    run = train(f"obstacle/{preset}", eight, tmp_path / "run", epochs=5, **SMALL | {"device": "gpu"})
    assert is_finite(read_state(Checkpoints(run).best_weights))
