"""Stores one small thing of each kind, as the paddlemine that is importable writes it. Run it once for each release:

    python -m tests.released.write

They are packed, since a checkout on Windows would change their line ends, and with those their checksums.
"""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import cv2
import numpy as np

import paddlemine
from paddlemine import heating
from paddlemine.common.images import list_images, read_image, write_image
from paddlemine.common.video import VideoWriter
from paddlemine.data.scenes import belt, write_scenes
from paddlemine.monitor.database import Reader
from paddlemine.monitor.engine import Engine
from paddlemine.monitor.outputs.registers import RegisterMap
from paddlemine.monitor.site import load_site
from paddlemine.monitor.store import Store
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export
from paddlemine.workflow.train import train
from tests.heating import runs

TINY = {
    "belt": [
        "model.backbone={type: EdgeResNet, stem: [8, 8], widths: [8, 8, 8], depths: [1, 1, 1]}",
        *("model.context_channels=8", "model.decoder_channels=[4, 4, 8]", "model.head_channels=4"),
    ],
    "obstacle": [
        "EdgeResNet={stem: [4, 4], widths: [4, 4, 4], depths: [1, 1, 1]}",
        "WeightFreeBiFPN={block: plain, widths: [4, 4, 4], lateral: [4, 4], top_down: [4]}",
    ],
    "flow": ["Arch.widths=[4, 4, 4, 4]", "Arch.hidden=[4, 4]"],
}
SITE = """\
store: events
retention: {media_days: 30, event_days: 365, gigabytes: 20}
cameras:
  - {name: 一号皮带, source: clip.mp4}
"""
TRUTH = """\
tolerance: 1.5
events:
  - {camera: 一号皮带, rule: camera, start: 1, end: "0:03"}
"""


def write_model(recipe: str, folder: Path, scratch: Path) -> dict:
    scenes = write_scenes(recipe, scratch / recipe, {"train": 3, "val": 2})
    for path in list_images(scenes):
        write_image(path, cv2.resize(read_image(path), (64, 36), interpolation=cv2.INTER_NEAREST))
    options = {"epochs": 30, "size_hw": (64, 64), "pretrained": "none", "device": "cpu", "overrides": TINY[recipe]}
    run = train(f"{recipe}/edge", scenes, folder / "run", **options)
    for log in run.glob("vdlrecords*"):
        log.unlink()
    manifest = export(run, folder / "bundle")
    return {manifest.metric: evaluate(run, None)[manifest.metric]}


def write_site(folder: Path) -> list[dict]:
    shutil.copy(Path(paddlemine.__file__).parents[1] / "deploy/site.yml", folder / "every-part.yml")
    (folder / "site.yml").write_text(SITE, encoding="utf-8")
    (folder / "truth.yml").write_text(TRUTH, encoding="utf-8")
    frame = cv2.resize(belt.scene(0)[0], (96, 54), interpolation=cv2.INTER_AREA)
    with VideoWriter(folder / "clip.mp4", 5) as writer:
        for index in range(15):
            writer.write(index / 5, frame if index < 5 else np.zeros_like(frame))
    site = load_site(folder / "site.yml")
    RegisterMap(site, folder / "registers.yml")
    with Store(site.store) as store:
        store.cursor("webhook")
    Engine(site).run()
    with Store(site.store) as store:
        store.mark(store.events()[0].id, false_alarm=True)
    return [vars(event) for event in Reader(site.store).events()]


def write_heating(folder: Path) -> list[float]:
    table = runs.write(folder / "gases.csv", runs.ramps())
    (folder / "thresholds.yml").write_text("format: 1\nco_ppm: {check: 10, heating: 50}\n", encoding="utf-8")
    heating.fit(table, folder / "bundle", "coal", particles=1, iterations=1, layers=1)
    return heating.predict(folder / "bundle", table, point="coal")["temperature_c"].tolist()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "stored")
        for name in ("site", "heating"):
            (root / name).mkdir(parents=True)
        answers = {"events": write_site(root / "site"), "celsius": write_heating(root / "heating")}
        answers |= {recipe: write_model(recipe, root / recipe, Path(temporary)) for recipe in TINY}
        (root / "answers.json").write_text(json.dumps(answers), encoding="utf-8")
        with tarfile.open(Path(__file__).with_name(f"{paddlemine.__version__}.tar.xz"), "w:xz") as archive:
            archive.add(root, ".")
