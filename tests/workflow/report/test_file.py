"""Where a report may be written."""

import pytest

from tests.workflow.report.planted import sound


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mine.html", "is not a report"),
        ("folder.html", "it is a folder"),
        ("run.yml", "ends in .html"),
        ("mine.html/report.html", "cannot be written"),
        ("x" * 240 + ".html", "cannot be written"),
    ],
    ids=["another file", "folder", "suffix", "under a file", "long"],
)
def test_a_bad_path_fails_before_the_model_is_opened(command, tmp_path, name, cause):
    (tmp_path / "mine.html").write_bytes(b"mine")
    (tmp_path / "folder.html").mkdir()
    done = command("eval", tmp_path / "no model", "--report", tmp_path / name)
    assert done.status == 2 and cause in done.err
    assert len(list(tmp_path.iterdir())) == 2 and (tmp_path / "mine.html").read_bytes() == b"mine"


def test_force_replaces_any_file_and_a_report_needs_none(planted, command, tmp_path):
    arguments, path = planted("cls", sound(6)), tmp_path / "mine.html"
    path.write_bytes(b"mine")
    assert command(*arguments, "--report", path, "--force").status == 0
    path.write_bytes(path.read_bytes() + b"stale")
    assert command(*arguments, "--report", path).status == 0 and path.read_bytes().rstrip().endswith(b"</html>")


def test_a_failure_keeps_the_earlier_report_and_leaves_nothing(planted, command, tmp_path):
    arguments, path = planted("cls", sound(6)), tmp_path / "out" / "report.html"
    command(*arguments, "--report", path)
    earlier = path.read_bytes()
    next(tmp_path.glob("*/images/5.png")).write_bytes(b"no picture")
    assert command(*arguments, "--report", path).status == 2
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == earlier
