import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
import numpy as np
import pytest

from paddlemine.common.images import read_labels, write_labels
from paddlemine.common.text import read_yaml
from paddlemine.nn.resnet import IMAGENET_RESNET18
from paddlemine.runtime.backends.paddle_inference import has_gpu
from paddlemine.toolkit.checkpoints import Checkpoints
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import is_finite, read_state
from paddlemine.workflow.evaluate import evaluate

TOOLS = Path(__file__).parents[2] / "tools"
SMALL = ("--size", "64x64", "--pretrained", "none", "--device", "cpu")


@pytest.fixture
def data(scenes, tmp_path):
    return shutil.copytree(scenes("belt"), tmp_path / "帧 (1)")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def train(command, data, run):
    return lambda *options: command("train", "belt/edge", "--data", data, "--out", run, *SMALL, *options)


def test_a_run_learns_logs_and_can_be_moved(belt_run, tmp_path, command):
    from visualdl import LogReader

    moved = shutil.copytree(belt_run, tmp_path / "moved")
    scores = json.loads(command("eval", moved, "--json").out)
    assert scores["miou"] == pytest.approx(max(Checkpoints(moved).latest().scores.values())) and scores["miou"] > 0.55
    assert list(scores["per_class"]) == ["background", "miner", "guard rail", "belt"]
    log = LogReader(file_path=str(next(moved.glob("vdlrecords*"))))
    assert {"Train/loss", "Evaluate/mIoU"} <= set(log.get_tags()["scalar"])


def change_mask(data, change):
    path = data / "masks/train/scene0003.png"
    write_labels(path, change(read_labels(path).copy()))


