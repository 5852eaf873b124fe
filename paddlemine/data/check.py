"""Every fault of a labelled folder in one run, with class statistics, copies across splits and a preview sheet."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from paddlemine.common.errors import InputError
from paddlemine.data.convert import convert
from paddlemine.data.dataset import SPLITS, Dataset, is_imported
from paddlemine.data.findings import Findings
from paddlemine.data.pictures import GLANCE, look_alike
from paddlemine.data.preview import write_preview
from paddlemine.data.readers import read_source
from paddlemine.data.source import Item
from paddlemine.data.survey import Options, Survey, each, folder_of
from paddlemine.data.tree import Tree
from paddlemine.runtime.drawing import count_labels
from paddlemine.runtime.spec import TaskName


class Measured(NamedTuple):
    digest: bytes
    glance: np.ndarray
    amounts: dict[int, float]  # by class: pixels, boxes or 1
    sides: list[tuple[int, int]]  # of each object: its class, and the side in pixels of a square of its area


def guess_task(root: Path, options: Options) -> TaskName:
    """Outlines mean `seg`, rectangles alone `det`, and the rest `cls`."""
    if is_imported(root):
        return Dataset(root).task
    findings = Findings(root)
    tree = Tree(root, options.encoding, findings)
    with suppress(InputError):
        items = read_source(tree, "seg", options.form, Findings(root))[1]
        shapes = (shape for item in items[:200] if item.read for shape in item.read().shapes)
        if any(item.mask for item in items) or any(shape.kind != "rectangle" for shape in shapes):
            return "seg"
    with suppress(InputError):
        if any(item.labels for item in read_source(tree, "det", options.form, findings)[1]) or findings.failed:
            return "det"
    with suppress(InputError):
        read_source(tree, "cls", options.form, findings)
        return "cls"
    cause = f"it holds {len(tree.images)} pictures, and no labels in a form that we read."
    raise InputError(root, cause, "Label the pictures first, and give the folder that holds both pictures and labels.")


def _measure(item: Item, survey: Survey) -> Measured:
    picture, truth = convert(item, survey)
    sides: list[tuple[int, int]] = []
    if survey.task == "seg":
        pixels = count_labels(truth)[: len(survey.classes)]
        amounts = {index: float(pixels[index]) for index in np.flatnonzero(pixels).tolist()}
        for index in amounts:
            areas = cv2.connectedComponentsWithStats((truth == index).view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
            sides += [(index, round(area**0.5)) for area in areas.tolist()]
    elif survey.task == "det":
        amounts = dict(Counter(truth.class_ids.tolist()))
        lengths = np.sqrt((truth.xyxy[:, 2:] - truth.xyxy[:, :2]).prod(1)).round().astype(int)
        sides = list(zip(truth.class_ids.tolist(), lengths.tolist(), strict=True))
    else:
        amounts = {} if truth is None else {truth: 1}
    return Measured(hashlib.sha1(picture.content, usedforsecurity=False).digest(), picture.glance(), amounts, sides)


def _copies(items: list[Item], digests: list[bytes], glances: np.ndarray) -> Iterator[tuple[Item, Item, bool]]:
    """Pictures that repeat one of another split, each with that one and whether the copy is exact."""
    splits = np.array([item.split for item in items])
    # Near-copies have near block means, so a tree over those finds the few pairs worth comparing.
    coarse = glances.reshape(-1, 2, GLANCE // 2, 4, GLANCE // 4).mean((2, 4), np.float32).reshape(len(items), -1)
    for earlier, later in combinations(SPLITS, 2):
        rows, asked = np.flatnonzero(splits == earlier), np.flatnonzero(splits == later)
        if not len(rows) or not len(asked):
            continue
        exact = {digests[row]: row for row in rows}
        nearest = KDTree(coarse[rows]).query(coarse[asked], 16, distance_upper_bound=24)[1]
        for row, found in zip(asked, nearest, strict=True):
            near = rows[found[found < len(rows)]]
            if digests[row] in exact:
                yield items[row], items[exact[digests[row]]], True
            elif len(alike := near[look_alike(glances[near], glances[row])]):
                yield items[row], items[alike[0]], False


def _sizes(sides: Counter[int]) -> dict[str, int] | None:
    if not sides:
        return None
    values = sorted(sides)
    middle = np.searchsorted(np.cumsum([sides[value] for value in values]), sides.total() / 2)
    return {"count": sides.total(), "smallest": values[0], "median": values[middle], "largest": values[-1]}


def check(source: Path, task: TaskName | None, options: Options, preview: Path | None = None) -> dict[str, Any]:
    """The report that `data check --json` prints. `preview` is where to write the sheet."""
    root = folder_of(source)
    survey = Survey(root, task or guess_task(root, options), options)
    findings = survey.findings
    items: list[Item] = []
    digests: list[bytes] = []
    glances = np.empty((len(survey.items), GLANCE * GLANCE), np.uint8)
    amounts: Counter[int] = Counter()
    pictures: dict[int, Counter[str | None]] = defaultdict(Counter)
    sides: dict[int, Counter[int]] = defaultdict(Counter)
    for item, measured in each(lambda item: _measure(item, survey), survey.items, "Checking", findings):
        glances[len(items)] = measured.glance
        items.append(item)
        digests.append(measured.digest)
        amounts.update(measured.amounts)
        for index in measured.amounts:
            pictures[index][item.split] += 1
        for index, side in measured.sides:
            sides[index][side] += 1
    for item, original, exact in _copies(items, digests, glances[: len(items)]) if items else ():
        what = f"{'Duplicates' if exact else 'Near-duplicates'} across splits, which flatter the scores (remove one)"
        findings.note(what, item.image, f"{item.split}, as {findings.name(original.image)} in {original.split}")
    if preview and items:
        write_preview(preview, items, survey)
    splits = Counter(item.split for item in survey.items)
    names = [name for name in SPLITS if name in splits]
    return {
        "task": survey.task,
        "form": survey.form,
        "splits": {name: splits[name] for name in names},
        "classes": {
            name: {
                "share": amounts[index] / (amounts.total() or 1),
                "pictures": {split: pictures[index][split] for split in names},
                "objects": _sizes(sides[index]),
            }
            for index, name in enumerate(survey.classes)
        },
        "faults": findings.faults(),
        "notes": findings.notes(),
        "preview": str(preview) if preview and items else None,
    }
