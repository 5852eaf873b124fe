"""Plans the copies and the pasting, and writes the balanced dataset."""

import json
import math
import shutil
import tempfile
from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paddlemine.common.atomic import staged_folder
from paddlemine.common.console import track, warn
from paddlemine.common.errors import InputError
from paddlemine.common.text import read_yaml, write_yaml
from paddlemine.data.balance.augment import AUGMENTATIONS
from paddlemine.data.balance.extra import Extra
from paddlemine.data.balance.paste import Donor, paste
from paddlemine.data.balance.split import FOLDER, TrainingSplit, count_objects
from paddlemine.data.dataset import MARKER, Boxes, Dataset, Sample
from paddlemine.data.importer import open_dataset
from paddlemine.data.preview import TILES, fit_tile, write_sheet
from paddlemine.runtime.drawing import draw_boxes

SHEET = "balance.jpg"
RARE = 0.5  # a class is topped up to this share of the commonest, about as in the paper
MAX_USES = 20  # of one object; more only teaches the network that object
MAX_PASTES = 6  # into one frame


class Counts(NamedTuple):
    before: int
    after: int
    pasted: int  # of those after


class Report(NamedTuple):
    """On the training split."""

    frames: tuple[int, int]  # before and after
    objects: dict[str, Counts]


def _lacking(counts: np.ndarray) -> np.ndarray:
    return (np.ceil(RARE * counts.max()) - counts).clip(0).astype(int)


def _choose(split: TrainingSplit, share: float, random: np.random.Generator) -> list[Sample]:
    """The frames to copy. One that holds a rare class is the likelier."""
    weights = np.array(
        [1 / split.counts[s.label.class_ids].clip(1).min(initial=split.counts.max()) for s in split.samples]
    )
    rows = random.choice(len(weights), math.ceil(share * len(weights)), replace=False, p=weights / weights.sum())
    return [split.samples[row] for row in rows]


def _plan(donors: list[Donor], counts: np.ndarray, random: np.random.Generator) -> deque[Donor]:
    """What to paste, in random order: each small object once more, then rare ones in turn until there are enough."""
    planned = [donor for donor in donors if donor.small]
    counts = counts + np.bincount([donor.class_id for donor in planned], minlength=len(counts))
    for class_id, lacking in enumerate(_lacking(counts)):
        own = [donors[row] for row in random.permutation(len(donors)) if donors[row].class_id == class_id]
        planned += (own * MAX_USES)[:lacking]
    return deque(planned[row] for row in random.permutation(len(planned)))


def _paste_some(frame: np.ndarray, boxes: Boxes, queue: deque[Donor], count: int, random: np.random.Generator) -> Boxes:
    """An object that finds no room waits for a later frame."""
    goal = len(boxes.xyxy) + min(count, MAX_PASTES)
    for _ in range(min(len(queue), 2 * MAX_PASTES)):
        if len(boxes.xyxy) == goal:
            break
        donor = queue.popleft()
        if (box := paste(frame, boxes.xyxy, donor, random)) is None:
            queue.append(donor)
            continue
        boxes = Boxes(
            np.vstack([boxes.xyxy, box]), np.append(boxes.class_ids, donor.class_id), np.append(boxes.crowd, False)
        )
    return boxes


def _add_copies(
    split: TrainingSplit, chosen: list[Sample], queue: deque[Donor], folder: Path, random: np.random.Generator
) -> np.ndarray:
    """Write each chosen frame once for each augmentation, and the preview sheet. Gives the pastes of each class."""
    left, pasted, previews = len(AUGMENTATIONS) * len(chosen), np.zeros_like(split.counts), []
    for number, sample in enumerate(track(chosen, "Balancing", len(chosen))):
        original, own = sample.read()
        for kind, augment in enumerate(AUGMENTATIONS):
            frame = original.copy()
            boxes = _paste_some(frame, own, queue, math.ceil(len(queue) / left), random)
            frame, xyxy = augment(frame, boxes.xyxy, random)
            split.add(folder, frame, boxes._replace(xyxy=xyxy))
            np.add.at(pasted, boxes.class_ids[len(own.xyxy) :], 1)
            left -= 1
            if number < TILES and kind == number % len(AUGMENTATIONS):
                tile, scale = fit_tile(frame)
                previews.append(draw_boxes(tile, xyxy * scale, boxes.class_ids, split.classes))
    write_sheet(folder / SHEET, previews)
    return pasted


def _write(data: Dataset, extra: Dataset | None, folder: Path, share: float, pasting: bool, seed: int) -> Report:
    split, random = TrainingSplit(data), np.random.default_rng(seed)
    before = split.counts.copy()
    if not before.any():
        raise InputError(data.root, "its training frames hold no boxes.", "Label some objects, and import it again.")
    lender = Extra(extra, data) if extra else None
    shutil.copytree(data.root, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / FOLDER).mkdir()
    chosen, donors = _choose(split, share, random), split.donors()
    copied = len(AUGMENTATIONS) * count_objects([sample.label for sample in chosen], len(before))
    if lender:
        for frame, boxes in lender.frames(_lacking(before + copied)):
            split.add(folder, frame, boxes)
        donors += lender.donors(_lacking(split.counts + copied) > 0, donors, random)
    pasted = _add_copies(split, chosen, _plan(donors if pasting else [], split.counts + copied, random), folder, random)
    (folder / "train.json").write_text(json.dumps(split.coco), encoding="ascii")
    described = read_yaml(folder / MARKER, "utf_8")
    described["splits"]["train"] = len(split.coco["images"])
    write_yaml(folder / MARKER, described)
    if pasting and (rare := np.array(data.classes)[split.counts < RARE / 2 * split.counts.max()].tolist()):
        warn(f"still rare, for want of whole objects or of room: {', '.join(rare)}. Label more, or pass --extra.")
    table = np.column_stack([before, split.counts, pasted]).tolist()
    objects = {name: Counts(*row) for name, row in zip(data.classes, table, strict=True)}
    return Report((len(split.samples), len(split.coco["images"])), objects)


def balance(
    source: Path,
    out: Path,
    extra: Path | None = None,
    *,
    share: float = 0.5,
    pasting: bool = True,
    seed: int = 0,
    force: bool = False,
) -> Report:
    """Write `source` to `out`, adding four augmented copies of a `share` of its training frames, with pasted objects.

    The other splits are copied as they are, and lend nothing.
    """
    inputs = [source, extra] if extra else [source]
    if not 0 < share <= 1:
        raise InputError("--share", f"it is {share}.", "Give a number above 0, and 1 at most.")
    if any(out.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise InputError(out, "it is an input, or lies inside one.", "Give --out a folder beside it.")
    if (source / MARKER).is_file() and (source / FOLDER).exists():
        raise InputError(source, "it is balanced already.", "Balance the dataset that it was made from.")
    with staged_folder(out, MARKER, force, inputs) as folder, tempfile.TemporaryDirectory() as scratch:
        data = open_dataset(source, "det", Path(scratch, "data"))
        lender = open_dataset(extra, "det", Path(scratch, "extra")) if extra else None
        return _write(data, lender, folder, share, pasting, seed)
