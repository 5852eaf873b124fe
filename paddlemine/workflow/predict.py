"""Running a bundle over a picture, a folder, a video or a stream, and writing what it finds."""

import contextlib
import json
import os
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.console import say, track, warn
from paddlemine.common.errors import InputError
from paddlemine.common.images import IMAGE_SUFFIXES, read_image, write_image
from paddlemine.common.video import VideoReader, VideoWriter, is_url
from paddlemine.runtime.model import Model
from paddlemine.workflow.predict_files import RESULTS, new_file, pictures_in, prepare, write_draft

AHEAD = 4  # frames in flight between two stages, which bounds the memory
END = object()


def _read_ahead(items: Iterable[Any]) -> Iterator[Any]:
    """Produce `items` in another thread, so that decoding, inference and writing overlap."""
    iterator = iter(items)
    with ThreadPoolExecutor(1) as pool:
        pending: deque[Future[Any]] = deque(pool.submit(next, iterator, END) for _ in range(AHEAD))
        while (item := pending.popleft().result()) is not END:
            pending.append(pool.submit(next, iterator, END))
            yield item


def _inferred(model: Model, frames: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any, Any]]:
    """(key, frame, result) for each (key, frame). An error in a frame's place passes through."""
    return _read_ahead(
        (key, frame, model(frame) if isinstance(frame, np.ndarray) else None) for key, frame in _read_ahead(frames)
    )


def _with_mask(result: Any, out: Path, name: str) -> dict[str, Any]:
    saved = result.save(new_file(out, f"masks/{name}.png"))
    return {**result.to_json(), **({"mask": saved.relative_to(out).as_posix()} if saved else {})}


def _read_or_error(path: Path) -> np.ndarray | InputError:
    try:
        return read_image(path)
    except InputError as error:
        return error


def _images(
    model: Model, paths: list[Path], root: Path, out: Path, draw: bool, masks: bool, labelme: bool
) -> Generator[dict[str, Any], None, None]:
    stems = Counter(str(path.with_suffix("")).lower() for path in paths)
    kept = 0
    results = _inferred(model, ((path, _read_or_error(path)) for path in paths))
    for path, frame, result in track(results, "Predicting", len(paths)):
        relative = path.relative_to(root)
        if result is None:
            warn(f"{path}: {frame.cause}")
            yield {"source": relative.as_posix(), "error": frame.cause}
            continue
        # a.jpg and a.png must not share their outputs.
        name = (relative if stems[str(path.with_suffix("")).lower()] > 1 else relative.with_suffix("")).as_posix()
        line = {"source": relative.as_posix(), **(_with_mask(result, out, name) if masks else result.to_json())}
        if draw:
            line["overlay"] = f"overlays/{name}.jpg"
            write_image(new_file(out, line["overlay"]), result.draw(frame))
        if labelme:
            copy = out / "labelme" / (name + path.suffix)
            kept += not write_draft(path, copy, frame.shape[:2], model.classes, result.as_truth())
        yield line
    if kept:
        say(f"{kept} pictures already had an annotation, which was kept.")


def _video(
    model: Model, video: VideoReader, out: Path, draw: bool, masks: bool
) -> Generator[dict[str, Any], None, None]:
    name = "stream" if is_url(video.name) else Path(video.name).stem
    drawn = {"overlay": f"{name}.mp4"} if draw else {}
    with VideoWriter(new_file(out, drawn["overlay"]), video.rate) if draw else contextlib.nullcontext() as writer:
        for index, (seconds, frame, result) in enumerate(track(_inferred(model, video), "Predicting", video.frames)):
            if writer:
                writer.write(seconds, result.draw(frame))
            found = _with_mask(result, out, f"{index:06d}") if masks else result.to_json()
            yield {
                "source": video.name if is_url(video.name) else Path(video.name).name,
                "frame": index,
                "time": round(seconds, 3),
                **found,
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
    count = failed = 0
    with contextlib.closing(lines), (out / RESULTS).open("w", encoding="utf-8", buffering=1) as file:
        for line in lines:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")
            count, failed = count + 1, failed + ("error" in line)
    with contextlib.suppress(OSError):
        (out / "masks").rmdir()  # empty for a task without masks
    if failed:
        cause = f"{failed} of {count} pictures could not be read. The others' results are in {out}."
        raise InputError(source, cause, "Copy those named above again, or remove them.")
    say(f"{count} frames, with {model.choice}. Results: {out}")
    return count
