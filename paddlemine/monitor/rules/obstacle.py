"""An object in the corridor ahead of a vehicle, or a break in its track."""

from collections.abc import Sequence

import numpy as np

from paddlemine.monitor import settings
from paddlemine.monitor.rules.base import Reading, Rule, require_apart
from paddlemine.monitor.rules.sight import TOUCH, Sight, edges, polygon
from paddlemine.monitor.rules.timing import Usual
from paddlemine.monitor.rules.zone import SMALLEST
from paddlemine.runtime.spec import ModelSpec

# Shares of the picture's height, but for FEET, which is of a box's.
BREAK, BEYOND, RETREAT, FEET = 0.03, 0.03, 0.1, 0.15
ASIDE = 0.15  # of the picture's width: a patch farther to the side does not continue the track
LEAST_REACH = 0.5  # of the usual
USUAL_S = 300.0  # long, so that a slow approach to a fall is not learnt as usual


def follow(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """A track's left and right edges in each row, the rows that show it, and whether it is broken on the way.

    The edges run on across gaps, down to the vehicle, and a little past the far end: an obstacle hides those parts.
    """
    (left, right), (height, width) = edges(mask), mask.shape
    rows = np.flatnonzero(np.isfinite(left))
    pieces = np.split(rows, np.flatnonzero(np.diff(rows) > BREAK * height) + 1)
    main = max(range(len(pieces)), key=lambda index: (right - left)[pieces[index]].sum())
    track = pieces[main:]
    for piece in pieces[:main][::-1]:
        near, far = track[0][0], piece[-1]
        if max(left[far] - right[near], left[near] - right[far]) < ASIDE * width:
            track.insert(0, piece)
    rows, every = np.concatenate(track), np.arange(height)
    ahead = np.where(every >= rows[0] - BEYOND * height, 1, np.nan)
    left, right = (np.interp(every, rows, edge[rows]) * ahead for edge in (left, right))
    return left, right, rows, len(track) > 1


def clearance(box: Sequence[int], left: np.ndarray, right: np.ndarray) -> float:
    """From where a box meets the ground to the corridor, in widths of the corridor there. 0 is inside."""
    x1, y1, x2, y2 = box
    feet = slice(max(y2 - max(1, round(FEET * (y2 - y1))), 0), y2)
    apart = np.maximum(left[feet] - x2, x1 - right[feet]) - TOUCH * len(left)
    return float(np.nanmin(apart.clip(0) / (right - left)[feet], initial=np.inf))


class Obstacle(Rule):
    settings: settings.Obstacle

    def prepare(self, specs: Sequence[ModelSpec]) -> None:
        zone = self.settings.zone
        detected = [name for spec in specs if spec.task == "det" for name in spec.classes if name != zone]
        self._subject = self.settings.subject or detected
        require_apart(self._subject, zone, specs)
        segmented = {name for spec in specs if spec.task == "seg" for name in spec.classes} - {"background", str(zone)}
        if not self._subject and (segmented or not isinstance(zone, str)):
            raise ValueError("it has no detector: name in `subject` the classes that are obstacles")
        self._edges: tuple[np.ndarray, np.ndarray] | None = None
        self._usual, self._reach, self._foot = Usual(USUAL_S), 0.0, 0.0

    def read(self, seconds: float, sight: Sight) -> Reading:
        zone, (height, width) = self.settings.zone, sight.size_hw
        if isinstance(zone, str):
            mask = sight.mask([zone])
            missing = bool(np.count_nonzero(mask) <= SMALLEST * mask.size)
        else:
            mask = polygon(zone, sight.size_hw)
            missing = not mask.any() or self.landmarks.hidden(seconds, sight, sight.mask(self._subject), mask)
        reach, broken = None, False
        if not missing:
            left, right, rows, broken = follow(mask)
            self._edges, reach, foot = (left, right), 1 - rows[0] / height, rows[-1] / height
            broken |= reach < (self.settings.reach or LEAST_REACH * self._reach) or foot < self._foot - RETREAT
            if not broken:
                weight = self._usual.weight(seconds)
                self._reach += weight * (reach - self._reach)
                self._foot += weight * (foot - self._foot)
        if self._edges is None or len(self._edges[0]) != height:
            return Reading(missing=True)
        left, right = self._edges  # the last that were seen, if a truck now hides the whole track
        corridor = (np.arange(width) >= left[:, None]) & (np.arange(width) < right[:, None])
        boxes = sight.boxes(self._subject, self.settings.min_area)
        nearest = min((clearance(box, left, right) for box in boxes), default=np.inf)
        if nearest == 0 or broken:
            return Reading("alarm", reach, "break" if nearest else "inside", corridor, missing)
        return Reading("warning" if nearest < self.settings.margin else "clear", reach, "near", corridor, missing)
