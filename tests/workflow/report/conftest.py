import html
import re
from types import SimpleNamespace

import pytest

from tests.workflow.report.planted import CLASSES, plant


@pytest.fixture
def planted(tmp_path, monkeypatch):
    """`planted(task, frames)` gives the arguments with which `eval` scores the planted model."""

    def arguments(task, frames, classes=CLASSES):
        model = plant(task, frames, tmp_path / "数据 1", classes)
        monkeypatch.setattr("paddlemine.workflow.evaluate.open_source", lambda *_: (model, None))
        return ["eval", "model", "--data", tmp_path / "数据 1", "--split", "test"]

    return arguments


def english(markup):
    text = re.sub(r"<[^>]*>", "", re.sub(r'<span lang="zh">.*?</span>', "", markup))
    return " ".join(html.unescape(text).split())


@pytest.fixture
def report(planted, command, tmp_path):
    """`report(task, frames)` gives the page's `path`, and in English its `sections` and `advice` by key."""

    def write(task, frames, *options, classes=CLASSES):
        path = tmp_path / "报告 1.html"
        done = command(*planted(task, frames, classes), "--report", path, *options)
        assert done.status == 0, done.err
        page = path.read_text(encoding="utf-8")
        sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', page))
        return SimpleNamespace(
            path=path,
            out=done.out,
            text=english(page.partition("<body>")[2]),
            markup=sections,
            sections={key: english(markup) for key, markup in sections.items()},
            advice={key: english(item) for key, item in re.findall(r'(?s)<li data-advice="(.*?)">(.*?)</li>', page)},
        )

    return write
