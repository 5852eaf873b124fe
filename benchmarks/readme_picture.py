"""Draws the README's picture: validation frames with their labels, and with what a segmenter finds in them.

python benchmarks/readme_picture.py BUNDLE DATA docs/images/ore.jpg

BUNDLE and DATA are those of `coalrock` that versus.py leaves. No frame is picked by eye: of those in which two classes
each fill a tenth, they are evenly spaced from the best result to the worst.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import paddlemine
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.drawing import caption, count_labels, draw_labels

COLUMNS, SIDE, GAP, LEAST_SHARE = 6, 150, 4, 0.1
ENGLISH = {"banda": "belt", "glomero": "agglomerate", "roca": "rock"}


def main(bundle: Path, data: Path, out: Path) -> None:
    model, found = paddlemine.load(bundle), []
    for frame, truth in Dataset(data).labelled_frames("val", model.classes):
        if (count_labels(truth)[1 : len(model.classes)] > LEAST_SHARE * truth.size).sum() > 1:
            labels = model(frame).labels
            found.append(((labels == truth).mean(), frame, truth, labels))
    found.sort(key=lambda each: -each[0])
    names, columns = [ENGLISH.get(name, name) for name in model.classes], []
    for index in np.linspace(0, len(found) - 1, min(COLUMNS, len(found))).round().astype(int):
        right, frame, *masks = found[index]
        print(f"{index + 1} of {len(found)}: {right:.0%} of the pixels are right")
        frame = cv2.resize(frame, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        masks = [cv2.resize(mask, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST) for mask in masks]
        tiles = [draw_labels(frame, mask, names) for mask in masks]
        for tile, title in zip(tiles, ("labels", f"model: {right:.0%} right"), strict=True):
            caption(tile, title, (0, SIDE), (255, 255, 255))
        columns.append(np.vstack([np.pad(tile, ((0, GAP), (0, GAP), (0, 0)), constant_values=255) for tile in tiles]))
    cv2.imwrite(str(out), np.hstack(columns)[:-GAP, :-GAP], [cv2.IMWRITE_JPEG_QUALITY, 80])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
