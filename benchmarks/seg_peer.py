"""Train YOLO26n-sem from scratch on an imported dataset, and score it with our scorer at the frames' own size.

    python benchmarks/seg_peer.py DATA OUT --python PEER_PYTHON --size 256 --epochs 20

Ultralytics is AGPL, so it lives in an environment of its own, whose interpreter is PEER_PYTHON:

    pip install torch==2.14.1 torchvision==0.29.1 ultralytics==8.4.190

As with our runs, the validation split picks the checkpoint. `nbs=8` suits small sets better than its default of 64.
"""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from paddlemine.common.images import read_labels
from paddlemine.common.text import write_yaml
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.seg.metrics import confusion_scores

PEER = """
import pathlib, shutil, sys
import cv2, matplotlib, ultralytics
font = pathlib.Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
shutil.copy(font, ultralytics.utils.USER_CONFIG_DIR / "Arial.ttf")  # or it downloads one
size, epochs, here = int(sys.argv[1]), int(sys.argv[2]), pathlib.Path.cwd()
ultralytics.YOLO("yolo26n-sem.yaml").train(
    data=str(here / "data.yaml"), imgsz=size, epochs=epochs, pretrained=False, batch=8, nbs=8, seed=0, cache="ram",
    amp=False, device="cpu", plots=False, project=str(here), name="run")
model = ultralytics.YOLO(here / "run/weights/best.pt")
for path in here.glob("images/val/*"):
    mask = model.predict(str(path), imgsz=size, verbose=False)[0].semantic_mask.data
    cv2.imwrite(f"predicted/{path.stem}.png", mask.cpu().numpy().squeeze().astype("uint8"))
"""
OFFLINE = {
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "CI": "true",
    "NNCF_CI": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}

parser = argparse.ArgumentParser()
for name in ("data", "out"):
    parser.add_argument(name, type=Path)
for name in ("--python", "--size", "--epochs"):
    parser.add_argument(name, required=True)
args = parser.parse_args()
data, out = Dataset(args.data), args.out.resolve()

for folder in ("images/train", "images/val", "masks/train", "masks/val", "predicted", "config"):
    (out / folder).mkdir(parents=True)
for split in ("train", "val"):
    for index, sample in enumerate(data.samples(split)):
        shutil.copy(sample.image, out / f"images/{split}/{index}{sample.image.suffix}")
        shutil.copy(sample.label, out / f"masks/{split}/{index}.png")
layout = {"path": str(out), "train": "images/train", "val": "images/val", "masks_dir": "masks"}
write_yaml(out / "data.yaml", {**layout, "names": dict(enumerate(data.classes))})
environment = {**os.environ, **OFFLINE, "YOLO_CONFIG_DIR": str(out / "config")}
subprocess.run([args.python, "-c", PEER, args.size, args.epochs], cwd=out, env=environment, check=True)

confusion = np.zeros((256, len(data.classes)), np.int64)
for index, sample in enumerate(data.samples("val")):
    np.add.at(confusion, (read_labels(sample.label), read_labels(out / f"predicted/{index}.png")), 1)
print(json.dumps(confusion_scores(confusion[: len(data.classes)], data.classes), indent=2))
