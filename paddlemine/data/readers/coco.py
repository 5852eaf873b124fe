"""COCO: one JSON file a split, with boxes, polygons or run-length masks."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.common.text import read_text
from paddlemine.data.finder import NO_PICTURE, Finder
from paddlemine.data.findings import Findings
from paddlemine.data.readers import labelme
from paddlemine.data.readers.files import MAX_SET_BYTES, RESAVE, glimpse, parse_json
from paddlemine.data.source import REDRAW, Drawing, Item, Shape, labels_of, limit_shapes, to_points, to_size
from paddlemine.data.tree import split_in
from paddlemine.runtime.spec import TaskName

KEYS = re.compile(rb'"(images|annotations|categories|category_id|file_name)"')
BOXES_ONLY = "Label the objects with polygons, or use --task det."
BOXES_FILLED = "Boxes among the polygons, filled as they are"


def _compact(path: Path, entry: dict[str, Any]) -> dict[str, Any]:
    """Turns polygons into arrays as they are parsed: as lists they take four times the memory."""
    parts = entry.get("segmentation")
    if isinstance(parts, list) and parts:
        entry["segmentation"] = [to_points(part, path) for part in (parts if isinstance(parts[0], list) else [parts])]
    return entry


def _id(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def _shape(entry: dict[str, Any], label: str, task: TaskName, path: Path, findings: Findings) -> Shape | None:
    outline, crowd = entry.get("segmentation"), _id(entry.get("iscrowd")) in ("1", "True")
    if outline and (task == "seg" or not entry.get("bbox")):
        if isinstance(outline, dict):
            return Shape(label, "runs", np.zeros((0, 2)), (outline["size"], outline["counts"]), crowd)
        parts = [part for part in outline if len(part) > 2]
        if len(parts) < len(outline):
            findings.note(labelme.NO_AREA, path, f"annotation {entry.get('id')}")
        if len(parts) < 2:
            return Shape(label, "region", parts[0], None, crowd) if parts else None
        return Shape(label, "region", np.concatenate(parts), parts, crowd)
    box = to_points(entry["bbox"], path)
    if len(box) != 2:
        raise InputError(path, f"the `bbox` of annotation {entry.get('id')} is not four numbers.", REDRAW)
    return Shape(label, "rectangle", box.cumsum(0), None, crowd)


def _items(path: Path, content: dict[str, Any], finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    names = {_id(entry["id"]): "" if entry["name"] is None else str(entry["name"]) for entry in content["categories"]}
    shapes: dict[str, list[Shape]] = {_id(entry["id"]): [] for entry in content["images"]}
    if len(shapes) < len(content["images"]) or len(names) < len(content["categories"]):
        raise InputError(path, "two images or two categories share an id.", RESAVE)
    entries = content["annotations"]
    while entries:  # popped, so that the file is not held twice
        entry = entries.pop()
        image_id, category = _id(entry["image_id"]), _id(entry["category_id"])
        if category not in names:
            raise InputError(path, f"annotation {entry.get('id')} has the unlisted category {category}.", RESAVE)
        if image_id not in shapes:
            findings.note(NO_PICTURE, path, f"image id {image_id}")
        elif shape := _shape(entry, names[category], task, path, findings):
            shapes[image_id].append(shape)
            limit_shapes(len(shapes[image_id]), path)
    if task == "seg":
        check_outlines({shape.kind for group in shapes.values() for shape in group}, path, findings)

    split = split_in(path)
    items = []
    for entry in content["images"]:
        with findings.collecting():
            group, image = shapes[_id(entry["id"])][::-1], finder.named(path, str(entry["file_name"]))
            if image is None:
                findings.note(NO_PICTURE, path, str(entry["file_name"]))
                continue
            drawing = partial(Drawing, group, to_size(entry.get("height"), entry.get("width")))
            items.append(Item(image, path, split or finder.tree.split_of(path, image), labels_of(group), drawing))
    return items


def check_outlines(kinds: set[str], where: Path, findings: Findings) -> None:
    """A set of boxes would train a segmenter to draw rectangles."""
    if kinds == {"rectangle"}:
        findings.fault(where, "it has boxes only, and segmentation needs outlines.", BOXES_ONLY)
    elif "rectangle" in kinds:
        findings.note(BOXES_FILLED, where)


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    items = []
    for path in finder.tree.files(".json"):
        start = glimpse(path)
        if labelme.KEYS.search(start) or not KEYS.search(start):
            continue
        with findings.collecting():
            content = parse_json(read_text(path, MAX_SET_BYTES, finder.tree.encoding), path, partial(_compact, path))
            if not isinstance(content, dict) or "annotations" not in content:
                findings.note("Left out, as these JSON files hold no `annotations`", path)
                continue
            try:
                items += _items(path, content, finder, task, findings)
            except KeyError as error:
                raise InputError(path, f"an entry lacks the COCO key {error}.", RESAVE) from None
            except (TypeError, AttributeError):
                raise InputError(path, "its lists are not laid out as COCO's.", RESAVE) from None
    return items
