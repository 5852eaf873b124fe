"""The whole command, on a study of tiny classifiers."""

import csv
import json
import shutil
from types import SimpleNamespace

import pytest

from paddlemine.common.errors import InputError
from paddlemine.data.importer import import_dataset
from paddlemine.data.scenes import write_scenes
from paddlemine.toolkit.job import Job
from paddlemine.workflow.ablate import ablate
from paddlemine.workflow.ablate import rows as rows_module
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.train import exclusive

STUDY = """
format: 1
ablation:
  rows:
    plain: {title: 无注意力 | <b>, config: flow/ablation/no_attention, paper: {score: 90}}
    cfca: {title: =1+1, config: flow/paper, reference: plain, paper: {score: 91.6}}
    no_transfer: {title: Random, config: flow/paper, start: random}
    transfer: {title: Transfer, config: flow/paper, start: pretrained, reference: no_transfer}
  lacking: [{title: Other, why: nobody has it, paper: {score: 80}}]
"""
TINY = ["Arch.widths=[4, 4, 8, 8]", "Arch.depths=[1, 1, 1, 1]", "Arch.hidden=[8]", "Global.use_visualdl=false"]
OPTIONS = {"epochs": 2, "size_hw": (64, 64), "batch_size": 6, "pretrained": ["none"], "overrides": TINY}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    (path := tmp_path_factory.mktemp("study") / "我的 study.yml").write_text(STUDY, "utf-8")
    return path


@pytest.fixture(scope="module")
def finished(study, scenes, tmp_path_factory):
    out = tmp_path_factory.mktemp("done") / "消融 1"
    return SimpleNamespace(out=out, summary=ablate(study, scenes("flow"), out, seeds=2, **OPTIONS))


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished.out, tmp_path / "copy")


@pytest.fixture
def trained(monkeypatch):
    """The row and seed of each training since."""
    calls, train = [], rows_module.train

    def spy(config, data, out, **options):
        calls.extend([] if options.get("dry_run") else [(out.parent.name, options["seed"])])
        return train(config, data, out, **options)

    monkeypatch.setattr(rows_module, "train", spy)
    return calls


def by_name(summary):
    return {row["name"]: row for row in summary["rows"]}


def test_the_table_has_each_rows_scores_and_costs_beside_the_papers(finished):
    rows = by_name(finished.summary)
    plain, cfca = rows["plain"], rows["cfca"]
    assert len(cfca["scores"]) == 2 and cfca["scores"][0] == evaluate(cfca["run"], None)["accuracy"]
    assert cfca["difference"] == pytest.approx(cfca["score"] - plain["score"]) and cfca["verdict"]
    assert (
        cfca["training_parameters"] == plain["training_parameters"] + 30 and cfca["macs"] == plain["macs"] + 2 * 8 * 7
    )
    assert cfca["latency_ms"] > 0 and cfca["steps"] == 4
    assert (cfca["paper"]["score"], cfca["paper"]["difference"]) == (0.916, 0.016)
    assert rows["no_transfer"]["scores"] == cfca["scores"]
    assert (rows["transfer"]["status"], rows["transfer"]["score"]) == ("unmeasured", None)
    assert finished.summary["split"] == "val" and "also pick each training's checkpoint" in finished.summary["notes"][0]


def test_the_disk_holds_one_import_and_one_model_a_row(finished):
    weights = {path.relative_to(finished.out).as_posix() for path in finished.out.rglob("*.pd*")}
    assert weights == {f"rows/{row}/seed0/best_model/model.pdparams" for row in ("plain", "cfca")}
    assert len(list(finished.out.rglob("dataset.yml"))) == 1


def test_text_stays_text_in_the_files(finished):
    content = (finished.out / "table.csv").read_bytes()
    records = list(csv.DictReader(content.decode("utf-8-sig").splitlines()))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [record["title"] for record in records] == ["无注意力 | <b>", "'=1+1", "Random", "Transfer", "Other"]
    assert float(records[1]["seed_1"]) == by_name(finished.summary)["cfca"]["scores"][1]
    markdown = (finished.out / "table.md").read_text("utf-8")
    assert r"| 无注意力 \| \<b\> |" in markdown and "paper's accuracy" in markdown and "nobody has it" in markdown
    assert json.loads((finished.out / "table.json").read_bytes()) == json.loads(json.dumps(finished.summary))


def test_repeating_the_command_trains_only_what_is_new(study, scenes, out, trained, command):
    weights = out / "rows/cfca/seed0/best_model/model.pdparams"
    arguments = ["ablate", study, "--data", scenes("flow"), "--out", out]
    done = command(*arguments)
    assert (done.status, trained) == (0, []) and "transfer (unmeasured)" in done.out and "95% interval" in done.out
    more = ["--rows", "transfer", "--pretrained", "none", "--pretrained", f"transfer={weights}", "--seeds", 1]
    rows = by_name(json.loads(command(*arguments, *more, "--json").out))
    assert trained == [("transfer", 0)] and list(rows) == ["no_transfer", "transfer"]
    assert rows["transfer"]["transferred"] > 0.9 and rows["transfer"]["verdict"] == "too few seeds"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"epochs": 3}, "epochs 2, so it cannot go on with 3"),
        ({"size_hw": (96, 96), "rows": ["no_transfer"]}, "size"),
        ({"overrides": [*TINY, "cfca:Optimizer.momentum=0.5"]}, "row cfca was trained with overrides"),
        ({"pretrained": ["w.pdparams"]}, "pretrained none"),
        ({"recipe": "flow"}, "cannot go on with flow"),
        ({"data": "elsewhere"}, "cannot go on with .*elsewhere"),
        ({"force": True, "dry_run": True}, "never replaces"),
        ({"force": True, "rows": ["plain"], **OPTIONS, "overrides": ["Arch.depth=1"]}, "copy: these rows cannot train"),
    ],
)
def test_contradicting_options_are_refused_and_change_nothing(study, scenes, out, change, expected):
    before = {path: path.read_bytes() for path in out.rglob("*.yml")}
    with pytest.raises(InputError, match=expected):
        ablate(**{"recipe": study, "data": scenes("flow"), "out": out, **change})
    assert {path: path.read_bytes() for path in out.rglob("*.yml")} == before


