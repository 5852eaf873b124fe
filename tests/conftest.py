"""Small generated datasets, one trained run and its bundle, shared by all tests, which must not change them."""

import contextlib
import functools
import http.server
import threading
from types import SimpleNamespace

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
