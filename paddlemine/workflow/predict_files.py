"""The files around `predict`: which pictures it reads, and writing beside a user's files without harming them."""

import contextlib
import filecmp
import json
import shutil
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.atomic import check_target, make_folder
from paddlemine.common.console import warn
from paddlemine.common.errors import InputError
from paddlemine.common.images import list_images, read_image
from paddlemine.data.dataset import MARKER as DATASET

RESULTS = "results.jsonl"
FILE_KEYS = ("mask", "overlay")  # the keys of a result's line that name a file
VIDEO_SUFFIXES = {".mp4", ".avi", ".mkv", ".mov", ".ts", ".flv", ".dav"}


def pictures_in(folder: Path, out: Path) -> list[Path]:
    """All pictures but the masks and overlays that we wrote ourselves."""
    paths = list_images(folder)
    parents = {parent for path in paths for parent in path.parents if parent.name in ("masks", "overlays")}
    ours = {each for each in parents if (each.parent / RESULTS).is_file() or (each.parent / DATASET).is_file()}
    paths = [path for path in paths if ours.isdisjoint(path.parents)]
    paths = [path for path in paths if not path.resolve().is_relative_to(out.resolve())] or paths
    if not paths:
        raise InputError(folder, "it holds no pictures.", "Give a folder of pictures, or one video file.")
    if videos := sorted(path.name for path in folder.rglob("*") if path.suffix.lower() in VIDEO_SUFFIXES):
        warn(f"the videos in {folder} are not read, such as {videos[0]}. Give each to `predict` by itself.")
    return paths


def read_or_error(path: Path) -> np.ndarray | InputError:
    try:
        return read_image(path)
    except InputError as error:
        return error


def unread_line(path: Path, root: Path, error: InputError) -> dict[str, Any]:
    """Name a picture that could not be read, and give its line."""
    warn(f"{path}: {error.cause}")
    return {"source": path.relative_to(root).as_posix(), "error": error.cause}


def namer(paths: Sequence[Path], root: Path) -> Callable[[Path], str]:
    """Gives the name of a picture's outputs. a.jpg and a.png must not share theirs, so they keep their suffixes."""
    stems = Counter(str(path.with_suffix("")).lower() for path in paths)

    def name(path: Path) -> str:
        stem = path.with_suffix("")
        return (path if stems[str(stem).lower()] > 1 else stem).relative_to(root).as_posix()

    return name


def write_results(lines: Generator[dict[str, Any], None, None], out: Path, source: object) -> int:
    """Returns how many lines it wrote. Unreadable pictures raise at the end."""
    count = failed = 0
    with contextlib.closing(lines), (out / RESULTS).open("w", encoding="utf-8", buffering=1) as file:
        for line in lines:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")
            count, failed = count + 1, failed + ("error" in line)
    if failed:
        cause = f"{failed} of {count} pictures could not be read. The others' results are in {out}."
        raise InputError(source, cause, "Copy those named above again, or remove them.")
    return count


def prepare(out: Path, inputs: Sequence[Path], force: bool) -> None:
    """Remove the files that an earlier call lists as its own, and no others."""
    if not (out / "labelme").is_dir() or any(path.name != "labelme" for path in out.iterdir()):
        check_target(out, RESULTS, force, inputs)
    make_folder(out, out)
    with contextlib.suppress(FileNotFoundError, ValueError), (out / RESULTS).open(encoding="utf-8") as file:
        for line in map(json.loads, file):  # a kill can cut the last line short
            entries = [line, *line.get("maps", ())]  # `explain` has an entry for each heat map
            for path in (out / entry[key] for entry in entries for key in FILE_KEYS if key in entry):
                if path.resolve().is_relative_to(out.resolve()):
                    path.unlink(missing_ok=True)
                    with contextlib.suppress(OSError):
                        path.parent.rmdir()  # if that was its last file


def new_file(out: Path, name: str) -> Path:
    path = out / name
    if path.exists():
        raise InputError(
            path, f"it is in the way, and {RESULTS} did not list it as ours.", "Give --out another folder."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_draft(source: Path, copy: Path, frame_hw: tuple[int, int], classes: list[str], truth: Any) -> bool:
    """Copy a picture, with a Labelme file beside it. False if it has one already, which is kept."""
    from paddlemine.data.labelme_writer import write_labelme

    if copy.exists() and not filecmp.cmp(source, copy, shallow=False):  # another camera's picture of the same name
        copy = copy.with_stem(f"{zlib.crc32(source.read_bytes()):08x}_{copy.stem}")
    annotation, own = copy.with_suffix(".json"), source.with_suffix(".json")
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    if own.is_file() and not annotation.exists():  # a person's labels outrank the model's
        shutil.copyfile(own, annotation)
    return write_labelme(copy, frame_hw, classes, truth, annotation)
