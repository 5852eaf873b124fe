"""Whether a drawn zone is in view. No model reports on it, so go by what stands still in it: rails, edges, the wall."""

import numpy as np

from paddlemine.monitor.measures import FLAT, Measures, contrast, tiles
from paddlemine.monitor.rules.sight import Sight, grown
from paddlemine.monitor.rules.timing import Usual
from paddlemine.monitor.site import Camera

USUAL_S = 1800.0
STEADY = 0.8  # of a tile's detail stays in place: coal on a belt, or a trolley that came and went, is no landmark
FADED = 0.3  # of a landmark's usual contrast
DIMMEST = 0.3  # of its usual light: down to here, less light excuses less contrast
BLEED = 0.08  # of the picture's height: an outline shows in the coarse pattern this far away
LEAST_TILES, MOST_FADED = 2, 0.5  # of a place's landmarks


def _touched(mask: np.ndarray) -> np.ndarray:
    return tiles(mask.view(np.uint8) * np.uint8(255)) > 0


class Landmarks:
    def __init__(self, camera: Camera) -> None:
        self._applies = not camera.moving and "covered" not in camera.ignore
        self._usual, self._span = Measures.nothing(), Usual(USUAL_S)
        self._energy = np.zeros_like(self._usual.detail)  # the mean square of each tile's detail

    def hidden(self, seconds: float, sight: Sight, subject: np.ndarray, *places: np.ndarray) -> bool:
        """Call it on each frame: whether any of `places` has faded, as in dust or steam. Masks are bool (H, W)."""
        now, usual = sight.picture, self._usual
        if now is None or not self._applies:
            return False
        spread, free = contrast(usual.pattern), ~_touched(grown(subject, round(BLEED * len(subject))))
        landmarks = (spread > 2 * FLAT) & (spread**2 > STEADY * self._energy) & free
        faded = landmarks & (now.detail < FADED * spread * (now.light / (usual.light + 1)).clip(DIMMEST, 1))
        if faded.any():
            faded &= tiles(sight.others("background").astype(np.float32)) < 0.5  # a model still knows what is there
            for place in map(_touched, places):
                if (faded & place).sum() >= max(LEAST_TILES, MOST_FADED * (landmarks & place).sum()):
                    return True  # and learn nothing, or dust that lasts would become usual
        weight = self._span.weight(seconds) * free.astype(np.float32)  # whoever stands there is not learnt
        self._energy += weight * (now.detail**2 - self._energy)
        usual.light += weight * (now.light - usual.light)
        usual.pattern += np.kron(weight, np.ones((10, 10), np.float32)) * (now.pattern - usual.pattern)
        return False
