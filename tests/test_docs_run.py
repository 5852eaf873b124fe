"""Runs the manual's commands, Python and configs as they are written, on a few generated frames."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest
import yaml

from paddlemine.common.images import write_image
from paddlemine.data.labelme_writer import write_labelme
from paddlemine.data.scenes import RECIPES, belt, write_clip
from tests.heating import runs
from tests.manual import PAGES, ROOT, blocks, commands
from tests.monitor.outputs.peers import free_port, listening, until

# Added to a command, to make it brief and offline. The last of two equal options counts.
BRIEF = {
    "train": ["--size", "96x160", "--epochs", "1", "--device", "cpu"],
    "heating fit": ["--particles", "2", "--iterations", "1"],
    "data frames": ["--count", "6"],
    "bench": ["--seconds", "0", "--frame", "96x160"],
}
GUIDES = [
    "label",
    "train",
    "judge",
    "stress",
    "explain",
    "deploy",
    "watch",
    *(f"recipes/{name}" for name in (*RECIPES, "heating")),
]


def brief(words):
    more = BRIEF.get(words[0]) or BRIEF.get(" ".join(words[:2]), [])
    return [*words, *more, *(["--pretrained", "none"] if words[0] == "train" and "--pretrained" not in words else [])]


def labelme_frames(folder, classes):
    folder.mkdir()
    for seed in range(16):
        frame, mask = belt.scene(seed, 4 * (1 - seed % 2))  # in every second one, the miners have come to the belt
        write_image(picture := folder / f"截图 {seed:02d}.jpg", frame)
        write_labelme(picture, frame.shape[:2], classes, mask, picture.with_suffix(".json"))


def move_the_page():
    """Off port 8080, which the machine may be using."""
    site, port = Path("site.yml"), free_port()
    site.write_bytes(re.sub(rb"port: \d+", b"port: %d" % port, site.read_bytes()))
    return port


def watch_until_the_page_has_an_alarm(words):
    port = move_the_page()
    with subprocess.Popen([sys.executable, "-m", "paddlemine", *words]) as watch:

        def alarms():
            assert watch.poll() is None
            state = listening(port) and httpx.get(f"http://127.0.0.1:{port}/api/state", trust_env=False).json()
            return state and [rule for rule in state["cameras"][0]["rules"] if rule["level"] == "alarm"]

        try:
            until(lambda: any(rule["type"] == "contact" for rule in alarms() or ()), tries=5000)
        finally:
            watch.terminate()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_leads_from_labelme_files_to_an_alarm_on_the_page(command):
    labelme_frames(Path("frames"), ["background", "矿工", "护栏", "皮带"])
    *steps, watch = [words for words in commands("README.md") if words != ["demo"]]
    for words in steps:
        words = [{"miner": "矿工", "belt": "皮带"}.get(word, word) for word in brief(words)]
        done = command(*words, *(["--epochs", "25"] if words[0] == "train" else []))
        assert done.status == 0, done.err
    watch_until_the_page_has_an_alarm(watch)


@pytest.fixture
def desk(request, scenes):
    """`desk(page)` lays out the files that the page takes for granted."""

    def lay_out(page):
        recipe = Path(page).stem if Path(page).stem in RECIPES else "belt"
        if recipe == "belt":
            labelme_frames(Path("frames"), belt.CLASSES)
        else:
            shutil.copytree(scenes(recipe), "frames")
        write_image(Path("frame.jpg"), belt.scene(0)[0])
        write_image(Path("frames/0412.jpg"), belt.scene(0)[0].repeat(2, 0).repeat(2, 1))  # unlabelled, and 720p
        write_clip(recipe, Path("shift.mp4"))
        for name in ("day.mp4", "night.mp4", "next-week.mp4"):
            shutil.copy("shift.mp4", name)
        for name in ("runs.csv", "readings.csv"):
            runs.write(Path(name), runs.ramps())
        Path("seam3.yml").write_text(blocks("docs/recipes/heating.md", "yaml")[0], encoding="utf-8")
        written = {words[words.index("--out") + 1] for words in commands(page) if "--out" in words}
        for folder, fixture in {"runs/belt": "belt_run", "bundles/belt": "belt_bundle"}.items():
            if folder not in written and folder in "".join(blocks(page, "sh", "python")):
                shutil.copytree(request.getfixturevalue(fixture), folder)

    return lay_out


def write_recordings(page):
    """The site and the truth that the page describes in words and in YAML, cut down to one short clip."""
    site, truth = map(yaml.safe_load, blocks(page, "yaml"))
    site["cameras"][0]["source"] = "shift.mp4"
    Path("recordings.yml").write_text(yaml.safe_dump(site), encoding="utf-8")
    Path("truth.yml").write_text(yaml.safe_dump({"events": [truth["events"][0] | {"start": 2}]}), encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("page", [f"docs/{name}.md" for name in GUIDES])
def test_a_page_runs_from_top_to_bottom(page, desk, command):
    desk(page)
    steps = [words for words in commands(page) if "belt/paper" not in words]  # that one is for several cards
    assert steps
    for words in steps:
        if "--score" in words:
            write_recordings(page)
        if words == ["watch", "site.yml"]:
            watch_until_the_page_has_an_alarm(words)
            continue
        if "--check" in words:
            move_the_page()
        done = command(*brief(words))
        assert done.status == 0, (words, done.err)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") and "architecture" not in page])
def test_python_runs(page, desk):
    desk(page)
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)


@pytest.mark.parametrize(
    "text",
    [
        text
        for page in PAGES
        for text in blocks(page, "yaml")
        if "architecture" not in page and not {"cameras", "events", "graham", "ablation"} & set(yaml.safe_load(text))
    ],
    ids=lambda text: text.partition("\n")[0],
)
def test_configs_are_accepted(text, scenes, command):
    config = yaml.safe_load(text)
    recipe = str(config.get("_base_") or config["_BASE_"]).strip("[']").partition("/")[0]
    Path("mine.yml").write_text(text, encoding="utf-8")
    done = command("train", "mine.yml", "--data", scenes(recipe), "--out", "run", "--size", "64x96", "--dry-run")
    assert done.status == 0, done.err


def apply(block, root):
    """A whole file; or in a diff, lines that replace a text, or else are added at the end."""
    for part in f"\n{block}".split("\n# ")[1:]:
        name, *lines = part.splitlines()
        if not (path := root / name).exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text("\n".join(lines), encoding="utf-8")
            continue
        text = path.read_text(encoding="utf-8")
        old, new = ("\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
        assert old in text, f"{name} no longer has {old}"
        path.write_text(text.replace(old, new) if old else f"{text}{new}\n", encoding="utf-8")


@pytest.mark.slow
def test_the_architecture_page_adds_a_block_a_recipe_a_format_and_a_rule(desk, scenes, tmp_path):
    desk(page := "docs/architecture.md")
    for folder in ("paddlemine", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / "clone" / folder)
    for block in blocks(page, "python", "yaml", "diff"):
        apply(block, tmp_path / "clone")
    for name, recipe in {"loads": "flow", "boxes": "obstacle"}.items():
        shutil.copytree(scenes(recipe), name)
    Path("new-format").mkdir()
    for number in range(12):
        write_image(Path(f"new-format/{number}.png"), np.full((64, 64, 3), 10 * number, np.uint8))
        Path(f"new-format/{number}.boxes").write_text("truck,4,8,30,40\n", encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "clone")}
    for words in commands(page):
        if "--check" in words:
            move_the_page()
        done = subprocess.run([sys.executable, "-m", "paddlemine", *brief(words)], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
    assert b"crowd: alarm" in done.stdout
    assert "classes: [truck]" in Path("new-dataset/dataset.yml").read_text(encoding="utf-8")
