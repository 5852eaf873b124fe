"""The frames by brightness and sharpness, and the objects by size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from paddlemine.runtime.spec import Preprocess
from paddlemine.workflow.intervals import Bootstrap

MEASURED_WIDTH = 320
BANDS, MIN_BAND_FRAMES = 4, 5
DISTINCT = 0.2  # frames a few percent darker than the rest differ by their scene, not by their light
SIZE_EDGES = (0, 16, 32, 96, np.inf)  # the side of a square of the object's area, in pixels of the network's input


class Conditions(NamedTuple):
    height: int
    width: int
    brightness: float  # the mean grey level, from 0 to 255
    sharpness: float  # the spread of the Laplacian, in percent of that of the grey levels: darkness alone leaves it


def measure(frame: np.ndarray) -> Conditions:
    height, width = frame.shape[:2]
    size = MEASURED_WIDTH, int(np.clip(MEASURED_WIDTH * height // width, 1, 4 * MEASURED_WIDTH))
    # Halving by area is quick and does not alias; any other ratio by area is slow.
    twice = cv2.resize(frame, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    grey = cv2.resize(cv2.cvtColor(twice, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
    (mean, contrast), edges = cv2.meanStdDev(grey), cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1]
    return Conditions(height, width, mean.item(), 100 * edges.item() / max(contrast.item(), 1))


@dataclass
class Band:
    """Frames whose measure lies from `low` to `high`."""

    low: float
    high: float
    chosen: np.ndarray  # bool (F,)
    example: int  # the frame at the band's median
    distinct: bool  # whether that median is far from the other frames'
    bootstrap: Bootstrap


def frame_bands(values: Sequence[float], whole: Bootstrap) -> list[Band]:
    """Bands of equal width, rising. Unlike bands of equal count, they keep a few dark frames apart from the rest."""
    measures = np.round(values)
    low, high = np.quantile(measures, [0.02, 0.98])
    places = np.digitize(measures, np.linspace(low, high, BANDS + 1)[1:-1], right=True)
    while len(used := np.unique(places)) > 1:
        counts, centres = np.bincount(places)[used], [measures[places == place].mean() for place in used]
        if counts.min() >= MIN_BAND_FRAMES:
            break
        nearest = np.argsort(abs(centres - centres[counts.argmin()]))[1]
        places[places == used[counts.argmin()]] = used[nearest]
    bands = []
    for place in np.unique(places):
        chosen = places == place
        rising = np.flatnonzero(chosen)[np.argsort(measures[chosen], kind="stable")]
        low, high, example = measures[rising[0]], measures[rising[-1]], int(rising[len(rising) // 2])
        medians = measures[example], np.median(measures[~chosen] if not chosen.all() else measures)
        distinct = bool(min(medians) < (1 - DISTINCT) * max(medians))
        bands.append(Band(float(low), float(high), chosen, example, distinct, whole.within(chosen)))
    return bands


class SizeBand(NamedTuple):
    low: float
    high: float
    objects: np.ndarray


def size_bands(objects: np.ndarray, conditions: Sequence[Conditions], preprocess: Preprocess) -> list[SizeBand]:
    """Size is taken at the network's input, where a larger `--size` can mend it. Empty for objects without a size."""
    scale = np.array([np.prod(preprocess.content_hw(each[:2])) / (each.height * each.width) for each in conditions])
    sides = np.sqrt(objects["area"] * scale[objects["frame"]])
    bands = [SizeBand(low, high, objects[(sides >= low) & (sides < high)]) for low, high in pairwise(SIZE_EDGES)]
    return bands if sides.any() else []
