"""What every rule has: a reading of one frame, and a state that follows the readings through time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from paddlemine.monitor.rules.landmarks import Landmarks
from paddlemine.monitor.rules.sight import Sight
from paddlemine.monitor.rules.timing import Latch
from paddlemine.monitor.settings import TwoLevels
from paddlemine.monitor.site import Camera
from paddlemine.monitor.states import RANK, Level, RuleState
from paddlemine.runtime.spec import ModelSpec


@dataclass(frozen=True)
class Reading:
    level: Level = "clear"
    value: float | None = None
    detail: str = ""
    zone: np.ndarray | None = None  # bool (H, W), to draw
    missing: bool = False  # the zone is out of view, so `clear` means nothing


def graded(value: float, settings: TwoLevels) -> Level:
    return "alarm" if value >= settings.alarm else "warning" if value >= settings.warning else "clear"


def require_classes(names: Sequence[str], specs: Sequence[ModelSpec], tasks: Sequence[str] = ("seg", "det")) -> None:
    known = list(dict.fromkeys(name for spec in specs if spec.task in tasks for name in spec.classes))
    if absent := [name for name in names if name not in known]:
        kind = "segmenter or detector" if "det" in tasks else "segmenter"
        raise ValueError(f"no {kind} of this camera has the class {absent[0]}. They have: {', '.join(known) or 'none'}")


def require_apart(subject: Sequence[str], zone: object, specs: Sequence[ModelSpec]) -> None:
    require_classes([*subject, *([zone] if isinstance(zone, str) else [])], specs)
    if zone in subject:
        raise ValueError(f"{zone} is both its subject and its zone")


class Rule:
    """Raises ValueError if the camera's models cannot serve it."""

    def __init__(self, settings: Any, camera: Camera, specs: Sequence[ModelSpec]) -> None:
        self.settings, self.moving = settings, camera.moving
        self.state = RuleState(camera.name, settings.name, settings.type).blinded()
        self._latch = Latch(getattr(settings, "hold", 0), getattr(settings, "release", 0))
        self._details: dict[Level, str] = {}  # what was last seen at each level
        self.landmarks = Landmarks(camera)  # for a zone that is a polygon
        self.prepare(specs)

    def prepare(self, specs: Sequence[ModelSpec]) -> None:
        raise NotImplementedError

    def read(self, seconds: float, sight: Sight) -> Reading:
        raise NotImplementedError

    def update(self, seconds: float, reading: Reading, blind: bool = False) -> RuleState:
        """While the camera is at fault, a danger that shows all the same is raised, but none is withdrawn."""
        level = self._latch(seconds, reading.level, not (blind or reading.missing))
        self._details[reading.level] = reading.detail
        detail = self._details.get(level, "") if RANK[level] else ""
        value = None if reading.value is None else round(float(reading.value), 4)
        self.state = replace(self.state, level=level, blind=False, value=value, detail=detail)
        return self.skip(True) if blind else self.state

    def skip(self, blind: bool) -> RuleState:
        """For a frame that cannot be read: a passing one, or one of a camera at fault."""
        self._latch.doubt(blind)
        self.state = self.state.blinded() if blind else self.state
        return self.state
