"""A picture and its mask, painted together. Coordinates run from 0 to 1 across and down."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

SIZE_HW = (360, 640)


class Canvas:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.frame = np.zeros((*SIZE_HW, 3), np.uint8)
        self.labels = np.zeros(SIZE_HW, np.uint8)

    def texture(self, colour: Sequence[int], grain: int, depth: float, shift: int = 0) -> np.ndarray:
        """Lumps of `grain` pixels around a BGR colour, moved down by `shift` pixels."""
        lumps = self.rng.standard_normal((SIZE_HW[0] // grain, SIZE_HW[1] // grain), np.float32)
        grey = cv2.convertScaleAbs(cv2.resize(lumps, SIZE_HW[::-1], interpolation=cv2.INTER_CUBIC), None, depth, 128)
        base = np.asarray(colour) * self.rng.uniform(0.85, 1.15) + self.rng.uniform(-6, 6, 3)
        return cv2.transform(np.roll(grey, shift, 0), np.column_stack([np.ones(3), base - 128]))

    def _paint(self, mask: np.ndarray, paint: ArrayLike, class_id: int) -> None:
        paint = np.asarray(paint)
        cv2.copyTo(paint if paint.ndim == 3 else np.full_like(self.frame, paint), mask, self.frame)
        self.labels[mask > 0] = class_id

    @staticmethod
    def _pixels(points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) * SIZE_HW[::-1]).round().astype(np.int32)

    def fill(self, paint: np.ndarray, class_id: int = 0) -> None:
        self._paint(np.ones_like(self.labels), paint, class_id)

    def polygon(self, points: ArrayLike, paint: ArrayLike, class_id: int) -> None:
        self._paint(cv2.fillPoly(np.zeros_like(self.labels), [self._pixels(points)], (1,)), paint, class_id)

    def lines(self, lines: Sequence[ArrayLike], width: float, paint: ArrayLike, class_id: int) -> None:
        """`width` is a share of the picture's height."""
        strokes, thickness = [self._pixels(line) for line in lines], max(1, round(width * SIZE_HW[0]))
        self._paint(cv2.polylines(np.zeros_like(self.labels), strokes, False, (1,), thickness), paint, class_id)

    def lit(self) -> tuple[np.ndarray, np.ndarray]:
        """The frame under one lamp and some dust, and its mask."""
        x, y = self.rng.uniform(0.25, 0.75, 2)
        rows, columns = np.mgrid[0:1:9j, 0:1:16j]
        light = self.rng.uniform(0.45, 0.7) + 0.7 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 0.15)
        gain = cv2.resize(light.astype(np.float32), SIZE_HW[::-1], interpolation=cv2.INTER_CUBIC)
        frame = cv2.convertScaleAbs(self.frame * gain[..., None], None, 1, self.rng.uniform(0, 20))
        return cv2.GaussianBlur(frame, (3, 3), 0.7), self.labels
