"""From the command's options to what each row trains."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import yaml
from pydantic import PositiveInt

from paddlemine.common.errors import InputError
from paddlemine.common.text import Schema
from paddlemine.common.video import is_url
from paddlemine.runtime.spec import Size, TaskName
from paddlemine.toolkit.config import find_config, override, read_config, task_of
from paddlemine.toolkit.interface import Toolkit
from paddlemine.workflow.ablate.study import Balance, Table

RANDOM = "none"
_SCOPE = r"([a-z0-9_]+(?:,[a-z0-9_]+)*)"


class Options(Schema):
    """None is an option that was not given."""

    seeds: PositiveInt | None = None
    epochs: PositiveInt | None = None
    size: Size | None = None
    batch_size: int | None = None
    pretrained: list[str] | None = None  # each `SOURCE` or `ROW,ROW=SOURCE`
    overrides: list[str] | None = None  # each `KEY=VALUE` or `ROW,ROW:KEY=VALUE`


class Training(Schema):
    """All that decides a row's result, but for the frames and the seed."""

    epochs: int | None
    size: Size | None
    batch_size: int | None
    pretrained: str  # an absolute path, a URL, or `RANDOM`
    overrides: list[str]
    balance: Balance | None
    device: str
    config: str  # a digest of the flat config, with the overrides in it


def _scoped(text: str, separator: str) -> tuple[list[str], str]:
    """The rows that an option names, if any, and its value."""
    found = re.fullmatch(f"{_SCOPE}{separator}(.*)", text, re.DOTALL)
    return (found[1].split(","), found[2]) if found else ([], text)


def _values(texts: list[str] | None, separator: str, table: Table, name: str, option: str) -> list[str]:
    """Those for every row, then those for this one, which so win."""
    pairs = [_scoped(text, separator) for text in texts or []]
    table.check_names([row for rows, _ in pairs for row in rows], option)
    return [value for rows, value in pairs if not rows] + [value for rows, value in pairs if name in rows]


def absolute_sources(texts: Sequence[str]) -> list[str]:
    """`--pretrained` as it is stored, so that it means the same from any folder."""
    resolved = []
    for rows, source in (_scoped(text, "=") for text in texts):
        if not is_url(source):
            source = RANDOM if source.lower() == RANDOM else str(Path(source).resolve())
        resolved.append(f"{','.join(rows)}={source}" if rows else source)
    return resolved


def weight_files(options: Options) -> list[Path]:
    return [path for text in options.pretrained or [] if (path := Path(_scoped(text, "=")[1])).is_absolute()]


def config_paths(table: Table, study: Path) -> dict[str, Path]:
    return {name: find_config(row.config, study.parent).resolve() for name, row in table.rows.items()}


def common_task(paths: dict[str, Path], study: Path) -> TaskName:
    task, *others = {task_of(read_config(path), path) for path in paths.values()}
    if others:
        raise InputError(study, "its rows are for different tasks.", "Give configs of one toolkit.")
    return task


def training_of(name: str, table: Table, path: Path, options: Options, toolkit: Toolkit, device: str) -> Training:
    row, config = table.rows[name], read_config(path)
    overrides = [*row.overrides, *_values(options.overrides, ":", table, name, "-o")]
    with suppress(InputError):  # the row's check reports it; a row that is left out need not have the keys
        override(config, overrides)
    given = _values(options.pretrained, "=", table, name, "--pretrained")
    source = given[-1] if given else toolkit.pretrained(config) or RANDOM
    return Training(
        **options.model_dump(include={"epochs", "size", "batch_size"}),
        pretrained=RANDOM if row.start == "random" else source,
        overrides=overrides,
        balance=row.balance,
        device=device,
        config=hashlib.sha256(yaml.safe_dump(config).encode()).hexdigest()[:12],
    )


def owners_of(chosen: list[str], table: Table, trainings: dict[str, Training]) -> dict[str, str | None]:
    """For each row, the table's first that trains the same. None for a transfer row that has no weights."""
    owners: dict[str, str | None] = {}
    for name in chosen:
        row, training = table.rows[name], trainings[name]
        if row.start == "pretrained" and training.pretrained == RANDOM:
            owners[name] = None
        elif row.reference and training == trainings[row.reference]:
            cause = f"with these options it is the same as its reference, {row.reference}."
            raise InputError(f"row {name}", cause, "Leave out the -o that sets what they differ in.")
        else:
            owners[name] = next(first for first in trainings if trainings[first] == training)
    return owners
