"""A rare class's AP with and without `data balance`, on boxes taken from CamVid's masks.

    python benchmarks/obstacle_balance.py CAMVID OUT [--rare bicyclist] [--keep 15] [--steps 600] [--seed 0]

CAMVID holds classes.txt, images/{train,val} and masks/{train,val}. The class is made rare by dropping all but --keep
of the training frames that show it. Both sides take about as many steps, since more steps alone would help.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from paddlemine.common.images import list_images, read_labels
from paddlemine.data.balance import balance
from paddlemine.data.dataset import Boxes, Dataset
from paddlemine.data.findings import Findings
from paddlemine.data.pictures import load_picture
from paddlemine.data.writer import DatasetWriter
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run
from paddlemine.workflow.train import train

CLASSES = ["car", "pedestrian", "bicyclist", "sign"]
MIN_PIXELS, BATCH = 150, 8


def boxes_of(mask: np.ndarray, ids: list[int]) -> Boxes:
    """One box for each connected region."""
    rows = [
        (x, y, x + width, y + height, index)
        for index, value in enumerate(ids)
        for x, y, width, height, area in cv2.connectedComponentsWithStats((mask == value).astype(np.uint8))[2][1:]
        if area >= MIN_PIXELS
    ]
    table = np.array(rows, np.int64).reshape(-1, 5)
    return Boxes(table[:, :4].astype(np.float32), table[:, 4], np.zeros(len(table), bool))


def write_boxes(camvid: Path, folder: Path, rare: int, keep: int) -> None:
    names = (camvid / "classes.txt").read_text(encoding="utf-8").lower().split()
    ids = [next(index for index, name in enumerate(names) if name.startswith(wanted)) for wanted in CLASSES]
    folder.mkdir(parents=True)
    with DatasetWriter(folder, "det", CLASSES) as writer:
        for split in ("train", "val"):
            images = list_images(camvid / "images" / split)
            masks = [read_labels(camvid / "masks" / split / f"{image.stem}.png") for image in images]
            truths = [boxes_of(mask, ids) for mask in masks]
            showing = [row for row, truth in enumerate(truths) if rare in truth.class_ids and split == "train"]
            dropped = set(np.random.default_rng(0).permutation(showing)[keep:].tolist())
            for row in sorted(set(range(len(images))) - dropped):
                picture = load_picture(images[row].read_bytes(), images[row], Findings(folder))
                writer.add(split, writer.store(row, images[row].stem, picture, truths[row]), images[row].name)
        writer.finish()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("camvid", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--rare", choices=CLASSES, default="bicyclist")
parser.add_argument("--keep", type=int, default=15)
parser.add_argument("--steps", type=int, default=600)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

if not (options.out / "plain").exists():
    write_boxes(options.camvid, options.out / "plain", CLASSES.index(options.rare), options.keep)
    print(balance(options.out / "plain", options.out / "balanced"), flush=True)
for name in ("plain", "balanced"):
    data = Dataset(options.out / name)
    epochs = max(1, round(options.steps / (data.splits["train"] // BATCH)))
    settings = {"epochs": epochs, "size_hw": (192, 256), "batch_size": BATCH, "seed": options.seed, "resume": True}
    run = Run(train("obstacle/edge", data.root, options.out / f"{name}{options.seed}", pretrained="none", **settings))
    last = run.checkpoints.latest()  # so that the validation split chooses nothing
    scores = evaluate(run.folder, data.root, weights=last.folder / "model.pdparams")
    classes = ", ".join(f"{key} {row['map50']:.3f} ({row['objects']})" for key, row in scores["per_class"].items())
    print(f"{name}, {last.step} steps: mAP50 {scores['map50']:.3f}; AP50 (objects): {classes}", flush=True)