def test_a_class_that_no_scored_frame_shows_is_named(study, tmp_path):
    raw = write_scenes("flow", tmp_path / "raw", {"train": 12, "val": 3, "test": 6})
    shutil.rmtree(absent := min((raw / "test").iterdir()))
    notes = ablate(study, raw, tmp_path / "out", seeds=1, rows=["plain"], **OPTIONS)["notes"]
    assert f"No scored frame shows {absent.name}," in notes[0]


def test_only_one_process_works_on_a_folder_and_only_on_ours(study, scenes, out, tmp_path):
    for force in (False, True):
        with exclusive(out), pytest.raises(InputError, match="another process"):
            ablate(study, scenes("flow"), out, force=force, **OPTIONS)
    with pytest.raises(InputError, match="not ours"):
        ablate(study, scenes("flow"), tmp_path, force=True, **OPTIONS)


def test_a_stopped_training_goes_on_from_its_checkpoint(study, tmp_path, monkeypatch, trained, capsys):
    raw = write_scenes("flow", tmp_path / "raw", {"train": 12, "val": 3, "test": 6})
    data, step = import_dataset(raw, tmp_path / "data", "cls").root, Job.step

    def stop(job, number, loss):
        if number == 3 and job.checkpoints.folder.parent.name == "cfca":
            raise KeyboardInterrupt
        step(job, number, loss)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "step", stop)
        ablate(study, data, tmp_path / "out", seeds=1, **OPTIONS)
    assert by_name(json.loads((tmp_path / "out/table.json").read_bytes()))["cfca"]["status"] == "pending"
    summary = ablate(study, data, tmp_path / "out")
    assert trained == [("plain", 0), ("cfca", 0), ("cfca", 0)] and "Resuming after step 2" in capsys.readouterr().err
    assert (summary["split"], summary["frames"], by_name(summary)["cfca"]["status"]) == ("test", 6, "done")

    (data / "test.txt").write_text("".join((data / "test.txt").read_text().splitlines(True)[1:]))
    with pytest.raises(InputError, match="changed since"):
        ablate(study, data, tmp_path / "out")


def test_a_row_that_fails_costs_no_other_and_can_be_corrected(study, scenes, tmp_path, monkeypatch, trained, command):
    checkpoint = Job.checkpoint

    def full_card(job, *arguments):
        if job.checkpoints.folder.parent.name == "plain":
            raise MemoryError("the card is full")
        return checkpoint(job, *arguments)

    arguments = ["ablate", study, "--data", scenes("flow"), "--out", tmp_path / "out", "--epochs", 1, "--size", 64]
    arguments += ["--pretrained", "none", "--seeds", 2, *(part for each in TINY for part in ("-o", each))]
    with monkeypatch.context() as patch:
        patch.setattr(Job, "checkpoint", full_card)
        done = command(*arguments)
    assert done.status == 1 and "plain (failed): seed 0: MemoryError: the card is full" in done.out
    assert trained == [("plain", 0), ("cfca", 0), ("cfca", 1)]
    done = command(*arguments, "-o", "plain:DataLoader.Train.sampler.batch_size=4")
    assert done.status == 0 and trained[3:] == [("plain", 0), ("plain", 1)]


def test_every_row_is_checked_before_any_trains(study, scenes, tmp_path, served, trained, capsys):
    out, faulty = tmp_path / "out", {"pretrained": ["none", f"transfer={served.url}/gone.pdparams"]}
    with pytest.raises(InputError, match=r"(?s)plain: .*depth.*transfer: .*could not be downloaded"):
        ablate(study, scenes("flow"), out, **OPTIONS | faulty | {"overrides": [*TINY, "plain:Arch.depth=1"]})
    summary = ablate(study, scenes("flow"), out, dry_run=True, **OPTIONS | {"epochs": 500})
    assert not trained and not list(out.rglob("*.pdparams"))
    assert "6 trainings to go: about" in capsys.readouterr().err
    assert by_name(summary)["cfca"]["steps"] == 1000 and summary["seconds_left"] > 0


def test_too_little_disk_stops_it_at_once(study, scenes, out, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match="MB free"):
        ablate(study, scenes("flow"), out, seeds=3)


def test_a_spreadsheet_that_is_open_stops_nothing(study, scenes, out, monkeypatch, capsys):
    def locked(path, content):
        if path.suffix == ".csv":
            raise PermissionError

    monkeypatch.setattr("paddlemine.workflow.ablate.tables.write_bytes", locked)
    ablate(study, scenes("flow"), out)
    assert "open in another program" in capsys.readouterr().err


@pytest.mark.slow
def test_rows_with_copied_frames_take_the_same_steps(scenes, tmp_path):
    options = {"epochs": 5, "size_hw": (64, 64), "batch_size": 4, "pretrained": ["none"]}
    rows = by_name(ablate("obstacle", scenes("obstacle"), tmp_path, rows=["augment"], dry_run=True, **options))
    assert rows["augment"]["steps"] == rows["yolov5s"]["steps"] == 15
