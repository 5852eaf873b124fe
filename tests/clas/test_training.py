import os
import subprocess
import sys
import time

import numpy as np
import pytest
from visualdl import LogReader

from paddlemine.clas import parts
from paddlemine.common.errors import PaddlemineError
from paddlemine.common.images import write_image
from paddlemine.data.importer import import_dataset
from paddlemine.toolkit.checkpoints import Checkpoints
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import is_finite, read_state
from paddlemine.workflow.evaluate import evaluate

MOMENTUM = "Optimizer={name: Momentum, momentum: 0.9, lr: {name: Cosine, learning_rate: 0.01}}"
TRAIN = [
    "train",
    "flow/edge",
    "--size",
    "64x64",
    "--batch-size",
    "3",
    "--pretrained",
    "none",
    "--device",
    "cpu",
    "--out",
    "run",
]
SPY = """
import numpy, paddlemine.cli, paddlemine.toolkit.job as job
job.Job.step = lambda self, step, loss: numpy.savez(str(self.rank), loss=loss, weight=self.network.head[0].weight)
paddlemine.cli.main()
"""


@pytest.fixture(params=["built in", "engine"])
def trainer(request):
    """The environment of a process that takes this trainer."""
    if request.param == "built in":
        return dict(os.environ)
    return os.environ | {"PYTHONPATH": os.environ.get("PADDLECLAS_CHECKOUT") or pytest.skip("no PADDLECLAS_CHECKOUT")}


def last_weights(run):
    return read_state(Checkpoints(run).latest().folder / "model.pdparams")


def test_it_learns_and_reports_the_confusion(flow_run, loads):
    scores = evaluate(flow_run, loads.root)
    assert scores["accuracy"] == 1
    assert scores["confusion"]["少"] == {"少": 2, "some coal": 0, "much": 0}


def test_visualdl_has_the_loss_and_each_epochs_score(flow_run):
    log = LogReader(file_path=str(next(flow_run.glob("vdlrecords*"))))
    assert [point.id for point in log.get_data("scalar", "Train/loss")] == [10, 20, 30]
    assert len(log.get_data("scalar", "Evaluate/accuracy")) == 12


@pytest.mark.parametrize("overrides", [[], [MOMENTUM]])
def test_a_resumed_run_equals_an_unbroken_one(train_flow, tmp_path, monkeypatch, capsys, overrides):
    def stop(job, step, loss):
        if step == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(Job, "step", stop)
        with pytest.raises(KeyboardInterrupt):
            train_flow(tmp_path / "broken", *overrides, epochs=3)
    assert "--resume" in capsys.readouterr().err
    assert Checkpoints(tmp_path / "broken").latest().step == 3
    whole = last_weights(train_flow(tmp_path / "whole", *overrides, epochs=3))
    for _ in range(2):  # the second finds the run finished
        resumed = last_weights(train_flow(tmp_path / "broken", *overrides, epochs=3, resume=True))
        for key, value in whole.items():
            np.testing.assert_allclose(resumed[key], value, atol=1e-6, err_msg=key)


def test_a_loss_that_turns_nan_stops_and_keeps_the_last_good_weights(train_flow, tmp_path, monkeypatch):
    factors, loss = iter([1, 1, 1, 1, np.nan]), parts.CELoss.__call__
    monkeypatch.setattr(parts.CELoss, "__call__", lambda *arguments: loss(*arguments) * next(factors))
    with pytest.raises(PaddlemineError, match=r"nan at step 5.*step 3 are kept"):
        train_flow(tmp_path / "run")
    assert is_finite(read_state(Checkpoints(tmp_path / "run").best_weights))


@pytest.mark.parametrize(("batch_size", "steps"), [(1, 12), (64, 1)])
def test_a_batch_of_one_and_a_dataset_smaller_than_a_batch(train_flow, tmp_path, batch_size, steps):
    run = train_flow(tmp_path / "run", epochs=1, size_hw=(64, 64), batch_size=batch_size)
    assert Checkpoints(run).latest().step == steps
    assert last_weights(run)["body.layer4.0.bn2._mean"].any()  # Paddle skips the normalisation of a single value


def test_the_last_epoch_is_saved_whatever_the_interval(train_flow, tmp_path):
    run = train_flow(tmp_path / "run", "Global.eval_interval=2", epochs=3)
    assert list(Checkpoints(run).latest().scores) == [6, 9]


@pytest.mark.parametrize(
    ("folders", "message"),
    [({"little": 9, "much": 9, "empty": 0}, "empty"), ({"little": 9}, "class")],
    ids=["a class folder without images", "a single class"],
)
def test_bad_class_folders_exit_2(command, tmp_path, folders, message):
    for value, (name, count) in enumerate(folders.items()):
        (tmp_path / "raw" / name).mkdir(parents=True)
        for index in range(count):
            write_image(tmp_path / "raw" / name / f"{index}.png", np.full((8, 8, 3), 20 * index + value, np.uint8))
    done = command("train", "flow/edge", "--data", tmp_path / "raw", "--out", tmp_path / "run", "--pretrained", "none")
    assert (done.status, (tmp_path / "run").exists()) == (2, False)
    assert message in done.err.replace(str(tmp_path), "")


@pytest.mark.parametrize("imported", [False, True])
def test_a_dataset_of_another_task_exits_2(command, scenes, tmp_path, imported):
    data = import_dataset(scenes("belt"), tmp_path / "data", "seg").root if imported else scenes("belt")
    done = command("train", "flow/edge", "--data", data, "--out", tmp_path / "run", "--pretrained", "none")
    assert (done.status, (tmp_path / "run").exists()) == (2, False)
    assert ("seg" if imported else "check the task") in done.err.replace(str(tmp_path), "")


@pytest.mark.slow
def test_a_killed_run_resumes(loads, tmp_path, trainer):
    train = [sys.executable, "-m", "paddlemine", *TRAIN, "--epochs", "20", "--data", loads.root]
    with subprocess.Popen(train, cwd=tmp_path, env=trainer) as process:
        while process.poll() is None and not (tmp_path / "run" / "best_model").exists():
            time.sleep(0.01)
        process.kill()
    before = Checkpoints(tmp_path / "run").latest()
    subprocess.run([*train, "--resume"], cwd=tmp_path, env=trainer, check=True)
    after = Checkpoints(tmp_path / "run").latest()
    assert before.step < after.step == 80
    assert after.scores.items() >= before.scores.items()
    assert len(after.scores) == 20


@pytest.mark.slow
def test_two_processes_train_one_model(loads, tmp_path, trainer):
    (tmp_path / "main.py").write_text(SPY, encoding="utf-8")
    launch = [sys.executable, "-m", "paddle.distributed.launch", "--nproc_per_node", "2", "--host", "127.0.0.1"]
    train = [*launch, "main.py", *TRAIN, "--epochs", "2", "--data", loads.root]
    subprocess.run(train, cwd=tmp_path, env=trainer | {"PADDLE_DISTRI_BACKEND": "gloo"}, check=True)
    first, second = (np.load(tmp_path / f"{rank}.npz") for rank in range(2))
    assert first["loss"] != second["loss"]
    assert (first["weight"] == second["weight"]).all()
    assert list(Checkpoints(tmp_path / "run").latest().scores) == [2, 4]


@pytest.mark.gpu
def test_it_learns_in_mixed_precision(train_flow, loads, tmp_path):
    assert evaluate(train_flow(tmp_path / "run", epochs=12, device="gpu"), loads.root)["accuracy"] == 1
