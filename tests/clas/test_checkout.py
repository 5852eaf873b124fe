"""With a git checkout of PaddleClas, named by the variable PADDLECLAS_CHECKOUT."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import paddlemine
from paddlemine.toolkit.checkpoints import Checkpoints
from paddlemine.toolkit.weights import read_state
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export

CHECKOUT = Path(os.environ.get("PADDLECLAS_CHECKOUT", "")).resolve()
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not (CHECKOUT / "ppcls").is_dir(), reason="no PADDLECLAS_CHECKOUT")]

MOMENTUM = (
    "Optimizer={name: Momentum, momentum: 0.9, regularizer: {name: L2, coeff: 0.1}, "
    "lr: {name: Cosine, learning_rate: 0.01}}"
)
SMOOTHING = "Loss.Train=[CELoss: {weight: 1, epsilon: 0.1}]"
EFFECTS = "DataLoader.Train.dataset.transform_ops.2={MineEffects: {dust: 1}}"
PRELUDE = """
import platform, sys
from paddlemine.workflow.train import train
from paddlemine.toolkit.job import Job
import paddlemine.clas
"""


def python(*arguments, cwd, path=None):
    environment = os.environ | {"PYTHONUTF8": "1"} | ({"PYTHONPATH": str(path)} if path else {})
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout + done.stderr


def on_the_engine(code, cwd):
    return python("-c", PRELUDE + code, cwd=cwd, path=CHECKOUT)


def assert_same_training(run, other):
    first, second = (Checkpoints(folder).latest() for folder in (run, other))
    assert list(first.scores) == list(second.scores)
    expected = read_state(second.folder / "model.pdparams")
    for key, value in read_state(first.folder / "model.pdparams").items():
        np.testing.assert_allclose(value, expected[key], atol=2e-4, err_msg=key)


@pytest.mark.parametrize("overrides", [[], [MOMENTUM, SMOOTHING]])
def test_both_trainers_reach_the_same_weights_on_windows_too(train_flow, loads, tmp_path, overrides):
    thin = train_flow(tmp_path / "thin", *overrides)
    code = f"platform.system = lambda: 'Windows'\ntrain('thin/config.yml', {str(loads.root)!r}, 'engine', device='cpu')"
    assert "the engine of your PaddleClas checkout" in on_the_engine(code, tmp_path)
    assert_same_training(tmp_path / "engine", thin)


def test_both_trainers_apply_mine_effects(train_flow, loads, tmp_path):
    runs = [train_flow(tmp_path / "plain"), train_flow(tmp_path / "thin", EFFECTS), tmp_path / "engine"]
    on_the_engine(f"train('thin/config.yml', {str(loads.root)!r}, 'engine', device='cpu')", tmp_path)
    for run in runs[1:]:
        with pytest.raises(AssertionError, match="Not equal"):
            assert_same_training(run, runs[0])


def test_the_engine_resumes_with_parts_that_only_it_has(train_flow, loads, tmp_path):
    train_flow(tmp_path / "start", epochs=3, dry_run=True)
    code = f"""
def run(out, **options):
    piecewise = 'Optimizer.lr={{name: Piecewise, decay_epochs: [2], values: [0.002, 0.001]}}'
    train('start/config.yml', {str(loads.root)!r}, out, overrides=['EMA={{decay: 0.5}}', piecewise], **options)

run('whole')
report, Job.step = Job.step, lambda job, step, loss: step == 5 and sys.exit()
try:
    run('broken')
except SystemExit:
    Job.step = report
    run('broken', resume=True)
try:
    train('start/config.yml', {str(loads.root)!r}, 'typo', overrides=['Optimizer.lr.warmup=2'])
except paddlemine.InputError as error:
    print(error)
"""
    output = on_the_engine(code, tmp_path)
    assert "Resuming after step 3" in output
    assert "warmup: unknown key" in output
    assert_same_training(tmp_path / "broken", tmp_path / "whole")


def test_the_unmodified_scripts_train_score_export_and_predict(train_flow, loads, tmp_path):
    run = train_flow(tmp_path / "run", EFFECTS, epochs=3, dry_run=True)
    weights = tmp_path / "output" / "best_model" / "model.pdparams"

    def stock(script, config, *overrides):
        options = [part for override in overrides for part in ("-o", override)]
        return python("-m", "paddlemine", "stock", CHECKOUT / script, "-c", config, *options, cwd=tmp_path)

    assert stock("tools/train.py", "run/config.yml").count("[Train][Epoch 1/3][Avg]") == 1
    trained = "Global.pretrained_model=output/best_model/model"
    score = float(re.search(r"\[Avg\].*top1: ([\d.]+)", stock("tools/eval.py", "run/config.yml", trained))[1])
    assert score == pytest.approx(evaluate(run, loads.root, weights=weights)["accuracy"], abs=1e-4)

    export(run, tmp_path / "bundle", weights=weights)
    stock("tools/export_model.py", "run/config.yml", trained)
    image = loads.samples("val")[0].image
    ours = paddlemine.load(tmp_path / "bundle", precision="fp32")(image).probabilities
    for folder in ("inference", "bundle"):
        overrides = (f"Global.inference_model_dir={folder}", f"Global.infer_imgs={image}")
        printed = stock("deploy/python/predict_cls.py", "bundle/inference.yml", *overrides)
        found = re.search(r"class id\(s\): \[(.*?)\], score\(s\): \[(.*?)\]", printed)
        ids, scores = (np.array(group.split(","), float) for group in found.groups())
        np.testing.assert_allclose(scores, ours[ids.astype(int)], atol=0.006)
