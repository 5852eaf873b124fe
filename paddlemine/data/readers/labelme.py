"""Labelme and X-AnyLabeling: one JSON file a picture."""

import base64
import re
from functools import partial
from pathlib import Path
from typing import Any

from paddlemine.common.errors import InputError
from paddlemine.common.text import read_text
from paddlemine.data.finder import NO_PICTURE, Finder
from paddlemine.data.findings import Findings
from paddlemine.data.readers.files import MAX_ANNOTATION_BYTES, RESAVE, glimpse, parse_json
from paddlemine.data.source import REDRAW, Drawing, Item, Kind, Shape, labels_of, limit_shapes, to_points, to_size
from paddlemine.runtime.spec import TaskName

MODEL_FLAG = "model-labelled"
NO_AREA = "Shapes left out, as a point or a two-point polygon has no area"
MAX_FILE_POINTS = 500_000
KEPT = 2000  # files whose shapes stay in memory; the rest are parsed again
KEYS = re.compile(rb'"(shapes|shape_type|imagepath|imagedata)"')
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("polygon", "rotation", "oriented_rectangle", "quadrilateral"), "polygon"),
    **dict.fromkeys(("line", "linestrip"), "line"),
    "rectangle": "rectangle",
    "circle": "circle",
    "mask": "bitmap",
}


def _load(path: Path, encoding: str | None) -> dict[str, Any]:
    text = read_text(path, MAX_ANNOTATION_BYTES, encoding)
    if text.count("[") > MAX_FILE_POINTS:  # counted first, since parsing millions takes gigabytes
        raise InputError(path, f"it has more than {MAX_FILE_POINTS:,} points.", "Simplify its shapes.")
    content = parse_json(text, path)
    content = {"shapes": []} if content in (None, {}) else content
    if not isinstance(content, dict) or not isinstance(content.get("shapes", 0) or [], list) or "shapes" not in content:
        raise InputError(path, "it has no list of `shapes`.", RESAVE)
    return content


def _decode(text: Any, path: Path) -> bytes:
    try:
        return base64.b64decode(text)
    except (TypeError, ValueError):
        raise InputError(path, "a picture or mask inside it is damaged.", RESAVE) from None


def _shapes(content: dict[str, Any], path: Path, findings: Findings) -> list[Shape]:
    entries, shapes = content["shapes"] or [], []
    limit_shapes(len(entries), path)
    for entry in entries:
        if not isinstance(entry, dict) or not isinstance(entry.get("label"), str | int):
            raise InputError(path, "a shape has no label.", REDRAW)
        label, points = str(entry["label"]), to_points(entry.get("points"), path)
        name = str(entry.get("shape_type") or "polygon").strip().lower()
        kind = KINDS.get(name)
        if kind is None and name not in ("point", "points"):
            raise InputError(path, f"`{label}` has the shape type `{name}`, which is not read.", REDRAW)
        if kind is None or len(points) < (3 if kind == "polygon" else 2):
            findings.note(NO_AREA, path, label)
        elif kind == "bitmap":
            shapes.append(Shape(label, kind, points, _decode(entry.get("mask"), path)))
        else:
            shapes.append(Shape(label, kind, points))
    return shapes


def _size(content: dict[str, Any]) -> tuple[int, int] | None:
    return to_size(content.get("imageHeight"), content.get("imageWidth"))


def _read(path: Path, encoding: str | None, embedded: bool) -> Drawing:
    content = _load(path, encoding)
    picture = _decode(content["imageData"], path) if embedded else None
    return Drawing(_shapes(content, path, Findings(path)), _size(content), picture=picture)


def _item(path: Path, finder: Finder, task: TaskName, keep: bool, findings: Findings) -> Item | None:
    tree = finder.tree
    content = _load(path, tree.encoding)
    written = str(content.get("imagePath") or "")
    # The embedded picture is what the labeller saw: surer than any file that does not share the annotation's name.
    embedded = bool(content.get("imageData"))
    image = (finder.beside(path, path.stem, written) or path) if embedded else finder.annotated_by(path, written)
    if embedded and image == path and (named := finder.at(path, written)) and named.stem == path.stem:
        image = named
    if image is None:
        findings.note(NO_PICTURE, path, written)
        return None
    flags = content["flags"] if isinstance(content.get("flags"), dict) else {}
    ticked = tuple(name for name, value in flags.items() if value is True and name != MODEL_FLAG)
    if flags.get(MODEL_FLAG):
        findings.note(f"Still flagged `{MODEL_FLAG}`: scores on these flatter until someone corrects them", path)
    if task == "cls" and len(ticked) != 1:
        findings.note("Left out, as not exactly one class flag is ticked", path)
        return None
    shapes = [] if task == "cls" else _shapes(content, path, findings)
    keep = keep and image != path
    drawing = partial(Drawing, shapes, _size(content)) if keep else partial(_read, path, tree.encoding, image == path)
    return Item(image, path, tree.split_of(image, path), ticked if task == "cls" else labels_of(shapes), drawing)


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    items: list[Item] = []
    for path in finder.tree.files(".json"):
        with findings.collecting():
            known = KEYS.search(glimpse(path)) or finder.beside(path, path.stem)
            if known and (item := _item(path, finder, task, len(items) < KEPT, findings)):
                items.append(item)
    return items
