"""Which run or sampling point each row of a table belongs to, and the rows' order in time."""

import re
from functools import reduce

import numpy as np

from paddlemine.heating.headers import TIME, plain
from paddlemine.heating.series import Series
from paddlemine.heating.table import Table

_MOMENT = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T]*(\d\d?):(\d\d)(?::(\d\d)[.\d]*)?)?", re.ASCII)
LONGEST_MOMENT = 40  # letters
NO_NAME, BLANK, DITTO = -1, -2, -3
_MARKS = (
    {"": BLANK}
    | dict.fromkeys(("同上", "〃", "′′", '"', "ditto"), DITTO)
    | dict.fromkeys(("-", "--", "/", "?"), NO_NAME)
)


def name_groups(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's group, or -1 for none, and the groups' names in order of appearance."""
    texts = cells.tolist()
    names: dict[str, tuple[int, str]] = {}
    number_of = {
        text: _MARKS.get(key := plain(text)) or names.setdefault(key, (len(names), text.strip()))[0]
        for text in dict.fromkeys(texts)
    }
    groups = np.array([number_of[text] for text in texts])
    # A name that is written once for its block, as merged cells leave it, holds for the blank cells below.
    as_above = (groups == DITTO) | ((groups == BLANK) & ((groups >= 0).sum() == len(names)))
    groups = groups[np.maximum.accumulate(np.where(as_above, 0, np.arange(len(groups))))]
    return np.maximum(groups, NO_NAME), [name for _, name in names.values()]


def _moments(table: Table) -> np.ndarray:
    """What to sort by: the time, if every row gives it year first, and otherwise the file's order."""
    columns = [table.grid.columns[column] for column, holds in enumerate(table.holds) if holds == TIME]
    if not columns:
        return np.arange(len(table))
    texts = np.strings.strip(np.strings.replace(reduce(lambda a, b: a + " " + b, columns), " 00:00:00 ", " "))
    if (longest := np.strings.str_len(texts).max()) > LONGEST_MOMENT:
        return np.arange(len(table))
    # With every digit a 0, a million times have a few forms. Each form is matched once, and read for all its rows.
    letters = texts.astype(f"U{longest + 1}").view(np.uint32).reshape(len(texts), -1)
    letters[(letters >= ord("０")) & (letters <= ord("９"))] -= ord("０") - ord("0")
    digits = (letters - ord("0")).astype(np.uint8) * ((letters >= ord("0")) & (letters <= ord("9")))
    forms, keys = (letters - digits).view(f"U{longest + 1}")[:, 0], np.zeros(len(texts), np.int64)
    for form in set(forms.tolist()):
        if not (match := _MOMENT.fullmatch(form)):
            return np.arange(len(table))
        rows = forms == form
        for field, place in enumerate((10, 8, 6, 4, 2, 0), 1):  # 2025-1-2 3:04 is 20250102030400
            start, end = match.span(field)
            keys[rows] += digits[rows, start:end] @ 10 ** np.arange(place, place + end - start)[::-1]
    return keys


def in_order(table: Table, gases: list[str], groups: np.ndarray) -> tuple[Series, np.ndarray]:
    """Every row as a series, NaN included, and the row of the table that each came from. Group -1 stands alone."""
    groups = np.where(groups < 0, groups.max() + 1 + np.arange(len(table)), groups)
    order = np.lexsort((_moments(table), groups))
    ppm = np.stack([table.gases[gas][order] for gas in gases], 1)
    temperature = np.full(len(table), np.nan) if table.temperature is None else table.temperature[order]
    return Series(tuple(gases), ppm, groups[order], np.arange(len(table)), temperature), order
