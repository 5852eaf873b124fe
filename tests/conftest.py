"""Small generated datasets, one trained run and its bundle, shared by all tests, which must not change them."""

import contextlib
import functools
import http.server
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from paddlemine.common.machine import silence_telemetry, tune_paddle
from paddlemine.data.scenes import write_scenes

silence_telemetry()
tune_paddle()


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """`scenes(recipe)` is a raw folder of a few generated frames."""
    return functools.cache(
        lambda recipe: write_scenes(recipe, tmp_path_factory.mktemp(recipe), {"train": 12, "val": 6})
    )


@pytest.fixture(scope="session")
def belt_run(scenes, tmp_path_factory):
    from paddlemine.workflow.train import train

    out = tmp_path_factory.mktemp("belt") / "run"
    return train("belt/edge", scenes("belt"), out, epochs=25, size_hw=(96, 160), pretrained="none", device="cpu")


@pytest.fixture(scope="session")
def belt_bundle(belt_run):
    from paddlemine.workflow.export import export

    export(belt_run, belt_run.parent / "bundle")
    return belt_run.parent / "bundle"


@pytest.fixture
def command(capfd):
    """`command("train", ...)` runs the command line in this process, and gives its `status`, `out` and `err`."""
    from paddlemine.cli import main

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def train_in_two_processes(tmp_path):
    """Runs `train` in `tmp_path` under Paddle's launcher, and checks that both share the `tensor` but not a batch."""
    if sys.platform != "linux":
        pytest.skip("Paddle's launcher needs Linux")

    def run(tensor, *options):
        script = tmp_path / "train.py"
        script.write_text(
            "import numpy, paddlemine.cli, paddlemine.toolkit.job as job\n"
            "report = job.Job.step\n"
            "def step(self, step, loss):\n"
            "    report(self, step, loss)\n"
            f"    numpy.savez(f'rank{{self.rank}}', loss=loss, weight=self.network.state_dict()[{tensor!r}].numpy())\n"
            "job.Job.step = step\n"
            "paddlemine.cli.main()\n",
            encoding="utf-8",
        )
        launch = [sys.executable, "-m", "paddle.distributed.launch", "--nproc_per_node", "2", "--host", "127.0.0.1"]
        environment = {**os.environ, "PADDLE_DISTRI_BACKEND": "gloo", "OMP_NUM_THREADS": "1"}
        subprocess.run([*launch, script, "train", *options], cwd=tmp_path, env=environment, check=True, timeout=900)
        first, second = (np.load(tmp_path / f"rank{rank}.npz") for rank in range(2))
        assert first["loss"] != second["loss"] and (first["weight"] == second["weight"]).all()

    return run


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A `folder` served on loopback at `url`, the paths `requested` from it, and an empty download cache."""
    folder, requested = tmp_path / "served", []
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requested.append(self.path)

    monkeypatch.setenv("PADDLEMINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with contextlib.ExitStack() as stack:
        stack.callback(server.server_close)
        stack.callback(server.shutdown)
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{server.server_port}", requested=requested)
