"""Labelled frames, and a model that misses just what a test says, for each task."""

from typing import NamedTuple

import cv2
import numpy as np

from paddlemine.common.images import write_image, write_labels
from paddlemine.data.dataset import Boxes
from paddlemine.data.writer import DatasetWriter, Stored
from paddlemine.runtime.backends import Choice
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import ModelSpec, Preprocess

SIZE, SMALL, LARGE = (40, 96), 8, 24
CLASSES = ["矿工", "<b>", "truck"]
SPARE = "background"  # the first class of the segmenter, and the classifier's wrong answer
TASKS = ["seg", "det", "cls"]
BOXES = {"nms_iou": 0.5, "min_score": 0.001, "candidates": 100, "max_boxes": 100} | {
    "layout": {"strides": [8], "anchors": [[[SMALL, SMALL], [LARGE, LARGE]]]}
}


class Thing(NamedTuple):
    class_id: int
    answer: int | None  # the class that the model gives it
    side: int = LARGE
    labelled: bool = True


class Frame(NamedTuple):
    things: list[Thing]  # at most three. A classifier sees the first
    grey: int = 120
    blurred: bool = False


def _box(place, side):
    return np.array([12 + 32 * place, 20] * 2) + np.array([-1, -1, 1, 1]) * side // 2


def _mask(things):
    mask = np.zeros(SIZE, np.uint8)
    for place, class_id, side in things:
        x1, y1, x2, y2 = _box(place, side)
        mask[y1:y2, x1:x2] = class_id + 1
    return mask


def _output(task, things, count):
    if task == "seg":
        return np.eye(count + 1, dtype=np.float32)[_mask(things)].transpose(2, 0, 1)[None] * 5
    if task == "cls":
        return np.eye(count, dtype=np.float32)[[things[0][1] if things and things[0][0] == 0 else count - 1]] * 5
    logits = np.zeros((5 + count, 2, 5, 12), np.float32)
    logits[4:] = -20
    for place, class_id, side in things:
        logits[[4, 5 + class_id], int(side == LARGE), 2, 1 + 4 * place] = 3
    return logits.reshape(1, 5 + count, -1)


def plant(task, frames, folder, classes=CLASSES):
    """Writes the frames as the `test` split of a dataset in `folder`, and gives the model.

    A classifier that misses a thing names the last class.
    """
    names, rng, outputs = [SPARE] * (task == "seg") + classes, np.random.default_rng(0), []
    folder.mkdir()
    with DatasetWriter(folder, task, names) as writer:
        for number, (things, grey, blurred) in enumerate(frames):
            picture = rng.uniform(0.5 * grey, 1.5 * grey, (*SIZE, 3)).clip(0, 255).astype(np.uint8)
            picture = (
                cv2.normalize(cv2.blur(picture, (9, 9)), None, grey / 2, 1.5 * grey, cv2.NORM_MINMAX)
                if blurred
                else picture
            )
            picture[0, 0, :2] = divmod(number, 256)
            write_image(folder / f"images/{number}.png", picture)
            truth = [(place, each.class_id, each.side) for place, each in enumerate(things) if each.labelled]
            if task == "seg":
                write_labels(folder / (label := f"masks/{number}.png"), _mask(truth))
            elif task == "det":
                label = Boxes.from_rows([[*_box(place, side), class_id, 0] for place, class_id, side in truth])
            else:
                label = things[0].class_id
            writer.add("test", Stored(f"images/{number}.png", SIZE, label), f"井下 <i>/{number}.png")
            answers = [(place, each.answer, each.side) for place, each in enumerate(things) if each.answer is not None]
            outputs.append(_output(task, answers, len(classes)))
        writer.finish()
    preprocess = Preprocess(size_hw=SIZE, mean=(0, 0, 0), std=(1, 1, 1))
    spec = ModelSpec(task=task, classes=names, preprocess=preprocess, postprocess=BOXES if task == "det" else {})

    def engine(pixels):
        return [outputs[(256 * int(pixels[0, 0, 0, 0]) + int(pixels[0, 0, 0, 1])) % len(outputs)]]

    return Model(spec, engine, Choice("network", "fp32", "cpu"))


def sound(count=100):
    """Frames of every class, brightness and size, on which the model makes no error."""
    rng = np.random.default_rng(1)
    return [
        Frame(
            [Thing(index, index, int(rng.choice([SMALL, LARGE]))) for index in np.roll([0, 1, 2], number).tolist()],
            grey,
        )
        for number, grey in enumerate(rng.integers(90, 160, count).tolist())
    ]


def missing(frame, where):
    return frame._replace(things=[each._replace(answer=None) if where(each) else each for each in frame.things])
