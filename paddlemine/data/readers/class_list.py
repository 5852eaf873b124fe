"""A set's own list of classes: `data.yaml`, `classes.txt`, `labels.txt` and their kin."""

import re
from pathlib import Path
from typing import Any

from paddlemine.common.errors import InputError
from paddlemine.common.images import IMAGE_SUFFIXES
from paddlemine.common.text import MAX_YAML_BYTES
from paddlemine.data.findings import Findings
from paddlemine.data.names import IGNORED, class_key
from paddlemine.data.readers.files import glimpse, read_lines, read_settings
from paddlemine.data.tree import Tree

LIST_NAMES = ["classes.txt", "labels.txt", "label_list.txt", "class_names.txt", "label.txt", "_classes.csv"]
LIST_NAMES += ["_darknet.labels", "obj.names", "classes.names"]
NAMES_A_PICTURE = re.compile(rf"({'|'.join(map(re.escape, sorted(IMAGE_SUFFIXES)))})\b", re.IGNORECASE)


def settings_files(tree: Tree) -> list[Path]:
    """YAML files that name classes: YOLO's `data.yaml` under any name, and our own `dataset.yml`."""
    return [
        path
        for path in tree.files(".yaml", ".yml")
        if path.stem.lower() in ("data", "dataset") or re.search(rb"(?m)^\W*names\W*:", glimpse(path))
    ]


def _from_settings(path: Path, encoding: str | None) -> dict[int, str]:
    settings = read_settings(path, encoding)
    names: Any = settings.get("names", settings.get("classes")) or {}
    names = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(names, dict) or not all(
        re.fullmatch(r"[0-9]{1,9}", str(key).strip()) and isinstance(name, str) for key, name in names.items()
    ):
        raise InputError(path, "`names` is not a list of class names.", "Write it as `names: [first, second]`.")
    count = settings.get("nc")
    if names and isinstance(count, str) and count.isdecimal() and count.lstrip("0") != str(len(names)):
        raise InputError(path, f"`nc` is {count}, but `names` has {len(names)}.", "Correct the one that is wrong.")
    return {int(key): name for key, name in names.items()}


def _from_lines(path: Path, encoding: str | None) -> dict[int, str]:
    lines = [line for _, line in read_lines(path, MAX_YAML_BYTES, encoding)]
    if path.suffix.lower() == ".csv":
        lines = lines[1:]
    if lines and class_key(lines[0]) == IGNORED:  # Labelme numbers it -1
        lines = lines[1:]
    pairs = [re.fullmatch(r"([0-9]{1,9})[\s:,]+(.+)", line) for line in lines]
    numbered = {int(pair[1]): pair[2] for pair in pairs if pair}
    if numbered and len(numbered) == len(lines) and min(numbered) <= 1:
        return numbered
    return dict(enumerate(re.split(r"[,，]", lines[0]) if len(lines) == 1 else lines))


def _keys(names: dict[int, str]) -> set[tuple[int, str]]:
    return {(number, class_key(name)) for number, name in names.items()}


def read_class_list(tree: Tree, findings: Findings, numbered: bool) -> dict[int, str] | None:
    """The list by id. Where the labels are `numbered`, lists that contradict each other are a fault."""
    plain = [path for path in tree.files(".txt", ".csv", ".labels", ".names") if path.name.lower() in LIST_NAMES]
    plain = [path for path in plain if not NAMES_A_PICTURE.search(glimpse(path).decode("latin-1"))]
    plain.sort(key=lambda path: LIST_NAMES.index(path.name.lower()))
    settings = settings_files(tree)
    lists = [(path, _from_settings(path, tree.encoding)) for path in settings]
    lists += [(path, _from_lines(path, tree.encoding)) for path in plain]
    lists = [(path, names) for path, names in lists if names]
    if not lists:
        return None
    first, best = lists[0]
    for path, names in lists[1:]:
        peers = path.name.lower() == first.name.lower() or path in settings
        if peers and _keys(best) < _keys(names):
            best = names  # labelImg's list grows as classes are met
        elif not _keys(names) <= _keys(best):
            if peers and numbered:
                cause = f"it numbers the classes otherwise than {findings.name(first)}."
                raise InputError(path, cause, "Keep the list that the labels follow, or import the parts one by one.")
            findings.note(f"Class lists that differ from {findings.name(first)}, which is used", path)
    return best


def read_colour_list(tree: Tree) -> dict[int, str]:
    """Class names by 0xRRGGBB, from the `labelmap.txt` that CVAT writes: lines of `name:r,g,b::`."""
    files = [path for path in tree.files(".txt") if path.name.lower() == "labelmap.txt"]
    lines = (line for path in files for _, line in read_lines(path, MAX_YAML_BYTES, tree.encoding))
    rows = (re.match(r"(.+?)\s*:\s*([0-9]{1,3})\s*,\s*([0-9]{1,3})\s*,\s*([0-9]{1,3})", line) for line in lines)
    return {int(row[2]) << 16 | int(row[3]) << 8 | int(row[4]): row[1] for row in rows if row}
