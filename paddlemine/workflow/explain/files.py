"""Explaining a picture or a folder, into files that are named, listed and replaced as `predict`'s are."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.console import say, track, warn
from paddlemine.common.errors import InputError
from paddlemine.common.images import IMAGE_SUFFIXES, encode_image
from paddlemine.workflow.explain.explainer import Explainer, inside
from paddlemine.workflow.explain.sheet import draw_sheet
from paddlemine.workflow.predict_files import (
    namer,
    new_file,
    pictures_in,
    prepare,
    read_or_error,
    unread_line,
    write_results,
)


def _box_fault(explainer: Explainer, frame: np.ndarray) -> InputError | None:
    try:
        if explainer.box:
            inside(explainer.box, frame.shape[:2])
    except InputError as error:
        return error
    return None


def _check_box(explainer: Explainer, paths: list[Path]) -> None:
    """Refuse a box that lies outside every picture."""
    fault = None
    for frame in map(read_or_error, paths):
        if isinstance(frame, np.ndarray) and not (fault := _box_fault(explainer, frame)):
            return
    if fault:
        raise fault


def _lines(
    explainer: Explainer, paths: list[Path], root: Path, out: Path, maps: bool, skipped: list[Path]
) -> Generator[dict[str, Any], None, None]:
    name_of = namer(paths, root)
    for path in track(paths, "Explaining", len(paths)):
        frame = read_or_error(path)
        if not isinstance(frame, np.ndarray):
            yield unread_line(path, root, frame)
            continue
        if fault := _box_fault(explainer, frame):  # in a folder of mixed sizes
            warn(f"{path} is skipped. {fault.where}: {fault.cause}")
            skipped.append(path)
            yield {"source": path.relative_to(root).as_posix(), "skipped": f"{fault.where}: {fault.cause}"}
            continue
        explanation, name = explainer(frame), name_of(path)
        line = {"source": path.relative_to(root).as_posix(), **explanation.to_json(), "overlay": f"overlays/{name}.jpg"}
        files = {line["overlay"]: encode_image(".jpg", draw_sheet(frame, explanation))}
        for entry, each in zip(line["maps"], explanation.maps, strict=True):
            if maps and each.heat is not None:
                entry["mask"] = f"masks/{name}.{each.finding.class_id}.png"  # a class's name may be no file's
                files[entry["mask"]] = encode_image(".png", each.heat)
        for target, content in {new_file(out, name): content for name, content in files.items()}.items():
            target.write_bytes(content)
        yield line


def explain(
    run: str | Path, source: str | Path, out: str | Path, *, maps: bool = False, force: bool = False, **options: Any
) -> int:
    """Writes a sheet and a line of `results.jsonl` for each picture, and returns how many. `options` are `Explainer`'s.

    With `maps`, each heat map is also a grey PNG of the frame's size. Unreadable pictures raise at the end.
    """
    source, out = Path(source), Path(out)
    if not source.exists():
        raise InputError(source, "there is no such file or folder.", "Give a picture, or a folder of pictures.")
    if not source.is_dir() and source.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(source, "`explain` takes pictures.", "Pick a video's frames with `paddlemine data frames`.")
    paths, root = (pictures_in(source, out), source) if source.is_dir() else ([source], source.parent)
    explainer = Explainer(run, **options)
    _check_box(explainer, paths)  # while --out is still as it was
    prepare(out, [source], force)
    skipped: list[Path] = []
    count = write_results(_lines(explainer, paths, root, out, maps, skipped), out, source) - len(skipped)
    say(f"Pictures explained: {count} of {len(paths)}, at layer {explainer.layer}. Results: {out}")
    return count
