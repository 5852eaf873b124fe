"""`data import`, `data check` and `data frames`, as a user runs them."""

import json
import re
import shutil

import cv2
import numpy as np
import pytest

from paddlemine.common.images import read_image
from paddlemine.common.video import VideoWriter
from paddlemine.data import frames as picker
from paddlemine.data.dataset import Dataset
from tests.data import sets
from tests.data.sets import frames, put


@pytest.fixture
def data(command, tmp_path, monkeypatch):
    """Runs `paddlemine data ...`, and gives its exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: tuple(vars(command("data", *arguments)).values())


def test_import_prints_the_classes_and_merges(src, data, tmp_path):
    sets.voc(src, frames(), ["皮带", "矿工"])
    status, _, said = data("import", src, "--task", "det", "--out", "d", "--rename", "皮带，矿工=物")
    assert status == 0 and "Classes: 0 物" in said
    assert Dataset(tmp_path / "d").classes == ["物"]
    for option in (["--rename", "a"], ["--encoding", "nonesuch"], ["--form", "masks"]):
        status, _, said = data("import", src, "--task", "det", "--out", "e", *option)
        assert status == 2 and option[0] in said


@pytest.mark.parametrize(("task", "form"), [("seg", sets.labelme), ("det", sets.labelme), ("cls", sets.folders)])
def test_check_tells_the_task_and_draws_a_sheet(src, data, task, form):
    form(src, frames(), task=task)
    status, out, _ = data("check", src, "--json")
    report = json.loads(out)
    assert (status, report["task"], report["faults"]) == (0, task, {})
    assert sum(row["share"] for row in report["classes"].values()) == pytest.approx(1)
    assert read_image(src.parent / report["preview"]).shape[1] > 1900
    assert re.search(r"(?s)miner.*No faults", data("check", src)[1])


def test_check_reports_every_fault_at_once(src, data):
    sets.masks(src, frames(6))
    put(src / "masks/f001.png", np.zeros((5, 5), np.uint8))
    put(src / "masks/f002.png", np.full((sets.H, sets.W), 9, np.uint8))
    for stem in ("f003", "f004"):
        put(src / f"images/{stem}.jpg", (src / f"images/{stem}.jpg").read_bytes()[:-300])
    status, out, _ = data("check", src, "--json")
    kinds = [re.findall(r"f00\d(?=\.\w+:)", " ".join(files)) for files in json.loads(out)["faults"].values()]
    assert (status, sorted(kinds)) == (2, [["f001"], ["f002"], ["f003", "f004"]])


def test_check_finds_sizes_missing_classes_and_copies_across_splits(src, data):
    sets.voc(src / "train", frames(4))
    sets.voc(src / "val", [frame._replace(objects=[(0, 0, 0, 4, 4)]) for frame in frames(3, start=4)])
    shutil.copy(src / "train/JPEGImages/f000.jpg", src / "val/JPEGImages/f004.jpg")
    put(src / "val/JPEGImages/f005.jpg", sets.pixels(1), quality=90)
    report = json.loads(data("check", src, "--json")[1])
    notes = {what.split()[0]: " ".join(files) for what, files in report["notes"].items()}
    assert re.fullmatch(r"\S+f004.jpg \(val, as \S+f000.jpg in train\)", notes["Duplicates"])
    assert re.fullmatch(r"\S+f005.jpg \(val, as \S+f001.jpg in train\)", notes["Near-duplicates"])
    assert report["notes"]["Classes missing from val"] == ["miner"]
    assert report["classes"]["belt"]["objects"] == {"count": 7, "smallest": 4, "median": 28, "largest": 30}


@pytest.mark.parametrize("limit", [4000, 40])
def test_frames_are_sharp_and_of_each_scene_once(tmp_path, data, monkeypatch, limit):
    monkeypatch.setattr(picker, "MAX_CANDIDATES", limit)
    scenes = [cv2.resize(sets.pixels(n)[::4, ::4], (160, 120), interpolation=cv2.INTER_NEAREST) for n in range(4)]
    with VideoWriter(tmp_path / "井下 1.mp4", 25) as video:
        for index in range(100):
            frame = scenes[index // 20] if index < 80 else scenes[0] * 0
            video.write(index / 25, cv2.GaussianBlur(frame, (0, 0), 4) if index % 20 < 6 else frame)

    def picked(count):
        assert data("frames", "井下 1.mp4", "--out", "out", "--count", count)[0] == 0
        return sorted(int(path.stem[-7:]) for path in (tmp_path / "out").iterdir())

    first, both = picked(2), picked(9)
    assert len(first) == 2 and set(first) < set(both)
    assert [index // 20 for index in both] == [0, 1, 2, 3] and all(index % 20 >= 6 for index in both)


def test_frames_names_a_file_that_is_no_video(tmp_path, data):
    status, _, said = data("frames", put(tmp_path / "a.mp4", "text"), "--out", "out")
    assert status == 2 and "a.mp4" in said and not (tmp_path / "out").exists()
