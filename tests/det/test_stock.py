"""PaddleDetection's own tools. Set PADDLEDETECTION_CHECKOUT to a clone to run its unmodified scripts."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import paddle
import pytest
from ppdet.engine import Trainer
from ppdet.modeling.assigners import ATSSAssigner

import paddlemine
from paddlemine.data.dataset import Dataset
from paddlemine.det.workspace import applied
from paddlemine.runtime.backends.paddle_inference import run_stock_model
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run

CHECKOUT = os.environ.get("PADDLEDETECTION_CHECKOUT")


def stock(script, *arguments):
    command = [sys.executable, "-m", "paddlemine", "stock", Path(CHECKOUT, script), *arguments]
    done = subprocess.run(list(map(str, command)), check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_converts(folder):
    files = ["--model_filename", "model.json", "--params_filename", "model.pdiparams", "--save_file", folder / "a.onnx"]
    converter = Path(sys.executable).with_name("paddle2onnx")
    subprocess.run([converter, "--model_dir", folder, *files, "--optimize_tool", "None"], check=True)
    assert (folder / "a.onnx").stat().st_size > 1_000_000


def test_the_stock_trainer_scores_as_we_do_and_exports(overfit_run, eight, tmp_path):
    run = Run(overfit_run)
    config = run.config | {"filename": "model", "output_eval": str(tmp_path)}
    with applied(config) as table:
        trainer = Trainer(table, "eval")
        trainer.load_weights(str(run.checkpoints.best_weights))
        trainer._reset_metrics = lambda: None
        trainer.evaluate()
    ours = evaluate(overfit_run, eight)
    assert trainer._metrics[0].get_results()["bbox"][:2] == pytest.approx([ours["map"], ours["map50"]], abs=2e-3)
    with applied(config) as table:
        Trainer(table, "test").export(str(tmp_path))
    sizes = {key: np.ones((1, 2), np.float32) * 90 for key in ("im_shape", "scale_factor")}
    rows, counts = run_stock_model(tmp_path / "model", {"image": np.zeros((1, 3, 96, 160), np.float32), **sizes})
    assert rows.shape == (counts[0], 6)
    assert_converts(tmp_path / "model")


def test_atss_takes_the_readers_int32_labels():
    anchors = paddle.to_tensor([[0.0, 0, 8, 8], [8, 0, 16, 8], [16, 0, 24, 8]])
    truth = paddle.ones([1, 1, 1], "int32"), paddle.to_tensor([[[0.0, 0, 9, 8]]]), paddle.ones([1, 1, 1])
    assert ATSSAssigner(topk=3, num_classes=2)(anchors, [3], *truth, bg_index=2)[0].tolist() == [[1, 2, 2]]


@pytest.mark.skipif(not CHECKOUT, reason="needs PADDLEDETECTION_CHECKOUT")
def test_the_stock_scripts_train_score_export_and_deploy(overfit_run, overfit_bundle, eight, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = ["-c", overfit_run / "config.yml"]
    stock("tools/train.py", *config, "--eval", "-o", "epoch=2")
    assert next((tmp_path / "output").rglob("best_model.pdparams")).stat().st_size > 1_000_000

    weights = ["-o", f"weights={Run(overfit_run).checkpoints.best_weights}"]
    printed = re.findall(r"Average Precision.*= (-?[\d.]+)", stock("tools/eval.py", *config, *weights))
    ours = evaluate(overfit_run, eight)
    assert list(map(float, printed[:2])) == pytest.approx([ours["map"], ours["map50"]], abs=2e-3)

    stock("tools/export_model.py", *config, *weights, "--output_dir", "exported")
    image = max(Dataset(eight).samples("val"), key=lambda sample: len(sample.label.xyxy)).image
    result = paddlemine.load(overfit_bundle, precision="fp32")(image)
    for folder in (tmp_path / "exported/config", overfit_bundle):
        printed = stock("deploy/python/infer.py", "--model_dir", folder, "--image_file", image, "--threshold", 0.2)
        rows = [list(map(float, re.findall(r"[\d.]+", line))) for line in re.findall("class_id:.*", printed)]
        best = [result.class_ids[0], result.scores[0], *result.xyxy[0]]
        np.testing.assert_allclose(max(rows, key=lambda row: row[1]), best, atol=0.05)
    assert_converts(tmp_path / "exported/config")
