"""A subject near a zone, then touching it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from paddlemine.monitor import settings
from paddlemine.monitor.rules.base import Reading, Rule, require_apart
from paddlemine.monitor.rules.sight import TOUCH, Sight, grown, polygon, touching
from paddlemine.monitor.rules.zone import SMALLEST, RememberedZone
from paddlemine.runtime.spec import ModelSpec


def gap(subject: np.ndarray, zone: np.ndarray) -> float | None:
    """The least distance between two masks, in picture heights. None if either is empty."""
    if not (subject.any() and zone.any()):
        return None
    distances = cv2.distanceTransform((~zone).view(np.uint8), cv2.DIST_L2, 5)
    return max(cv2.minMaxLoc(distances, subject.view(np.uint8))[0] - 1, 0) / len(zone)


class Contact(Rule):
    settings: settings.Contact

    def prepare(self, specs: Sequence[ModelSpec]) -> None:
        require_apart(self.settings.subject, self.settings.zone, specs)
        self._zone = RememberedZone(self.moving)
        self._touched = np.zeros((0, 0), bool)  # whoever last touched a drawn zone

    def read(self, seconds: float, sight: Sight) -> Reading:
        subject = sight.bodies(self.settings.subject, self.settings.min_area)
        if isinstance(self.settings.zone, str):
            zone, missing = self._zone(seconds, sight.mask([self.settings.zone], SMALLEST), subject)
        else:
            zone = polygon(self.settings.zone, sight.size_hw)
            last = [self._touched] if self.state.level == "alarm" else []
            missing = self.landmarks.hidden(seconds, sight, subject, zone, *last)
        for points in self.settings.exempt:
            allowed = polygon(points, sight.size_hw)
            zone, subject = zone & ~allowed, subject & ~allowed
        distance, missing = gap(subject, zone), missing or not zone.any()
        if distance is not None and distance <= TOUCH:
            self._zone.touch()
            self._touched = touching(subject, grown(zone, math.ceil(TOUCH * len(zone)) + 1))
            return Reading("alarm", 0, "touching", zone, missing)
        missing |= self.state.level == "alarm" and self._zone.obscured()
        if distance is None or distance > self.settings.near:
            return Reading("clear", distance, "", zone, missing)
        return Reading("warning", distance, "near", zone, missing)
