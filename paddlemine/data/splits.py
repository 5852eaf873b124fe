"""Splits of 8:1:1 in which neighbouring frames stay together, and a frame's side follows from its own name.

A frame's number places it on a cycle, of which one stretch is `val` and one is `test`. Cycles lengthen as numbers
grow, so that blocks hold many frames whether a user kept every frame or one in a thousand.
"""

import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

from paddlemine.data.findings import Findings
from paddlemine.data.source import Item
from paddlemine.data.tree import Tree

STRETCHES = {"val": 0.2, "test": 0.7}  # where on the cycle each tenth starts
FIRST_CYCLE, GROWTH = 48, 2
STEADY_FROM, STEADY_CYCLE = 300, 200  # frames numbered one by one need no longer cycles than this
CLOCK_CYCLE_S = 1800
COPY = re.compile(r"(_[a-z]{3,4})?\.rf\.[0-9a-f]+$|[-_ ]*(copy|副本|aug[a-z]*|flip[a-z]*)[-_ (]*[0-9]{0,2}\)?$")
CLOCK = re.compile(r"20\d\d\D?[01]\d\D?[0-3]\d\D?([0-2]\d)\D?([0-5]\d)\D?([0-5]\d)|(?<!\d)(1\d{9})(\d{3})?(?!\d)")
DIGEST = re.compile(r"(?=[0-9-]*[a-f])[0-9a-f-]{20,}")
NUMBER = re.compile(r"(?<!cam)(?<!camera)(?<!ch)(?<![0-9])[0-9]{1,18}")


def _parse(stem: str) -> tuple[str, int | None, float]:
    """A name's camera, its frame number if it has one, and else its place on the cycles."""
    stem = COPY.sub("", stem.casefold())  # augmented copies follow their original
    if (clock := CLOCK.search(stem)) and not DIGEST.fullmatch(stem):
        seconds = int(clock[4]) if clock[4] else int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3])
        return stem[: clock.start()], None, seconds / CLOCK_CYCLE_S
    if (numbers := list(NUMBER.finditer(stem))) and not DIGEST.search(stem):
        return stem[: numbers[-1].start()], int(numbers[-1][0]), 0
    return "", None, zlib.crc32(stem.encode("utf-8", "replace")) / 2**32


def _cycles(number: int, one_by_one: bool) -> float:
    steady = max(0, number - STEADY_FROM) if one_by_one else 0
    return math.log(1 + (number - steady) * (GROWTH - 1) / FIRST_CYCLE, GROWTH) + steady / STEADY_CYCLE


def _positions(paths: Iterable[Path]) -> dict[Path, tuple[str, float]]:
    parsed = {path: _parse(path.stem) for path in paths}
    numbers = defaultdict(set)
    for camera, number, _ in parsed.values():
        if number is not None:
            numbers[camera].add(number)
    dense = {name: median([b - a for a, b in pairwise(sorted(seen))] or [1]) <= 3 for name, seen in numbers.items()}
    return {
        path: (camera, place if number is None else _cycles(number, dense[camera]))
        for path, (camera, number, place) in parsed.items()
    }


def _mend(items: list[Item], fixed: set[Path], positions: Mapping[Path, tuple[str, float]]) -> bool:
    """Move the fewest frames that give a small or short set both `train` and `val`. Returns whether any moved."""

    def members(split: str) -> list[Item]:
        """Those that may move, nearest to a `val` stretch first and camera by camera, so that runs stay whole."""

        def order(item: Item) -> tuple[str, float, str]:
            camera, place = positions[item.image]
            return camera, abs((place - STRETCHES["val"] + 0.45) % 1 - 0.5), str(item.image)

        return sorted((item for item in items if item.split == split and item.image not in fixed), key=order)

    def count(split: str) -> int:
        return sum(item.split == split for item in items)

    tenth, moves = max(1, round(len(items) / 10)), []
    if count("train") < 0.6 * len(items):
        moves = members("test")[tenth if len(items) > 5 else 0 :] + members("val")[tenth if len(items) > 1 else 0 :]
        for item in moves:
            item.split = "train"
    if len(items) > 1 and count("val") < max(1, len(items) // 25):
        for item in members("train")[: tenth - count("val")]:
            item.split = "val"
            moves.append(item)
    return bool(moves)


def assign_splits(
    items: Sequence[Item], tree: Tree, earlier: Mapping[str, str], by_class: bool, findings: Findings
) -> list[Item]:
    """Give a split to each item without one, and return those. `earlier` is what the last import gave, by file."""
    given = {item.split for item in items} - {None}
    carve = "train" in given and "val" not in given
    loose = [item for item in items if item.split is None or (carve and item.split == "train")]
    if not loose:
        return []
    # Unlabelled pictures count too: labelling them later must not change how the others are numbered.
    positions = _positions({*tree.images, *(item.image for item in loose)})
    fixed, groups = set(), defaultdict(list)
    for item in loose:
        phase = positions[item.image][1] % 1
        split = next((name for name, start in STRETCHES.items() if start <= phase < start + 0.1), "train")
        split = "train" if item.split and split == "test" else split
        item.split = earlier.get(findings.name(item.image), split)
        if findings.name(item.image) in earlier:
            fixed.add(item.image)
        groups[item.labels if by_class else ()].append(item)
    mended = "val" not in given and any([_mend(group, fixed, positions) for group in groups.values()])
    if not any(item.split == "val" for item in items):  # each class has one picture
        mended |= _mend(loose, fixed, positions)
    what = "No val split was given, so blocks of the train split form it" if carve else "Split by blocks of frames"
    findings.note(what, f"{len(loose)} pictures")
    if mended:
        what = "Too few blocks for 8:1:1, so some were cut. To add frames and keep the splits, import to the same --out"
        findings.note(what, "with --force")
    return loose
