"""Writes that are whole or absent, whatever stops the process."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from paddlemine.common.errors import InputError


def _partial_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.{secrets.token_hex(3)}.partial")


def sweep(folder: Path, name: str = "") -> None:
    """Remove the partial files and folders that killed processes left in `folder`."""
    for path in folder.glob(f".{glob.escape(name)}*.*.*.partial"):
        pid = path.name.split(".")[-3]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a temporary name, which replaces `path` if the block ends well."""
    partial = _partial_name(path)
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with staged_file(path) as partial:
        partial.write_bytes(content)


def check_target(out: Path, marker: str, force: bool, inputs: Sequence[Path] = ()) -> None:
    """Refuse to replace anything but a folder that we wrote, known by its `marker` file, and that only with `force`."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (out / marker).is_file():
        cause = f"it already exists and has no {marker}, so it is not ours to replace."
        raise InputError(out, cause, "Give --out a new or empty folder.")
    if not force:
        raise InputError(out, "it already exists.", "Give --out another folder, or pass --force to replace it.")
    for path in inputs:
        if path.resolve().is_relative_to(out.resolve()):
            raise InputError(out, f"replacing it would delete the input {path}.", "Give --out another folder.")


def make_folder(folder: Path, out: Path) -> None:
    """With its parents. `out` is what the user asked for."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(out, f"it cannot be created ({error.strerror}).", "Give --out another folder.") from None


@contextmanager
def staged_folder(out: Path, marker: str, force: bool = False, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """Yield an empty folder, which becomes `out` if the block ends well. See `check_target` for what it replaces."""
    check_target(out, marker, force, inputs)
    out = out.resolve()
    if Path.cwd().is_relative_to(out):
        raise InputError(out, "it is the current folder, or holds it.", "Give --out a folder below this one.")
    partial = _partial_name(out)
    make_folder(partial, out)
    sweep(out.parent, out.name)
    try:
        yield partial
        check_target(out, marker, force, inputs)
        # Not named as a partial folder: after a kill between the two renames, no sweep may take the old contents.
        old = partial.with_suffix(".replaced")
        if out.exists():
            out.rename(old)
        partial.rename(out)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
