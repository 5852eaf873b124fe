"""The toolkits' list files: a picture and its mask or class on each line. Lists of names alone give splits."""

import re
from collections.abc import Iterator
from pathlib import Path

from paddlemine.data.dataset import SPLITS
from paddlemine.data.finder import NO_PICTURE, Finder
from paddlemine.data.findings import Findings
from paddlemine.data.readers.class_list import NAMES_A_PICTURE
from paddlemine.data.readers.files import MAX_SET_BYTES, read_lines
from paddlemine.data.source import Item
from paddlemine.data.tree import SPLIT_WORDS, Tree, words
from paddlemine.runtime.spec import TaskName

# Names hold spaces, so a line is cut after the picture's suffix.
ROW = re.compile(rf"""["']?(.+?{NAMES_A_PICTURE.pattern})["']?(?:[\s,;|]+["']?(.+?)["']?)?""", re.IGNORECASE)
MAX_LINE = 4096


def _lists(tree: Tree) -> Iterator[tuple[Path, str]]:
    for path in tree.files(".txt"):
        name = [word for word in words(path.stem.lower().replace("list", "_")) if word != "set"]
        if len(name) == 1 and name[0] in SPLIT_WORDS:
            yield path, SPLIT_WORDS[name[0]]


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    tree, items = finder.tree, []
    files = Finder(tree, tree.images)
    for path, split in _lists(tree):
        lines = []
        with findings.collecting():
            lines = read_lines(path, MAX_SET_BYTES, tree.encoding)
        rows = [(number, line, ROW.fullmatch(line[:MAX_LINE])) for number, line in lines]
        if not any(row and row[3] and (task == "cls") != bool(NAMES_A_PICTURE.search(row[3])) for _, _, row in rows):
            continue
        for number, line, row in rows:
            label = (row and row[3]) or ""
            valid = NAMES_A_PICTURE.search(label) if task == "seg" else re.fullmatch(r"[0-9]{1,9}|[^\W\d].*", label)
            if not row or not valid:
                second = "mask" if task == "seg" else "class id"
                remedy = f"Write each line as a picture's path, a space, and its {second}."
                findings.fault(path, f"line {number} reads `{line[:80]}`.", remedy)
                continue
            with findings.collecting():
                image = files.at(path, row[1]) or (finder if task == "seg" else files).named(path, row[1])
                mask = (files.at(path, label) or files.named(path, label)) if task == "seg" else None
                if image is None:
                    findings.note(NO_PICTURE, path, row[1])
                elif task == "cls":
                    items.append(Item(image, path, split, (int(label) if label.isdecimal() else label,)))
                elif mask is None or mask == image:
                    findings.note("Left out, as the mask is missing", path, label)
                else:
                    items.append(Item(image, mask, split, mask=mask))
    return items


def apply_split_lists(items: list[Item], finder: Finder, task: TaskName, findings: Findings) -> None:
    """Give items the splits of VOC's `ImageSets`, or of YOLO's or PaddleDetection's lists of pictures."""
    waiting = {item.image: item for item in items if item.split is None}
    other_task = "main" if task == "seg" else "segmentation"

    def order(entry: tuple[Path, str]) -> tuple[bool, bool, int]:
        path, split = entry
        return path.parent.name.lower() == other_task, "trainval" in path.stem.lower(), SPLITS.index(split)

    for path, split in sorted(_lists(finder.tree), key=order) if waiting else ():
        with findings.collecting():
            for _, line in read_lines(path, MAX_SET_BYTES, finder.tree.encoding):
                row = ROW.fullmatch(line[:MAX_LINE])
                image = finder.named(path, row[1] if row else line[:MAX_LINE])
                if image in waiting:
                    waiting.pop(image).split = split
