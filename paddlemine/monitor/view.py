"""One analysed frame, kept so that it can be drawn if anybody asks."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from paddlemine.monitor.states import CameraState, Level, RuleState
from paddlemine.runtime.drawing import Colour, caption, caption_height
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import task_for

WORK_SIDE, SHOWN_SIDE = 640, 1280  # the longer side at which rules look, and at which people do
COLOURS: dict[Level, Colour] = {
    "unknown": (200, 60, 150),
    "clear": (70, 170, 40),
    "warning": (0, 200, 255),
    "alarm": (30, 30, 230),
}


def within(frame: np.ndarray, side: int) -> np.ndarray:
    if (scale := side / max(frame.shape[:2])) >= 1:
        return frame
    size = max(1, round(frame.shape[1] * scale)), max(1, round(frame.shape[0] * scale))
    return cv2.resize(frame, size, interpolation=cv2.INTER_LINEAR if scale >= 0.5 else cv2.INTER_AREA)


def words(rule: RuleState) -> str:
    """A rule's state in a line."""
    notes = [rule.detail] if rule.detail else []
    if rule.request is not None:
        notes += [f"speed request {rule.request}%", *["fallback"] * rule.fallback, *["held"] * rule.held]
    if rule.type == "interface" and rule.value is not None:
        notes.append(f"height {rule.value:.1%}")
    if rule.blind and rule.open and rule.type != "camera":
        notes.append("blind")
    return f"{rule.name}: {rule.level}" + (f" ({', '.join(notes)})" if notes else "")


class View:
    def __init__(self, frame: np.ndarray) -> None:
        self.frame, self.small = frame, within(frame, WORK_SIDE)
        self.zones: list[np.ndarray | None] = []  # one for each rule, at the size of `small`
        self._outputs: list[tuple[ModelSpec, list[np.ndarray]]] = []

    def analyse(self, models: Sequence[Model]) -> list[Any]:
        """The models get the whole frame, as in training. Only their results are small."""
        self._outputs = [(model.spec, model.outputs(self.frame)) for model in models]
        return self._results(self.small.shape[:2])

    def _results(self, size_hw: Size) -> list[Any]:
        return [task_for(spec.task).decode(outputs, size_hw, spec) for spec, outputs in self._outputs]

    def draw(self, state: CameraState, overlay: bool = True) -> np.ndarray:
        canvas = within(self.frame, SHOWN_SIDE)
        if not overlay:
            return canvas
        canvas, line = canvas.copy(), caption_height(canvas)
        for result in self._results(canvas.shape[:2]):
            canvas = result.draw(canvas)
        for zone, rule in zip(self.zones, state.rules[1:], strict=False):
            if zone is not None:
                rings = cv2.findContours(zone.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
                rings = [((ring + 0.5) * len(canvas) / len(zone)).astype(np.int32) for ring in rings]
                cv2.polylines(canvas, rings, True, COLOURS[rule.level], max(2, line // 8))
        for row, rule in enumerate(reversed(state.rules), 1):
            caption(canvas, words(rule), (0, len(canvas) - row * line), COLOURS[rule.level])
        return canvas
