"""Running a bundle over a picture, a folder, a video or a stream, and writing what it finds."""

import contextlib
import os
import sys
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.console import say, track
from paddlemine.common.errors import InputError
from paddlemine.common.images import IMAGE_SUFFIXES, encode_image
from paddlemine.common.video import VideoReader, VideoWriter, is_url, to_picture
from paddlemine.runtime.model import Model
from paddlemine.workflow.pipeline import through
from paddlemine.workflow.predict_files import (
    namer,
    new_file,
    pictures_in,
    prepare,
    read_or_error,
    unread_line,
    write_draft,
    write_results,
)


@dataclass(frozen=True)
class _Finished:
    """One frame's outputs, in memory. Only the calling thread writes, so that a stop leaves no file unlisted."""

    result: Any
    line: dict[str, Any]
    mask: bytes | None

    @classmethod
    def of(cls, result: Any, masks: bool) -> "_Finished":
        return cls(result, result.to_json(), result.to_png() if masks else None)

    def write(self, out: Path, name: str) -> dict[str, Any]:
        if self.mask is None:
            return self.line
        new_file(out, f"masks/{name}.png").write_bytes(self.mask)
        return {**self.line, "mask": f"masks/{name}.png"}


def _images(
    model: Model, paths: list[Path], root: Path, out: Path, draw: bool, masks: bool, labelme: bool
) -> Generator[dict[str, Any], None, None]:
    def finish(path: Path, frame: Any, result: Any) -> tuple[Any, ...]:
        if result is None:
            return path, frame, None, None
        return path, frame, _Finished.of(result, masks), draw and encode_image(".jpg", result.draw(frame))

    name_of, kept = namer(paths, root), 0
    results = through(model, paths, len(paths), read_or_error, finish)
    for path, frame, finished, overlay in track(results, "Predicting", len(paths)):
        if finished is None:
            yield unread_line(path, root, frame)
            continue
        name = name_of(path)
        line = {"source": path.relative_to(root).as_posix(), **finished.write(out, name)}
        if draw:
            line["overlay"] = f"overlays/{name}.jpg"
            new_file(out, line["overlay"]).write_bytes(overlay)
        if labelme:
            copy = out / "labelme" / (name + path.suffix)
            kept += not write_draft(path, copy, frame.shape[:2], model.classes, finished.result.as_truth())
        yield line
    if kept:
        say(f"{kept} pictures already had an annotation, which was kept.")


def _video(
    model: Model, video: VideoReader, out: Path, draw: bool, masks: bool
) -> Generator[dict[str, Any], None, None]:
    def finish(item: tuple[float, Any], frame: np.ndarray, result: Any) -> tuple[Any, ...]:
        return item[0], _Finished.of(result, masks), to_picture(result.draw(frame)) if draw else None

    live = is_url(video.name)
    drawn = {"overlay": f"{'stream' if live else Path(video.name).stem}.mp4"} if draw else {}
    results = through(
        model, video.decoded(), None if live else video.frames or sys.maxsize, lambda item: item[1](), finish
    )
    writer = VideoWriter(new_file(out, drawn["overlay"]), video.rate, draft=True) if draw else None
    with writer or contextlib.nullcontext():
        for index, (seconds, finished, overlay) in enumerate(track(results, "Predicting", video.frames)):
            if writer:
                writer.write_picture(seconds, overlay)
            yield {
                "source": video.name if live else Path(video.name).name,
                "frame": index,
                "time": round(seconds, 3),
                **finished.write(out, f"{index:06d}"),
                **drawn,
            }


def predict(
    model: Model,
    source: str | Path,
    out: str | Path,
    *,
    draw: bool = True,
    masks: bool = True,
    labelme: bool = False,
    force: bool = False,
) -> int:
    """Writes `results.jsonl`, a line a frame, and returns how many. Unreadable pictures raise at the end."""
    source, out, path = os.fspath(source), Path(out), Path(source)
    if not is_url(source) and not path.exists():
        raise InputError(source, "there is no such file or folder.", "Give a picture, a folder, a video or a URL.")
    if not is_url(source) and (path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES):
        paths = pictures_in(path, out) if path.is_dir() else [path]
        lines = _images(model, paths, path if path.is_dir() else path.parent, out, draw, masks, labelme)
    elif labelme:
        raise InputError(source, "--labelme takes pictures.", "Pick them first with `paddlemine data frames`.")
    else:
        lines = _video(model, VideoReader(source), out, draw, masks)
    prepare(out, [] if is_url(source) else [path], force)
    count = write_results(lines, out, source)
    say(f"{count} frames, with {model.choice}. Results: {out}")
    return count
