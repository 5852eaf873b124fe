"""What each release stored still opens whole, and gives the same answers. write.py made the archives."""

import json
import re
import tarfile
from pathlib import Path

import pytest

import paddlemine
from paddlemine import heating
from paddlemine.data.dataset import Dataset
from paddlemine.monitor.database import open_reader
from paddlemine.monitor.outputs.registers import RegisterMap
from paddlemine.monitor.retention import retain
from paddlemine.monitor.site import load_site
from paddlemine.monitor.store import Store
from paddlemine.runtime.probes import probe_error
from paddlemine.toolkit.weights import read_state
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run
from paddlemine.workflow.trial import open_source

RECIPES = ["belt", "obstacle", "flow"]


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name[:-7])
def stored(request, tmp_path_factory):
    with tarfile.open(request.param) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("stored"), filter="data")
    return folder


@pytest.fixture
def answers(stored):
    return json.loads((stored / "answers.json").read_bytes())


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_dataset(stored, recipe):
    data = Dataset(stored / recipe / "run/data")
    for split in data.splits:
        data.verify(split)
    assert data.splits == {"train": 3, "val": 2} and len(list(data.labelled_frames("all", data.classes))) == 5


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_run_computes_what_it_did(stored, answers, recipe):
    run = Run(stored / recipe / "run")
    network, _ = open_source(run.folder, None, "auto", "auto", "cpu")
    assert probe_error(stored / recipe / "bundle", network.engine) < 1e-4
    ((metric, score),) = answers[recipe].items()
    assert evaluate(run.folder, None, device="cpu")[metric] == pytest.approx(score, abs=1e-3)
    # To resume, the optimiser finds its state under the names that Paddle gives the weights as they are made.
    state = read_state(run.checkpoints.latest().folder / "model.pdopt")
    names = {key.partition("_moment1")[0] for key in state if "_moment1" in key}
    assert names and names <= {weight.name for weight in run.toolkit.build(run.config).parameters()}


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_bundle_passes_its_probes_on_each_back_end(stored, answers, recipe):
    bundle, data = stored / recipe / "bundle", stored / recipe / "run/data"
    for backend in ("openvino", "onnxruntime", "paddle"):
        assert paddlemine.load(bundle, backend, "fp32", "cpu").backend == backend
    ((metric, score),) = answers[recipe].items()
    assert evaluate(bundle, data, precision="fp32", device="cpu")[metric] == pytest.approx(score, abs=1e-3)


def test_a_heating_bundle_and_thresholds(stored, answers):
    folder = stored / "heating"
    columns = heating.predict(
        folder / "bundle", folder / "gases.csv", point="coal", thresholds=folder / "thresholds.yml"
    )
    assert columns["temperature_c"].tolist() == pytest.approx(answers["celsius"], abs=0.11)
    assert heating.read_thresholds(folder / "thresholds.yml").co_ppm == {"check": 10, "heating": 50}


def test_a_site_file_with_every_part(stored, monkeypatch):
    path = stored / "site/every-part.yml"
    for name in re.findall(r"\$\{(\w+)\}", path.read_text(encoding="utf-8")):
        monkeypatch.setenv(name, "a password")
    site = load_site(path)
    assert sum(len(camera.rules) for camera in site.cameras) == len(site.outputs) == 6 and site.page.port == 8080


def test_a_truth_file(stored, command):
    done = command("watch", stored / "site/site.yml", "--score", stored / "site/truth.yml", "--json")
    (row,) = json.loads(done.out)["rules"]
    assert (row["true"], row["raised"], row["false_alarms"], row["misses"]) == (1, 1, 0, 0)


def test_an_event_store_and_a_register_map(stored, answers):
    site = load_site(stored / "site/site.yml")
    assert [vars(event) for event in open_reader(site.store).events()] == answers["events"]
    with Store(site.store) as store:
        retain(store, site.retention)
        (event,) = store.events()
        assert not store.problem and all(map(store.media, (event.snapshot, event.frame, event.clip)))
        assert [change.kind for change in store.changes(store.cursor("webhook"))] == ["start", "end"]
    assert RegisterMap(site, stored / "site/registers.yml").addresses == {("一号皮带", "camera"): 10}
