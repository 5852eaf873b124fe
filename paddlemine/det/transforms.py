"""Transforms for the readers. Sizes are height and width; images are RGB, as PaddleDetection decodes them."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from ppdet.data import transform

from paddlemine.data import effects
from paddlemine.det.dataset import Record, fitted, letterbox
from paddlemine.runtime.det.boxes import areas


class Letterbox:
    """The runtime's own scaling and padding. The stock `Resize` and `Pad` fail on a portrait frame in a wide input."""

    def __init__(self, size: Sequence[int], fill: int = 114) -> None:
        self.preprocess = letterbox(size, fill)

    def __call__(self, record: Record) -> Record:
        frame_hw = record["image"].shape[:2]
        content = np.array(self.preprocess.content_hw(frame_hw), np.float32)
        scale = content / np.array(frame_hw, np.float32)
        return record | {"image": self.preprocess(record["image"]), "im_shape": content, "scale_factor": scale}


class ScaledMosaic:
    """Reads frames and lays them on the input, each scaled, flipped and shifted at random.

    Until the reader's `mosaic_epoch` four frames share the input, with the chance `mosaic`; otherwise there is one.
    A box that keeps less than `min_visible` of its area is dropped.
    """

    def __init__(
        self,
        size: Sequence[int],
        scale: Sequence[float] = (0.5, 1.5),
        aspect: float = 1.0,
        mosaic: float = 1.0,
        flip: float = 0.5,
        min_visible: float = 0.2,
        fill: int = 114,
    ) -> None:
        if not 0 < scale[0] <= scale[1] or aspect <= 0:
            raise ValueError("ScaledMosaic needs a rising pair above 0 as its scale, and an aspect above 0")
        self.size, self.scale, self.aspect, self.mosaic = size, scale, aspect, mosaic
        self.flip, self.min_visible, self.fill = flip, min_visible, fill

    def __call__(self, records: Record | list[Record]) -> Record:
        records = records if isinstance(records, list) else [records]
        height, width = self.size
        tiles = [(0, 0, width, height)]
        if len(records) >= 4 and np.random.random() < self.mosaic:
            x, y = (np.random.uniform(0.25, 0.75, 2) * (width, height)).astype(int).tolist()
            tiles = [(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)]
        canvas = np.empty((height, width, 3), np.uint8)
        placed = [self._place(fitted(records[index], self.size), canvas, tile) for index, tile in enumerate(tiles)]
        boxes, classes = map(np.concatenate, zip(*placed, strict=True))
        return {"image": canvas, "gt_bbox": boxes, "gt_class": classes}

    def _place(self, record: Record, canvas: np.ndarray, tile: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        left, top, right, bottom = tile
        room, sides = np.array([right - left, bottom - top]), np.array(record["image"].shape[1::-1])
        scale = np.random.uniform(self.scale[0], self.scale[1]) * self.aspect ** (
            np.random.uniform(-0.5, 0.5) * np.array([1, -1])
        )
        shift = np.random.random(2) * (room - sides * scale)
        if np.random.random() < self.flip:
            shift[0], scale[0] = shift[0] + sides[0] * scale[0], -scale[0]
        matrix = np.column_stack([np.diag(scale), shift + (scale - 1) / 2])  # OpenCV maps the centres of pixels
        canvas[top:bottom, left:right] = cv2.warpAffine(
            record["image"], matrix, room.tolist(), borderValue=(self.fill,) * 3
        )
        whole = np.sort(record["gt_bbox"].reshape(-1, 2, 2) * scale + shift, 1)
        whole, seen = whole.reshape(-1, 4), whole.clip(0, room).reshape(-1, 4)
        kept = areas(seen) > self.min_visible * areas(whole)
        return (seen[kept] + [left, top] * 2).astype(np.float32), record["gt_class"][kept]


class JitterHSV:
    """Turns the hue by up to `hue` of the circle, and scales saturation and value by up to their shares."""

    def __init__(self, hue: float = 0.015, saturation: float = 0.7, value: float = 0.4) -> None:
        self.limits = np.array([hue, saturation, value])

    def __call__(self, record: Record) -> Record:
        hue, saturation, value = np.random.uniform(-self.limits, self.limits)
        levels = np.arange(256)
        table = np.dstack([(levels + hue * 180).round() % 180, levels * (1 + saturation), levels * (1 + value)])
        hsv = cv2.LUT(cv2.cvtColor(record["image"], cv2.COLOR_RGB2HSV), table.clip(0, 255).astype(np.uint8))
        return record | {"image": cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)}


class MineEffects:
    """Dust, glare, darkness and the like, under the keys of `effects.MineEffects`."""

    def __init__(self, **options: Any) -> None:
        self.apply = effects.MineEffects.of(options)

    def __call__(self, record: Record) -> Record:
        return record | {"image": self.apply(record["image"])}


class PadBoxes:
    """Gives a batch's frames equally many boxes, by adding boxes of no area. Unlike `PadGT`, at least one."""

    def __call__(self, records: list[Record]) -> list[Any]:
        count = max(1, *(len(record["gt_bbox"]) for record in records))
        for record in records:
            for key in ("gt_bbox", "gt_class"):
                record[key] = np.pad(record[key], ((0, count - len(record[key])), (0, 0)))
        return records


for _operator in (Letterbox, ScaledMosaic, JitterHSV, MineEffects, PadBoxes):
    setattr(transform, _operator.__name__, _operator)  # where the readers look up a transform's name
