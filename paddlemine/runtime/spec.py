"""What a model is, apart from its weights: its task, its classes, and how a frame becomes its input."""

from typing import Any, Literal

import cv2
import numpy as np
from pydantic import Field, PositiveInt

from paddlemine.common.text import Schema

TaskName = Literal["seg", "det", "cls"]
Size = tuple[int, int]  # height, width


class Preprocess(Schema):
    """Frames are scaled, never cropped. The exported graph takes the uint8 result and normalises it itself."""

    size_hw: tuple[PositiveInt, PositiveInt]
    pad: int | None = None  # None stretches the frame; a grey level keeps its shape and fills the right or bottom
    mean: tuple[float, float, float]  # RGB, for pixels from 0 to 1
    std: tuple[float, float, float]

    def content_hw(self, frame_hw: Size) -> Size:
        """The part of the input, from its top left, that a frame of this size fills."""
        if self.pad is None:
            return self.size_hw
        scale = min(self.size_hw[0] / frame_hw[0], self.size_hw[1] / frame_hw[1])
        return max(1, round(frame_hw[0] * scale)), max(1, round(frame_hw[1] * scale))

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        """BGR uint8 (H, W, 3) of any size to BGR uint8 of `size_hw`."""
        height, width = self.content_hw(frame.shape[:2])
        pixels = cv2.resize(frame, (width, height), interpolation=cv2.INTER_LINEAR)
        if (height, width) == self.size_hw:
            return pixels
        bottom, right = self.size_hw[0] - height, self.size_hw[1] - width
        return cv2.copyMakeBorder(pixels, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=(self.pad,) * 3)


class ModelSpec(Schema):
    task: TaskName
    classes: list[str]
    preprocess: Preprocess
    postprocess: dict[str, Any] = Field(
        default_factory=dict
    )  # the task's own settings, such as a detector's thresholds
