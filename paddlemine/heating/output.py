"""Results as a CSV file that a spreadsheet opens safely."""

import re
from pathlib import Path

import numpy as np

from paddlemine.common.atomic import staged_file
from paddlemine.common.console import progress
from paddlemine.common.errors import InputError
from paddlemine.common.spreadsheet import CSV_ENCODING, harmless

CHUNK = 50_000
_SUSPECT = re.compile(r'\W|[^;\t\r\n,"]*+.', re.DOTALL)  # a quick test that every formula and quoted cell passes


def _cell(text: str) -> str:
    """Quoted here, once for each distinct text: `csv` would scan every number too, which doubles the time to write."""
    return '"{}"'.format(harmless(text).replace('"', '""')) if re.search(r'[,"\r\n]', text) else harmless(text)


def _texts(values: np.ndarray) -> list[str]:
    if values.dtype.kind in "iu":
        return list(map(str, values.tolist()))
    if values.dtype.kind == "f":
        distinct, which = np.unique(values, return_inverse=True)  # readings repeat, and formatting is slow
        numbers = [f"{value:.7g}" if value == value else "" for value in distinct.tolist()]
        return np.array(numbers, object)[which].tolist()
    texts = values.tolist()
    safe = {text: _cell(text) for text in set(texts) if _SUSPECT.match(text)}
    return [safe.get(text, text) for text in texts] if safe else texts


def check_out(out: Path, force: bool, inputs: list[Path]) -> None:
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise InputError(out, "it is not the name of a CSV file.", "Give --out a name that ends in .csv.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(out, "writing it would replace an input.", "Give --out another name.")
    if out.exists() and not force:
        raise InputError(out, "it already exists.", "Give --out another name, or pass --force to replace it.")


def write_csv(out: Path, columns: dict[str, np.ndarray]) -> None:
    count = len(next(iter(columns.values())))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with (
            staged_file(out) as partial,
            partial.open("w", encoding=CSV_ENCODING, newline="") as file,
            progress("Writing", count) as update,
        ):
            file.write(",".join(map(_cell, columns)) + "\r\n")
            for start in range(0, count, CHUNK):
                update(start)
                texts = [_texts(values[start : start + CHUNK]) for values in columns.values()]
                file.write("\r\n".join(map(",".join, zip(*texts, strict=True))) + "\r\n")
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        remedy = "Close it if a spreadsheet has it open, or give --out another name."
        raise InputError(out, f"it cannot be written ({error.strerror}).", remedy) from None