@pytest.mark.parametrize(
    ("damage", "options", "expected"),
    [
        (shutil.rmtree, [], "帧 (1)"),
        (lambda data: (shutil.rmtree(data), data.mkdir()), [], "帧 (1)"),
        (lambda data: change_mask(data, lambda mask: mask[:100]), [], "scene0003"),
        (lambda data: change_mask(data, lambda mask: np.where(mask == 3, 9, mask)), [], "scene0003"),
        (None, ["-o", "itres=5"], "itres: unknown key"),
        (None, ["-o", "model.fap=false"], "model.fap: unknown key"),
        (None, ["-o", "model.backbone.type=STDC9"], "STDC9"),
        (None, ["-o", "model.backbone={type: STDC1, pretrianed: x}"], "pretrianed"),
        (None, ["-o", "optimizer.weight_decay=much"], "weight_decay"),
        (None, ["-o", "loss.coef=[1]"], "loss"),
        (None, ["-o", "batch_size=0"], "batch_size"),
        (None, ["-o", "val_dataset.transforms.1={type: Normalize}"], "Normalize"),
        (None, ["--size", "100x200"], "--size 96x192"),
        (None, ["--size", "big"], "HxW"),
        (None, ["--pretrained", "absent.pdparams"], "absent.pdparams"),
        pytest.param(None, ["--device", "gpu"], "--device cpu", marks=pytest.mark.skipif(has_gpu(), reason="has one")),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(train, data, tmp_path, damage, options, expected):
    if damage:
        damage(data)
    done = train("--epochs", 1, *options)
    assert done.status == 2 and expected in done.err
    assert {path.name for path in tmp_path.iterdir()} <= {data.name}


def test_a_failed_download_stops_and_says_what_to_do(train, served, run):
    done = train("--pretrained", f"{served.url}/absent.pdparams")
    assert done.status == 2 and not run.exists()
    assert all(part in done.err for part in (f"{served.url}/absent.pdparams", "--pretrained FILE", "--pretrained none"))


def test_the_weights_that_a_config_names_are_transferred(command, data, run, belt_run, served, monkeypatch):
    import safetensors.numpy

    path = served.folder / "timm/resnet18.a1_in1k/resolve/main/model.safetensors"
    path.parent.mkdir(parents=True)
    safetensors.numpy.save_file({"layer2.0.conv1.weight": np.full((128, 64, 3, 3), 0.25, np.float32)}, path)
    monkeypatch.setenv("HF_ENDPOINT", served.url)
    config = run.with_name("mine.yml")
    config.write_text(f"_base_: belt/edge\nmodel:\n  encoder_weights: {IMAGENET_RESNET18}\n", encoding="utf-8")
    done = command("train", config, "--data", data, "--out", run, "--size", 64, "-o", "iters=1")
    assert "1 of the encoder's" in done.err
    assert read_state(Checkpoints(run).best_weights)["backbone.layer2.0.conv1.weight"] == pytest.approx(0.25, abs=0.01)


def test_a_run_is_replaced_only_with_force_and_never_while_it_trains(train, run):
    assert train("--dry-run", "--epochs", 2).status == 0
    assert not Checkpoints(run).latest()
    assert "--force" in train("--dry-run").err
    assert "cannot resume with 3" in train("--resume", "--epochs", 3).err
    with filelock.FileLock(run / ".lock"):
        assert "another process" in train("--force").err and "another process" in train("--resume").err
    assert train("--force", "-o", "nonsense=1").status == 2
    assert read_yaml(run / "config.yml")["iters"] == 6
    assert train("--force", "--dry-run", "--epochs", 1).status == 0
    assert read_yaml(run / "config.yml")["iters"] == 3


def test_a_dry_run_never_replaces_trained_weights(train, run, belt_run):
    shutil.copytree(belt_run, run)
    assert train("--force", "--dry-run").status == 2 and Checkpoints(run).best_weights.is_file()


def test_force_never_replaces_a_folder_of_the_users(train, run):
    run.mkdir()
    (run / "notes.txt").touch()
    assert train("--force").status == 2 and (run / "notes.txt").exists()


@pytest.mark.parametrize("batch", [1, 32])
def test_a_batch_of_one_or_larger_than_the_dataset_trains(train, run, batch):
    assert train("--batch-size", batch, "-o", "iters=2").status == 0
    assert Checkpoints(run).latest().step == 2


def test_a_start_verifies_each_split_once_and_builds_two_networks(command, belt_run, run, monkeypatch):
    from paddlemine.data.dataset import Dataset
    from paddlemine.seg.models import BeltSeg

    calls, verify = [], Dataset.verify
    monkeypatch.setattr(Dataset, "verify", lambda self, split: (calls.append(split), verify(self, split)))
    monkeypatch.setattr(BeltSeg, "start_from", lambda *_: calls.append("build"))
    options = ["train", "belt/edge", "--data", belt_run / "data", "--out", run, *SMALL, "-o", "iters=1"]
    assert command(*options).status == 0 and calls == ["train", "val", "build", "build"]  # the rehearsal, and the start
    assert command(*options, "--resume").status == 0 and calls[4:] == ["train", "val", "build"]


def test_the_same_seed_gives_the_same_weights(train, run):
    heads = []
    for seed in (1, 1, 2):
        train("--epochs", 1, "--seed", seed, "--force")
        heads.append(read_state(Checkpoints(run).best_weights)["heads.0.1.weight"])
    assert np.allclose(heads[0], heads[1], atol=1e-5) and not np.allclose(heads[0], heads[2], atol=1e-2)


def test_a_loss_that_turns_nan_stops_the_run_and_keeps_the_last_good_weights(train, run, monkeypatch):
    report = Job.step

    def poisoning(job, step, loss):
        report(job, step, loss)
        if step == 22:
            weight = job.network.heads[0][1].weight
            weight.set_value(weight * np.nan)

    monkeypatch.setattr(Job, "step", poisoning)
    done = train("-o", "iters=60")
    assert done.status == 1 and "nan at step 23" in done.err
    assert Checkpoints(run).latest().step == 20 and is_finite(read_state(Checkpoints(run).best_weights))


def test_resume_after_a_kill(train, data, run):
    options = ["--config", "belt/edge", "--data", data, "--save_dir", run, *SMALL, "-o", "iters=100"]
    with subprocess.Popen([sys.executable, TOOLS / "train.py", *options]) as process:
        while process.poll() is None and not list(run.glob(".iter_40*")) and not (run / "iter_40").exists():
            time.sleep(0.002)  # aim for the middle of a save
        process.kill()
    before = Checkpoints(run).latest()
    assert before.step < 100
    assert f"Resuming after step {before.step}" in train("--resume", "-o", "iters=100").err
    after = Checkpoints(run).latest()
    assert list(after.scores) == [20, 40, 60, 80, 100] and after.scores.items() >= before.scores.items()
    assert evaluate(run, None, device="cpu")["miou"] == pytest.approx(max(after.scores.values()), abs=1e-4)
    assert not list(run.glob(".*.partial"))
    state = read_state(after.folder / "model.pdopt")  # the schedule and Adam's averages went on, and did not restart
    assert state["LR_Scheduler"]["last_epoch"] == 100
    assert next(value for key, value in state.items() if "beta2_pow" in key) == pytest.approx(0.999**101, abs=2e-3)
    assert train("--resume").status == 0 and Checkpoints(run).latest() == after


def test_two_processes_train_one_model_and_write_one_run(train_in_two_processes, data, run):
    options = ["belt/edge", "--data", data, "--out", run, *SMALL, "--batch-size", "2", "--epochs", "2"]
    train_in_two_processes("backbone.layer2.0.conv1.weight", *options)
    assert Checkpoints(run).latest().step == 6 and len(list(run.glob("vdlrecords*"))) == 1


@pytest.mark.gpu
def test_mixed_precision_on_a_gpu(train, run):
    assert train("--device", "gpu", "--epochs", 40).status == 0
    assert evaluate(run, None, device="gpu")["miou"] > 0.4
