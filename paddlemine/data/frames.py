"""Picks varied, sharp frames of videos to label, and skips near-copies."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import median_filter

from paddlemine.common.atomic import write_bytes
from paddlemine.common.console import progress, say
from paddlemine.common.errors import InputError
from paddlemine.common.images import encode_image, list_images, read_image
from paddlemine.common.video import VideoReader
from paddlemine.data.pictures import glance, look_alike

MAX_CANDIDATES = 4000  # for each video, however long
LOOKS = 3  # frames compared for sharpness, for each candidate
BLURRED = 0.5  # of the sharpness of the frames around


class Candidate(NamedTuple):
    video: int
    frame: int
    sharpness: float
    glance: np.ndarray


def _look(video: int, index: int, frame: np.ndarray) -> Candidate:
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    while grey.shape[1] > 1000:  # at full size, sensor noise passes for detail
        grey = cv2.pyrDown(grey)
    return Candidate(video, index, float(cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1][0, 0]), glance(grey))


def _sharper(*candidates: Candidate) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.sharpness)


def _candidates(video: int, path: Path, limit: int) -> list[Candidate]:
    """The sharpest frame of each stretch. Stretches double in length whenever there are too many."""
    reader, length = VideoReader(path), 1
    best: dict[int, Candidate] = {}
    while (reader.frames or 0) > limit * length:
        length *= 2
    with progress(f"Watching {path.name}", reader.frames) as update:
        for index, _, frame in reader.select(lambda index: index % max(1, length // LOOKS) == 0):  # noqa: B023
            found = _look(video, index, frame)
            best[index // length] = _sharper(best.get(index // length, found), found)
            if len(best) > limit:
                length *= 2
                pairs = groupby(best.items(), lambda entry: entry[0] // 2)
                best = {stretch: _sharper(*(candidate for _, candidate in pair)) for stretch, pair in pairs}
            update(index)
    sharpness = np.array([candidate.sharpness for candidate in best.values()])
    # Mostly against its neighbours: a dusty or dark hour is soft throughout, and is worth labelling.
    usual = np.maximum(median_filter(sharpness, 51, mode="reflect"), 0.4 * np.percentile(sharpness, 90))
    return [
        candidate for candidate, bar in zip(best.values(), usual, strict=True) if candidate.sharpness > BLURRED * bar
    ]


def _pick(candidates: list[Candidate], held: list[np.ndarray], count: int) -> list[Candidate]:
    """Each pick is the frame least like those so far, which include the ones `held` already."""
    glances = np.array([candidate.glance for candidate in candidates], np.float32)
    videos, norms = np.array([candidate.video for candidate in candidates]), np.square(glances).sum(1)

    def distances_to(other: np.ndarray) -> np.ndarray:
        vector = other.astype(np.float32)
        return np.maximum(norms - 2 * (glances @ vector) + vector @ vector, 0)

    distances = reduce(np.minimum, map(distances_to, held), np.full(len(candidates), np.inf, np.float32))
    known = np.array(held, np.uint8).reshape(-1, glances.shape[1])
    picked: list[Candidate] = []
    while len(picked) < count and distances.max() >= 0:
        row = int(distances.argmax()) if len(known) else int(np.argmax([c.sharpness for c in candidates]))
        distances[row] = -1
        if not look_alike(known, candidates[row].glance).any():
            picked.append(candidates[row])
            known = np.vstack([known, candidates[row].glance])
            # Close in time counts as alike: one person passing the lens would otherwise take many picks.
            apart = np.abs(np.arange(len(candidates)) - row) * (2 * count / len(candidates))
            apart = np.where(videos == videos[row], np.minimum(apart, 1), 1)
            distances = np.minimum(distances, distances_to(candidates[row].glance) * apart**2)
    return picked


def pick_frames(videos: Sequence[Path], out: Path, count: int) -> list[Path]:
    """Add up to `count` frames to `out`, unlike each other and unlike the pictures there. Nothing is replaced."""
    videos = list(dict.fromkeys(videos))
    for path in videos:
        if not path.is_file():
            raise InputError(path, "it is not a file.", "Give the paths of video files.")
        VideoReader(path).close()
    if out.exists() and not out.is_dir():
        raise InputError(out, "it is a file.", "Give --out a folder.")
    held = [_look(0, 0, read_image(path)).glance for path in list_images(out)]
    limit = max(MAX_CANDIDATES, 4 * count // len(videos))
    candidates = [found for number, path in enumerate(videos) for found in _candidates(number, path, limit)]
    picked = _pick(candidates, held, count) if candidates else []

    written = []
    out.mkdir(parents=True, exist_ok=True)
    used = {path.stem.casefold() for path in out.iterdir()}
    for number, video in enumerate(videos):
        wanted = {candidate.frame for candidate in picked if candidate.video == number}
        if not wanted:
            continue
        # The frame number ends the name: the split reads it, to keep neighbours together.
        name = video.stem.lstrip(".")
        while any(f"{name}_{index:07}".casefold() in used for index in wanted):
            name += "+"
        with progress(f"Saving from {video.name}", max(wanted) + 1) as update:
            for index, _, frame in VideoReader(video).select(wanted.__contains__):
                written.append(out / f"{name}_{index:07}.jpg")
                used.add(written[-1].stem.casefold())
                write_bytes(written[-1], encode_image(".jpg", frame))
                update(index + 1)
                if index == max(wanted):
                    break
    if len(written) < count:
        say(f"Only {len(written)} of the {count} frames asked for: the others are blurred, blank or near-copies.")
    return written
