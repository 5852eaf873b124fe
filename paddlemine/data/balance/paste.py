"""Objects that can be cut out, and places where they could stand."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from paddlemine.common.images import read_image
from paddlemine.data.balance.poisson import blend
from paddlemine.data.dataset import Sample
from paddlemine.runtime.det.boxes import areas, intersections

MIN_SIDE = 4  # pixels
MAX_SHARE = 0.1  # of the frame; a larger object seldom finds room
SMALL_SHARE = (32 / 640) ** 2  # COCO's small object, at the paper's input size
MAX_OVERLAP = 0.2  # of another box, whose part would be pasted without a label
TRIES = 40


@dataclass(frozen=True)
class Donor:
    image: Path
    xyxy: tuple[int, int, int, int]
    class_id: int
    small: bool
    foot: float  # the row of its lower edge, and
    height: float  # its height, as shares of the frame's height: on a road the one sets the other


def donors(sample: Sample, frame_hw: tuple[int, int]) -> Iterator[Donor]:
    """The objects of a frame that are whole, and clear of the others."""
    boxes, (height, width) = sample.label, frame_hw
    shared = intersections(boxes.xyxy[:, None], boxes.xyxy)
    np.fill_diagonal(shared, 0)
    size = areas(boxes.xyxy)
    clear = (shared <= MAX_OVERLAP * np.minimum(size[:, None], size)).all(1) & ~boxes.crowd
    for row in np.flatnonzero(clear & (size <= MAX_SHARE * height * width)):
        x1, y1, x2, y2 = boxes.xyxy[row].round().astype(int).tolist()
        if min(x1, y1, width - x2, height - y2) >= 1 and min(x2 - x1, y2 - y1) >= MIN_SIDE:
            small = bool(size[row] < SMALL_SHARE * height * width)
            yield Donor(
                sample.image, (x1, y1, x2, y2), int(boxes.class_ids[row]), small, y2 / height, (y2 - y1) / height
            )


@lru_cache(maxsize=256)
def cut(donor: Donor) -> np.ndarray:
    """The object with a margin of one pixel."""
    x1, y1, x2, y2 = donor.xyxy
    return read_image(donor.image)[y1 - 1 : y2 + 1, x1 - 1 : x2 + 1].copy()


def _surroundings(patch: np.ndarray) -> np.ndarray:
    """The mean colour along each side. The lower one, the ground, counts double."""
    return np.array([side.mean(0) for side in (patch[0], patch[:, 0], patch[:, -1], patch[-1], patch[-1])])


def paste(frame: np.ndarray, taken: np.ndarray, donor: Donor, random: np.random.Generator) -> np.ndarray | None:
    """Paste into `frame`, clear of the boxes `taken`, and give the new box; None where there is no room.

    The object keeps about its size and its row, and so its distance. Along that row it takes the place whose
    surroundings look most like its own, which keeps a pothole on the road.
    """
    patch, (frame_height, frame_width) = cut(donor), frame.shape[:2]
    scale = donor.height * frame_height * random.uniform(0.8, 1.2) / (len(patch) - 2)
    height, width = (max(MIN_SIDE, round((side - 2) * scale)) + 2 for side in patch.shape[:2])
    left = (random.random(TRIES) * (frame_width - width)).astype(int)
    bottom = ((donor.foot + random.uniform(-0.03, 0.03, TRIES)) * frame_height).astype(int) + 1
    places = np.column_stack([left, bottom - height, left + width, bottom])
    free = (places >= 0).all(1) & (places[:, 2:] <= (frame_width, frame_height)).all(1)
    places = places[free & ~intersections(places[:, None], taken).any(1)]
    if not len(places):
        return None
    patch = cv2.resize(patch, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    patch = patch[:, :: random.choice([1, -1])]
    own = _surroundings(patch)
    x1, y1, x2, y2 = min(places, key=lambda p: abs(_surroundings(frame[p[1] : p[3], p[0] : p[2]]) - own).sum())
    frame[y1:y2, x1:x2] = blend(patch, frame[y1:y2, x1:x2], random.uniform(0.7, 1))
    return np.array([x1 + 1, y1 + 1, x2 - 1, y2 - 1], np.float32)
