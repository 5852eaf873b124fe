"""A class that fills a region for too long: a pile-up, or a blocked chute."""

from collections.abc import Sequence

import numpy as np

from paddlemine.monitor import settings
from paddlemine.monitor.rules.base import Reading, Rule, graded, require_classes
from paddlemine.monitor.rules.sight import Sight, polygon
from paddlemine.runtime.spec import ModelSpec


class Coverage(Rule):
    settings: settings.Coverage

    def prepare(self, specs: Sequence[ModelSpec]) -> None:
        require_classes(self.settings.subject, specs)

    def read(self, seconds: float, sight: Sight) -> Reading:
        zone, subject = polygon(self.settings.zone, sight.size_hw), sight.mask(self.settings.subject, 0)
        share = int(np.count_nonzero(subject & zone)) / (int(np.count_nonzero(zone)) or 1)
        missing = not zone.any() or self.landmarks.hidden(seconds, sight, subject, zone)
        return Reading(graded(share, self.settings), share, "filled", zone, missing)
