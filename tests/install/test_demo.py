"""The whole road in a process of its own: under a GBK locale, in Chinese paths, and with its connections watched."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from paddlemine.common.video import VideoReader
from paddlemine.data.scenes import RECIPES
from paddlemine.install.demo import demo
from paddlemine.runtime.task import task_for

ROAD = r"""
import importlib, locale, pathlib, sys
sys.addaudithook(lambda event, arguments: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto")
                 and print("CONNECTION", event, arguments))
import paddlemine
from paddlemine.install.demo import demo
recipe, out = sys.argv[1], pathlib.Path("\u4e00\u53f7 \u76ae\u5e26").absolute()
scenes = importlib.import_module("paddlemine.data.scenes." + recipe)
scenes.CLASSES = ["\u7c7b " + name for name in scenes.CLASSES]
demo(out, recipe, device="cpu", scenes={"train": 12, "val": 6, "test": 6}, size_hw=(64, 96), epochs=1)
for backend in ("paddle", "onnxruntime", "openvino"):
    model = paddlemine.load(out / "bundle", backend)
    model(next(out.glob("scenes/**/*.jpg")))
    assert sorted(model.classes) == sorted(scenes.CLASSES), model.classes
print("ENCODING", locale.getencoding())
"""


@pytest.fixture(scope="module")
def gbk(tmp_path_factory):
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/zh_CN").exists()):
        return {}
    folder = tmp_path_factory.mktemp("locale")
    subprocess.run(["localedef", "-i", "zh_CN", "-f", "GBK", folder / "zh_CN.GBK"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "zh_CN.GBK", "PYTHONUTF8": "0"}


@pytest.fixture(scope="module", params=["belt", "obstacle", "flow"])
def road(request, gbk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("road")
    # A user's machine has none of the switches that quieten libraries, and no record of their consent.
    environment = {
        key: value for key, value in os.environ.items() if key not in ("CI", "NNCF_CI", "ORT_DISABLE_TELEMETRY")
    }
    trace = ["strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    done = subprocess.run(
        [*(trace if shutil.which("strace") else []), sys.executable, "-c", ROAD, request.param],
        cwd=folder,
        env={**environment, **gbk, "HOME": str(folder)},
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr.decode("gbk", "replace")
    return folder, done.stdout


def test_the_road_works_under_gbk(road, gbk):
    if not gbk:
        pytest.skip("needs the `locales` package")
    folder, out = road
    assert b"ENCODING GBK" in out
    scores = json.loads(next(folder.glob("*/scores.json")).read_bytes())
    assert all(name.startswith("类 ") for name in scores["per_class"]) and "generated" in scores["note"]
    assert next(folder.glob("*/events/events.sqlite")).stat().st_size


def test_python_opens_no_connection(road):
    assert b"CONNECTION" not in road[1]


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_no_library_opens_a_connection(road):
    calls = (road[0] / "calls").read_text(encoding="latin-1")
    assert "exited with 0" in calls and "AF_INET" not in calls


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_the_demo_learns_its_scenes(recipe, tmp_path):
    from paddlemine.data.scenes import scenes_of

    lines = []
    assert demo(tmp_path / "demo", recipe, announce=lines.append)[task_for(scenes_of(recipe).TASK).HEADLINE] >= 0.8
    wanted = {"flow": "speed request 60%", "coalrock": "height"}.get(recipe, "-alarm.jpg")
    assert any(wanted in line for line in lines) and not any("camera:" in line for line in lines)
    assert len(list(VideoReader(tmp_path / "demo/predictions/clip.mp4"))) == 120
