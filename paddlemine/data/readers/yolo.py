"""YOLO text: one file a picture, and one line a box or polygon, in fractions of the picture's sides."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.data.finder import NO_PICTURE, Finder
from paddlemine.data.findings import Findings
from paddlemine.data.readers.class_list import LIST_NAMES, settings_files
from paddlemine.data.readers.coco import check_outlines
from paddlemine.data.readers.files import MAX_PLAIN_BYTES, glimpse, read_lines, read_settings
from paddlemine.data.source import MAX_POINTS, Drawing, Item, Shape, labels_of, limit_shapes, to_points
from paddlemine.data.tree import SPLIT_WORDS, Tree
from paddlemine.runtime.spec import TaskName

REMEDY = "A line is `class x y width height` or `class x1 y1 x2 y2 ...`, with fractions from 0 to 1. Export it again."
LINE = re.compile(rb"\W*[0-9.]+([ \t]+[-+0-9.e]+){4}")


def _shape(number: int, line: str, path: Path, keypoints: bool) -> Shape:
    label, *cells = line.split(maxsplit=2 * MAX_POINTS + 2)
    # A box may be followed by a detector's score, or by key points.
    cells = cells[:4] if keypoints or len(cells) == 5 else cells
    if not re.fullmatch(r"[0-9]{1,9}(\.0*)?", label) or len(cells) < 4 or (len(cells) % 2 and len(cells) < MAX_POINTS):
        raise InputError(path, f"line {number} is not a YOLO label: `{line[:60]}`.", REMEDY)
    points = to_points(cells, path)
    if np.abs(points - 0.5).max() > 1:
        raise InputError(path, f"line {number} is not in fractions: `{line[:60]}`.", REMEDY)
    if len(points) > 2:
        return Shape(int(float(label)), "region", points)
    return Shape(int(float(label)), "rectangle", points[0] + points[1] * [[-0.5], [0.5]])


def _read(path: Path, encoding: str | None, keypoints: bool) -> Drawing:
    lines = read_lines(path, MAX_PLAIN_BYTES, encoding)
    limit_shapes(len(lines), path)
    return Drawing([_shape(number, line, path, keypoints) for number, line in lines], fractions=True)


def _split_folders(tree: Tree, settings: dict[str, object]) -> dict[Path, str]:
    """The folder of each split. The paths are often another machine's, so the longest ending that exists counts."""
    endings = {folder.as_posix().casefold(): folder for folder in tree.folders[1:]}
    found: dict[Path, str] = {}
    for key in (key for key in SPLIT_WORDS if key in settings):
        value = settings[key]
        for written in value if isinstance(value, list) else [value]:
            parts = re.findall(r"[^/\\]+", written.casefold()) if isinstance(written, str) else []
            for start in range(len(parts)):
                ending = "/" + "/".join(parts[start:])
                if len(matches := [folder for name, folder in endings.items() if name.endswith(ending)]) == 1:
                    found.setdefault(matches[0], SPLIT_WORDS[key])
                    break
    return found


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    tree, items = finder.tree, []
    settings: dict[str, object] = {}
    for path in settings_files(tree):
        with findings.collecting():
            settings = read_settings(path, tree.encoding) | settings
    kinds: set[str] = set()
    met: set[Path] = set()
    for path in (path for path in tree.files(".txt") if path.name.lower() not in LIST_NAMES):
        with findings.collecting():
            if (image := finder.annotated_by(path)) is None:
                if LINE.match(glimpse(path)):
                    findings.note(NO_PICTURE, path)
                continue
            met.add(image)
            drawing = partial(_read, path, tree.encoding, "kpt_shape" in settings)
            shapes = drawing().shapes
            kinds.update(shape.kind for shape in shapes)
            items.append(Item(image, path, tree.split_of(image, path), labels_of(shapes), drawing))
    if task == "seg":
        check_outlines(kinds, tree.root, findings)
    # A folder without any label file is more likely unlabelled than empty of objects.
    labelled = {tree.parts(image) for image in met}
    for image in (image for image in tree.pictures if image not in met and tree.parts(image) in labelled):
        findings.note("Kept as pictures of nothing, which is what no label file means in YOLO", image)
        items.append(Item(image, image, tree.split_of(image)))
    folders = _split_folders(tree, settings)
    for item in items if folders else ():
        item.split = item.split or next((folders[folder] for folder in item.image.parents if folder in folders), None)
    return items
