import json
import os
import re
import shutil
import string
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from paddlemine.common.images import read_image, write_image
from paddlemine.data.labelme_writer import write_labelme
from paddlemine.data.scenes import belt
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.report.charts import Chart, matrix, ticks
from paddlemine.workflow.report.training import read_losses
from paddlemine.workflow.report.words import percent, wording
from tests.monitor.outputs.peers import program
from tests.workflow.report.conftest import english
from tests.workflow.report.planted import SMALL, TASKS, Frame, Thing, missing, sound

NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
HOSTILE = ["矿工", "<b>", '"><img src=x onerror=alert(1)>{name}{{7*7}}']


def faulty(count=30):
    return [missing(frame, lambda each, n=n: n % 2 and each.class_id < 2) for n, frame in enumerate(sound(count))]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu"])


@pytest.mark.parametrize("task", TASKS)
def test_in_chromium_names_stay_text_and_nothing_is_fetched(report, browser, task):
    path = report(task, faulty(), "--stress", classes=HOSTILE).path
    page, events = browser.new_page(locale="zh-CN", viewport={"width": 380, "height": 700}), []
    page.set_default_timeout(200_000)
    page.on("request", lambda request: events.append(request.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    for section in ("classes", "confusion", "curves"):
        assert set(HOSTILE) <= set(page.locator(f"#{section} bdi").all_inner_texts())
    assert page.locator("bdi *").count() == 0 and "井下 <i>/" in page.inner_text("#worst")
    assert page.evaluate("document.images.length > 8 && [...document.images].every((each) => each.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "多标注“<b>”" in page.inner_text("#next") and "Label" not in page.inner_text("#next")
    page.click("button")
    assert "Label more of “<b>”" in page.inner_text("#next") and "标注" not in page.inner_text("#next")
    for width in (400, 1000):  # no score lies out of sight, where only a scroll bar would tell of it
        page.set_viewport_size({"width": width, "height": 700})
        hidden = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.innerText)"
        assert not page.locator("section:not(#confusion) .wide").evaluate_all(hidden)
    page.close()


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("answer", [0, 2], ids=["never reported", "reported"])
def test_a_class_without_labels_has_no_score(report, task, answer):
    page = report(task, [Frame([Thing(n % 2, answer if n == 0 else n % 2)]) for n in range(6)])
    row = english(page.markup["classes"].rpartition("<tr>")[2].partition("</tr>")[0])
    assert row.startswith("truck Not in these labels") and "%" not in row
    assert ("reported it all the same" in row) == (answer == 2)


@pytest.mark.parametrize("task", ["seg", "det"])
def test_one_frame_without_objects(report, task):
    page = report(task, [Frame([], 0)], "--stress")
    assert "no labelled objects" in page.sections["missed"] and "nan" not in page.text.lower()


def test_the_worst_frames_are_those_with_errors_and_their_number_is_fixed(report):
    frames = sound(300)
    frames[::7] = [missing(frame, lambda each: each.class_id == 0) for frame in frames[::7]]
    frames[210] = missing(frames[210], lambda _: True)
    page = report("det", frames)
    numbers = [int(part.partition(".png")[0]) for part in page.sections["worst"].split("<i>/")[1:]]
    assert len(numbers) == 8 and numbers[0] == 210 and all(number % 7 == 0 for number in numbers)
    assert page.markup["missed"].count("<img") == 12 and "Objects missed 45 of 900 labelled" in page.text
    assert "0,8,24,32" in page.sections["missed"]


def test_a_stray_speck_neither_makes_a_frame_the_worst_nor_halves_its_band(report):
    speck, miner = Thing(2, 2, SMALL, labelled=False), Thing(0, 0)
    frames = [Frame([miner, speck][: 1 + (n == 0)], 20) for n in range(10)] + [Frame([miner, Thing(2, 2)])] * 10
    page = report("seg", [*frames, Frame([miner._replace(answer=None), Thing(1, 1), Thing(2, 2)])])
    assert page.sections["worst"].index("/20.png") < page.sections["worst"].index("/0.png")
    assert float(re.search(r" 10 ([\d.]+)%", page.sections["conditions"])[1]) > 99


def test_stress_is_in_the_json_and_the_page(report):
    page = report("seg", sound(30), "--stress", "--json")  # the effects hide from this model which frame it sees
    stress = json.loads(page.out)["stress"]
    assert stress["clean"]["score"] == 1 and "矿工" in stress["effects"]["dust"]["hardest_hit"]
    assert f"Dust {percent(stress['effects']['dust']['score'])}" in page.sections["stress"]
    assert "Dust" in page.advice["stress"] and "falls from 100%" in page.advice["stress"]


def test_the_printed_scores_have_the_interval_and_the_held_out_effects_apart(planted, command):
    trainable, held_out = command(*planted("cls", sound(30)), "--stress").out.split("held out")
    assert "95% interval of accuracy: 0.8865 to 1.0000" in trainable
    assert "dust" in trainable and "dust" not in held_out and "compression" in held_out


def test_the_page_says_that_its_labels_are_a_models_drafts_and_only_a_part(belt_bundle, tmp_path):
    (folder := tmp_path / "drafts").mkdir()
    for number in range(3):
        frame, labels = belt.scene(number)
        write_image(path := folder / f"{number}.jpg", frame)
        write_labelme(path, labels.shape, belt.CLASSES, labels, path.with_suffix(".json"))
    evaluate(belt_bundle, folder, report=tmp_path / "page.html")
    page = english((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert "model-labelled" in page and "1 of 3 pictures" in page


def test_a_class_that_only_an_effect_brings_up_is_named_and_leaves_the_mean_alone(
    planted, command, monkeypatch, tmp_path
):
    frames = [Frame([Thing(0, 0)]), Frame([Thing(0, 0), Thing(2, 2, SMALL, labelled=False)])]
    arguments = planted("seg", frames)
    (split := tmp_path / "数据 1" / "test.txt").write_bytes(split.read_bytes().splitlines()[0])
    second = read_image(tmp_path / "数据 1" / "images" / "1.png")
    monkeypatch.setattr(
        "paddlemine.workflow.stress.stressed", lambda frame, name, _: second if name == "glare" else frame
    )
    effects = json.loads(command(*arguments, "--stress", "--json").out)["stress"]["effects"]
    assert 0 < effects["glare"]["loss"] < 0.02 and effects["glare"]["invented"] == ["truck"]
    assert not effects["dust"]["loss"] and not effects["dust"]["invented"]
    assert "in no label" in command(*arguments, "--stress", "--report", tmp_path / "page.html").out
    assert "in no label: “truck”" in english((tmp_path / "page.html").read_text(encoding="utf-8"))


def test_a_run_has_curves_and_says_what_needs_a_bundle(belt_run, tmp_path):
    scores = evaluate(belt_run, None, report=tmp_path / "new" / "run.html")
    page = (tmp_path / "new" / "run.html").read_text(encoding="utf-8")
    assert page.partition('id="training"')[2].count("<polyline") == 2
    assert "needs a bundle" in page and "need a run" not in page and f">{percent(scores['miou'])}</strong>" in page


def test_a_bundle_needs_no_paddle_and_says_what_needs_a_run(belt_bundle, scenes, tmp_path):
    absent = "paddle paddleseg visualdl matplotlib sklearn onnx".split()  # noqa: SIM905
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); from paddlemine.cli import main; main()"
    arguments = ["eval", belt_bundle, "--data", scenes("belt"), "--report", tmp_path / "bundle.html"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, env=os.environ | NOT_UTF8)
    page = english((tmp_path / "bundle.html").read_text(encoding="utf-8"))
    assert "need a run" in page and "needs a bundle" not in page and "used for this report" in page


@pytest.mark.parametrize("tail", [b"", bytes(40), b"\xff" * 40], ids=["cut", "zeros", "noise"])
def test_a_damaged_log_keeps_its_first_steps(belt_run, tmp_path, tail):
    log = tmp_path / shutil.copy(next(belt_run.glob("vdlrecords.*.log")), tmp_path)
    whole = read_losses(tmp_path)
    log.write_bytes(log.read_bytes()[: log.stat().st_size // 2] + tail)
    part = read_losses(tmp_path)
    assert 1 < len(part) < len(whole) and (part[:-1] == whole[: len(part) - 1]).all()


def test_both_languages_have_the_same_words_and_values():
    def fields(language):
        return {
            key: {part[1] for part in string.Formatter().parse(text)} - {None}
            for key, text in wording(language).items()
        }

    assert fields("en") == fields("zh")


def test_only_a_perfect_score_reads_100():
    assert [percent(each) for each in (None, 0, 1e-5, 0.5, 0.99999, 1)] == ["–", "0%", "0.1%", "50.0%", "99.9%", "100%"]


def test_charts_stay_small_and_keep_what_matters():
    steps = np.linspace(0, 1, 100_000)
    line = Chart(100, 100).line(np.column_stack([steps, steps < 0.5])).split()
    assert len(line) <= 150 and (line[0], line[-1]) == ("0,0", "100,100")
    assert ticks(2320) == [0, 500, 1000, 1500, 2000] and ticks(0.3) == [0, 0.1, 0.2, 0.3]
    confusion = np.eye(40, dtype=int)
    confusion[33, 37] = 5
    assert {33, 37} <= set(matrix(confusion, 40).ids) and matrix(confusion, 40).left_out == 20
