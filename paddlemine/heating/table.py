"""A gas table as the user keeps it, read into ppm and °C."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.common.text import check_encoding
from paddlemine.heating.cells import Numbers, parse_columns
from paddlemine.heating.grid import Grid, read_grid
from paddlemine.heating.headers import (
    GASES,
    LEAST_PPM,
    OTHER,
    PERCENT,
    TEMPERATURE,
    Header,
    parse_header,
    plain,
    ppm_per,
    to_celsius,
)
from paddlemine.heating.sheets import open_sheet

COLDEST_C, HOTTEST_C = -60, 1500
READ = (*GASES, TEMPERATURE)
ONE_BELOW = "Put sampling points one below another, with their names in a `point` column."
DECIMAL_MARKS = {None: None, "point": ".", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    """What settles a file that could be read in two ways."""

    columns: Mapping[str, str] = field(default_factory=dict)  # a header, to the header it stands for or `ignore`
    decimal: str | None = None  # point or comma
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in DECIMAL_MARKS:
            raise InputError(f"--decimal {self.decimal}", "it is no decimal mark.", "Choose point or comma.")
        check_encoding(self.encoding)


@dataclass
class Table:
    grid: Grid
    holds: list[str]  # what each column holds; see `Header`
    gases: dict[str, np.ndarray]  # ppm. NaN is not measured, 0 is not detected, and `>500` is 500
    ceilings: dict[str, np.ndarray]  # the most that each could be: 0.5 for `<0.5`, infinite for `>500`
    temperature: np.ndarray | None  # °C

    def __len__(self) -> int:
        return len(self.grid.rows)


def find_column(grid: Grid, name: str) -> int:
    found = [column for column, header in enumerate(grid.header) if plain(header) == plain(name)]
    if len(found) != 1:
        cause = f"it has {len(found) or 'no'} columns named {name}."
        raise InputError(grid.path, cause, f"Its columns are: {', '.join(filter(None, grid.header))}.")
    return found[0]


def _headers(grid: Grid, renamed: dict[int, str]) -> list[Header]:
    headers = [parse_header(renamed.get(column, header)) for column, header in enumerate(grid.header)]
    seen: dict[str, int] = {}
    for column, header in enumerate(headers):
        name, gas = " ".join(grid.header[column].split()), header.holds.upper()
        if column in renamed and header.holds == OTHER and renamed[column] != "ignore":
            cause = f"{renamed[column]} is no header that we know."
            raise InputError(f"--column {name}", cause, "Write it as CO/ppm, O2/%, temperature/C, point or ignore.")
        # Passing over it in silence could hide a marker gas, or a second sampling point.
        if not header.sure:
            remedy = f'Pass --column "{name}={gas}/ppm", or {gas}/%, if it is by volume; or --column "{name}=ignore".'
            raise InputError(grid.where(column), f"it names {gas}, but its unit or meaning is unclear.", remedy)
        if column and not name and headers[column - 1].holds in GASES:  # a gas's header merged over several points
            numeric = np.array([bool(re.fullmatch(r"\W*\d[\d\W]*", cell)) for cell in grid.columns[column].tolist()])
            _refuse(grid, column, numeric, "stands beside a gas, under no header.", f"Give it a header. {ONE_BELOW}")
        if header.holds in READ and (first := seen.setdefault(header.holds, column)) != column:
            remedy = f'Keep one, as with --column "{name}=ignore". {ONE_BELOW}'
            raise InputError(grid.where(column), f"column {first + 1} holds the same quantity.", remedy)
    return headers


def _refuse(grid: Grid, column: int, faulty: np.ndarray, cause: str, remedy: str) -> None:
    if faulty.any():
        index = int(np.argmax(faulty))
        raise InputError(grid.where(column, index), f"`{grid.columns[column][index][:40]}` {cause}", remedy)


def _in_ppm(grid: Grid, column: int, header: Header, numbers: Numbers, stated: bool) -> tuple[np.ndarray, np.ndarray]:
    gas, name = header.holds.upper(), " ".join(grid.header[column].split())
    options = f'pass --column "{name}={gas}/ppm" or "{name}={gas}/%".'
    remedy = f"Put the unit in the header, or {options}"
    _refuse(grid, column, numbers.low < 0, "is a negative concentration.", "Correct it, or empty the cell.")
    ppm = ppm_per(header.unit)
    if ppm is None and gas in ("O2", "N2") and 1 < np.nanmax(numbers.low, initial=0) <= 100:
        ppm = PERCENT  # no other unit gives such numbers for the main gases of air
    scale = np.full(len(numbers.low), ppm or np.nan)
    for unit, cells in numbers.units.items():
        if not (own := ppm_per(unit)):  # also after a zero: `0~30` is none
            cause = f"`{grid.columns[column][cells[0]][:40]}` ends in no unit that we know."
            raise InputError(grid.where(column, cells[0]), cause, "Write one number, in ppm or %, or empty the cell.")
        scale[cells] = own
    _refuse(grid, column, np.isnan(scale) & (numbers.high > 0), "has no unit that can be told.", remedy)
    # Rounded, or 0.0024% would fall a hair short of a threshold of 24 ppm.
    low, high = (np.round(values * np.nan_to_num(scale, nan=1), 6) for values in (numbers.low, numbers.high))
    _refuse(grid, column, low > 100 * PERCENT, "is over 100%.", f"Correct it. If the unit is wrong: {remedy}")
    if not stated and np.nanmax(low, initial=0) < LEAST_PPM.get(header.holds, 0):
        cause = "and the rest of the column are so low that they look like fractions, or another unit."
        _refuse(grid, column, low > 0, cause, f"Correct them, or confirm their unit: {options}")
    return low, high


def _in_celsius(grid: Grid, column: int, header: Header, numbers: Numbers) -> np.ndarray:
    scale, offset = to_celsius(header.unit) or (1, 0)
    celsius = numbers.low * scale + offset
    for unit, cells in numbers.units.items():
        scale, offset = to_celsius(unit) or (np.nan, 0)
        celsius[cells] = numbers.low[cells] * scale + offset
    sound = (celsius >= COLDEST_C) & (celsius <= HOTTEST_C) & (numbers.low == numbers.high)
    cause = f"is not a temperature from {COLDEST_C} to {HOTTEST_C} °C."
    _refuse(grid, column, ~sound & ~np.isnan(numbers.low), cause, "Correct it, or empty the cell.")
    if not header.unit and not numbers.units and np.nanmin(celsius, initial=np.inf) > 273:
        _refuse(grid, column, sound, "may be in kelvin.", "Name the column temperature/C or temperature/K.")
    return np.round(celsius, 6)


def read_table(path: Path, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    grid = read_grid(path, open_sheet(path, options.sheet, options.encoding))
    renamed = {find_column(grid, old): new for old, new in options.columns.items()}
    headers = _headers(grid, renamed)
    holds = [header.holds for header in headers]
    table = Table(grid, holds, {}, {}, None)
    columns = [holds.index(name) for name in READ if name in holds]
    for column, numbers in parse_columns(grid, columns, DECIMAL_MARKS[options.decimal]).items():
        header = headers[column]
        if header.holds == TEMPERATURE:
            table.temperature = _in_celsius(grid, column, header, numbers)
        else:
            bounds = _in_ppm(grid, column, header, numbers, column in renamed)
            table.gases[header.holds], table.ceilings[header.holds] = bounds
    return table
