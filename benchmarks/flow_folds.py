"""Five-fold accuracy of a flow config on the ore stand-in, whose classes derive from the share of bare belt.

    python benchmarks/flow_folds.py ORE --out DIR [--config flow/edge] [--epochs N] [--folds 0 1]

The folds are consecutive blocks by file number. The held-out block picks nothing: the checkpoint is picked on a sixth
of the other four.
"""

import argparse
import json
import re
import shutil
import time
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO

from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.train import train

CLASSES, FOLDS = ("little", "moderate", "much"), 5
BARE_BELT, LITTLE_FROM, MUCH_UP_TO = "banda", 0.8, 0.1


def labelled_frames(ore: Path) -> list[tuple[Path, str]]:
    """Each picture with its class, by file number."""
    frames = []
    for file in sorted(ore.glob("labels/*.json")):
        coco = COCO(file)
        for image in coco.imgs.values():
            shapes = coco.loadAnns(coco.getAnnIds(image["id"], coco.getCatIds([BARE_BELT])))
            bare = np.mean(np.any([coco.annToMask(shape) for shape in shapes], 0))
            name = "little" if bare >= LITTLE_FROM else "much" if bare <= MUCH_UP_TO else "moderate"
            frames.append((file.parent / image["file_name"], name))
    return sorted(frames, key=lambda frame: (int(re.sub(r"\D", "", frame[0].stem)), frame[0].name))


def write_fold(frames: list[tuple[Path, str]], fold: int, folder: Path) -> None:
    for row, (path, name) in enumerate(frames):
        split = "test" if row * FOLDS // len(frames) == fold else "val" if row // 4 % 6 == 3 else "train"
        (folder / split / name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / split / name / path.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ore", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--config", default="flow/edge")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--pretrained")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--folds", type=int, nargs="+", choices=range(FOLDS), default=range(FOLDS))
    arguments = parser.parse_args()
    options = {name: getattr(arguments, name) for name in ("epochs", "pretrained", "seed")}
    frames, confusions = labelled_frames(arguments.ore), []
    for fold in arguments.folds:
        data, run = arguments.out / f"data{fold}", arguments.out / f"run{fold}"
        write_fold(frames, fold, data)
        counts = evaluate(train(arguments.config, data, run, **options), data, "test")["confusion"]
        confusions.append(np.array([[counts[true][predicted] for predicted in CLASSES] for true in CLASSES]))
    total = np.sum(confusions, 0)
    report = {
        "accuracy": total.trace() / total.sum(),
        "majority": total.sum(1).max() / total.sum(),
        "folds": [each.trace() / each.sum() for each in confusions],
        "confusion": dict(zip(CLASSES, total.tolist(), strict=True)),
        "cpu_minutes": time.process_time() / 60,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
