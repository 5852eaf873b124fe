"""Cells of text as numbers: decimal marks, units, and readings below or above an instrument's range."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from paddlemine.common.console import warn
from paddlemine.common.errors import InputError
from paddlemine.heating.grid import Grid
from paddlemine.heating.headers import names_gas, plain, ppm_per
from paddlemine.heating.sheets import WORKBOOK

_NOT_DETECTED = re.compile(
    r"n\.? ?d\.?|bdl|<? ?(?:lod|loq|dl|mdl)|not detected|below detection|未检出|未检测到|未检测出"
)
_EMPTY = re.compile(r"|-+|/|\\|#?n/?a|nan|null|none|未测|未检测?")
_NUMBER = re.compile(
    r"(?P<bound>[<>]=?|[≤≥]|小于|大于)? ?(?P<sign>[+-]?)(?P<digits>[\d.,](?:[\d.,'’ ]*[\d.,])?)"
    r"(?:(?: ?e| ?[x×*] ?10\^(?!-))(?P<power>[+-]?\d{1,3}))? ?(?P<unit>[^\d.,].*)?",
    re.ASCII,
)
_RAISED = re.compile(r"(?<=[0-9０-９])(?=[⁰¹²³⁴-⁹⁺⁻①-⑳])")  # `plain` alone would make 103 of 10³, and 31 of 3①
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand in Beijing and one in Berlin
_SPELLINGS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}([{group}'’ ])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d*)?")
    for mark, group in (".,", ",.")
}


@dataclass
class Numbers:
    """Each cell's least and greatest value: both NaN if it is empty, 0 and 0.5 for `<0.5`, 500 and ∞ for `>500`."""

    low: np.ndarray
    high: np.ndarray
    units: dict[str, list[int]] = field(default_factory=dict)  # the cells that state their own
    marks: set[str] = field(default_factory=set)  # the decimal marks of the cells that leave no doubt
    doubtful: dict[str, list[int]] = field(default_factory=dict)  # cells like 1,234, by mark, read as decimals so far


def _parse_cells(grid: Grid, column: int, cells: list[int], text: str, into: Numbers) -> None:
    """The `cells` all hold `text`."""
    index = cells[0]
    match = _NUMBER.fullmatch(text.removeprefix("'"))
    digits = match["digits"] if match else ""
    marks = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(digits)]
    if not match or not marks or not digits.strip(".,"):
        cause = f"`{grid.columns[column][index][:40]}` is not a number."
        raise InputError(grid.where(column, index), cause, "Write a number, `<0.5` or `ND`, or leave the cell empty.")
    if re.fullmatch(r"[x×*] ?10\^?-(?!0?6$)\d+", match["unit"] or ""):  # only ×10⁻⁶ is surely a unit
        cause = f"the power of ten in `{grid.columns[column][index][:40]}` may belong to the number, or be its unit."
        raise InputError(grid.where(column, index), cause, "Write a plain number in the column's unit.")
    mark = marks[0]
    if _EITHER.fullmatch(digits):
        mark = digits[-4]
        if not match["power"]:
            into.doubtful.setdefault(mark, []).extend(cells)
    elif len(marks) == 1:
        into.marks.add(mark)
    bare = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    value = float(f"{match['sign']}{bare}e{match['power'] or 0}")
    below, above = (match["bound"] or " ")[0] in "<≤小", (match["bound"] or " ")[0] in ">≥大"
    into.low[cells], into.high[cells] = min(value, 0) if below else value, np.inf if above else value
    if match["unit"]:
        into.units.setdefault(match["unit"], []).extend(cells)


def _parse_plain(cells: np.ndarray, mark: str, into: Numbers) -> None:
    """Digits with at most one `mark`, which is nearly every cell, without a loop."""
    left = np.isnan(into.low)  # a mask: NumPy picks texts by index ten times more slowly
    left[left] = np.strings.isdecimal(np.strings.replace(cells[left], mark, "", 1))
    cells = cells[left]
    values = (cells if mark == "." else np.strings.replace(cells, mark, ".")).astype(float)
    into.low[left] = into.high[left] = values
    at = np.strings.find(cells, mark)
    either = (at > 0) & (at <= 3) & (np.strings.str_len(cells) - at == 4) & (values >= 1)
    if either.any():
        into.doubtful[mark] = np.flatnonzero(left)[either].tolist()
    if ((at >= 0) & ~either).any():
        into.marks.add(mark)


def _is_heading(text: str) -> bool:
    """A gas's name, or a bare unit."""
    return not _NUMBER.match(text) and (names_gas(text) or ppm_per(text) is not None)


def _parse_column(grid: Grid, column: int) -> Numbers:
    cells = grid.columns[column]
    numbers = Numbers(np.full(len(cells), np.nan), np.full(len(cells), np.nan))
    for mark in ".,":
        _parse_plain(cells, mark, numbers)
    left, alike, words = np.isnan(numbers.low) & (cells != ""), defaultdict(list), []
    for index, cell in zip(np.flatnonzero(left).tolist(), cells[left].tolist(), strict=True):
        alike[cell].append(index)
    for cell, indices in alike.items():
        text = plain(_RAISED.sub("^", cell))
        if _NOT_DETECTED.fullmatch(text):
            numbers.low[indices] = numbers.high[indices] = 0
        elif _is_heading(text):
            raise InputError(grid.where(column, indices[0]), "another header starts here.", "Keep one table a file.")
        elif re.search(r"\d", text) and not text.startswith("#"):
            _parse_cells(grid, column, indices, text, numbers)
        elif not _EMPTY.fullmatch(text):  # #DIV/0!, or a sensor's `fault`
            words += indices
    if words:
        count = f" So are {len(words) - 1} more cells of this column." if words[1:] else ""
        warn(f"{grid.where(column, words[0])}: `{cells[words[0]][:40]}` is taken as not measured.{count}")
    return numbers


def parse_columns(grid: Grid, columns: list[int], decimal: str | None) -> dict[int, Numbers]:
    """Whether 1,234 is a thousand is settled by the table's other numbers, or by `decimal`, and never guessed."""
    parsed = {column: _parse_column(grid, column) for column in columns}
    marks = set().union(*(numbers.marks for numbers in parsed.values()))
    if not marks and grid.delimiter in (",", WORKBOOK):
        marks = {"."} if all("," not in numbers.doubtful for numbers in parsed.values()) else set()
    for column, numbers in parsed.items():
        for mark, cells in numbers.doubtful.items():
            # A workbook's own numbers come with points whatever its language, so they say nothing of its text.
            told = len(marks) == 1 and (grid.delimiter != WORKBOOK or marks == {mark})
            if not decimal and not told:
                cause = f"the `{mark}` in `{grid.columns[column][min(cells)]}` may mark decimals or thousands."
                raise InputError(grid.where(column, min(cells)), cause, "Pass --decimal point or --decimal comma.")
            if mark not in (decimal or marks):
                numbers.low[cells] *= 1000
                numbers.high[cells] *= 1000
    return parsed
