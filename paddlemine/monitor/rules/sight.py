"""What a camera's models found in one frame, as masks by class name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from paddlemine.monitor.measures import Measures
from paddlemine.runtime.cls.result import Classification
from paddlemine.runtime.det.result import Detections
from paddlemine.runtime.seg.result import Segmentation
from paddlemine.runtime.spec import Size

Points = Sequence[tuple[float, float]]
SPECK = 0.0005  # of the picture
TOUCH = 0.006  # of the picture's height: two masks that meet can be this far apart
LIMB, REACH = 0.2, 0.35  # a hand's least area, as a share of `min_area`, and an arm's length, as one of the body's


@lru_cache(maxsize=256)
def _filled(points: tuple[tuple[float, float], ...], size_hw: Size) -> np.ndarray:
    pixels = (np.array(points) * size_hw[::-1] - 0.5).round().astype(np.int32)
    mask = cv2.fillPoly(np.zeros(size_hw, np.uint8), [pixels], (1,)).view(bool)
    mask.flags.writeable = False
    return mask


def polygon(points: Points, size_hw: Size) -> np.ndarray:
    return _filled(tuple(points), size_hw)


def outlines(mask: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _inside(mask: np.ndarray, pieces: Sequence[np.ndarray]) -> np.ndarray:
    return mask & cv2.drawContours(np.zeros(mask.shape, np.uint8), pieces, -1, (1,), cv2.FILLED).view(bool)


def without_specks(mask: np.ndarray, share: float) -> np.ndarray:
    """Without the patches whose outline holds less than `share` of the picture."""
    pieces = outlines(mask)
    kept = [p for p in pieces if cv2.contourArea(p) + cv2.arcLength(p, True) / 2 + 1 >= share * mask.size]
    return mask if len(kept) == len(pieces) else _inside(mask, kept)


def touching(mask: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The patches that overlap `other`; all of them if none does."""
    pieces = outlines(mask)
    kept = [piece for piece in pieces if len(pieces) > 1 and _inside(other, [piece]).any()]
    return _inside(mask, kept) if kept else mask


def grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)


def hull(mask: np.ndarray) -> np.ndarray:
    filled = np.zeros(mask.shape, np.uint8)
    if pieces := outlines(mask):
        cv2.fillConvexPoly(filled, cv2.convexHull(np.concatenate(pieces)), (1,))
    return filled.view(bool)


def edges(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """float (H,) twice: each row's first column, and the one past its last. NaN in an empty row."""
    left, right, filled = mask.argmax(1), mask.shape[1] - mask[:, ::-1].argmax(1), mask.any(1)
    return np.where(filled, left, np.nan), np.where(filled, right, np.nan)


@dataclass(frozen=True)
class Sight:
    results: Sequence[Any]  # one for each model, all at `size_hw`
    size_hw: Size
    picture: Measures | None = None

    def _segmented(self, names: Sequence[str], min_area: float) -> np.ndarray:
        mask = np.zeros(self.size_hw, bool)
        for result in self.results:
            if isinstance(result, Segmentation):
                for name in set(names) & set(result.classes):
                    mask |= result.labels == result.classes.index(name)
        return without_specks(mask, min_area)

    def _detected(self, names: Sequence[str]) -> list[list[int]]:
        return [
            [*np.floor(box[:2]).astype(int).tolist(), *np.ceil(box[2:]).astype(int).tolist()]
            for result in self.results
            if isinstance(result, Detections)
            for box, class_id in zip(result.xyxy, result.class_ids, strict=True)
            if result.classes[class_id] in names
        ]

    def mask(self, names: Sequence[str], min_area: float = SPECK) -> np.ndarray:
        """bool (H, W): where any model puts any of these classes. A box counts whole, however small."""
        mask = self._segmented(names, min_area)
        for x1, y1, x2, y2 in self._detected(names):
            mask[y1:y2, x1:x2] = True
        return mask

    def bodies(self, names: Sequence[str], min_area: float) -> np.ndarray:
        """As `mask`, and with the smaller patches within a body's reach: a model may find a hand and lose the arm."""
        mask, reach = self.mask(names, min_area), np.zeros(self.size_hw, bool)
        for x, y, width, height in map(cv2.boundingRect, outlines(mask)):
            arm = round(REACH * max(width, height))
            reach[max(y - arm, 0) : y + height + arm, max(x - arm, 0) : x + width + arm] = True
        return mask | (reach & self._segmented(names, LIMB * min_area))

    def boxes(self, names: Sequence[str], min_area: float = SPECK) -> list[list[int]]:
        """xyxy of each detection and of each patch of a mask."""
        patches = map(cv2.boundingRect, outlines(self._segmented(names, min_area)))
        return [[x, y, x + width, y + height] for x, y, width, height in patches] + self._detected(names)

    def others(self, name: str) -> np.ndarray:
        """Where something is found that is neither `name` nor the background, and so may hide `name`."""
        found = [result for result in self.results if not isinstance(result, Classification)]
        return self.mask([other for result in found for other in result.classes if other not in (name, "background")])
