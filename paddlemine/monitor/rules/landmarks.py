"""Whether a drawn zone is in view. No model reports on it, so go by what stands still in it: rails, edges, the wall."""

import cv2
import numpy as np

from paddlemine.monitor.measures import FLAT, Measures, contrast, tiles
from paddlemine.monitor.rules.sight import Sight, grown
from paddlemine.monitor.rules.timing import Usual
from paddlemine.monitor.site import Camera

USUAL_S, SETTLE_S = 1800.0, 60.0
STEADY = 0.8  # of a tile's detail stays in place: coal on a belt, or a trolley that came and went, is no landmark
FADED, BACK = 0.3, 0.45  # of a landmark's usual contrast. The gap keeps dust that wavers from being learnt
DIMMEST = 0.3  # of its usual light: down to here, less light excuses less contrast
BLEED = 0.08  # of the picture's height: an outline shows in the coarse pattern this far away
LEAST_TILES, MOST_FADED = 2, 0.5  # of a place's landmarks
SHARP = 1.0  # grey levels of grain that stays in place. Dust, and mud on the lens, have none of their own
SAME = 0.6  # a correlation, or a share of a contrast


def _touched(mask: np.ndarray) -> np.ndarray:
    return tiles(mask.view(np.uint8) * np.uint8(255)) > 0


class _Mean:
    """Each tile's mean look, over the frames in which it was free."""

    def __init__(self) -> None:
        self.look, self._span = Measures.nothing(), Usual(USUAL_S)
        self.energy, self._mass = np.zeros((2, *self.look.detail.shape), np.float32)  # energy: the mean square detail

    def learn(self, seconds: float, now: Measures, free: np.ndarray) -> None:
        weight = self._span.weight(seconds) * free.astype(np.float32)
        self._mass += weight * (1 - self._mass)
        self._blend(now, now.detail**2, weight / np.maximum(self._mass, 1e-9))

    def adopt(self, other: "_Mean", where: np.ndarray) -> None:
        self._blend(other.look, other.energy, where.astype(np.float32))

    def _blend(self, look: Measures, energy: np.ndarray, weight: np.ndarray) -> None:
        own = self.look
        pairs = (self.energy, energy), (own.light, look.light), (own.pattern, look.pattern), (own.grain, look.grain)
        for mean, new in pairs:
            mean += cv2.resize(weight, mean.shape[::-1], interpolation=cv2.INTER_NEAREST) * (new - mean)


def _in_plain_view(now: Measures, lately: Measures, usual: Measures) -> np.ndarray:
    """The tiles whose steady grain is not just their usual grain, fainter, which is all that dust lets through."""
    grain, before = contrast(lately.grain), contrast(usual.grain)
    veiled = (tiles(lately.grain * usual.grain) > SAME * grain * before) & (grain < SAME * before)
    return (grain > SHARP) & ~veiled & (now.detail > STEADY * contrast(lately.pattern))


class Landmarks:
    def __init__(self, camera: Camera) -> None:
        self._applies = not camera.moving and "covered" not in camera.ignore
        self._usual = _Mean()
        self._lately: tuple[float, _Mean] | None = None  # since when a place has been hidden, and how it has looked

    def hidden(self, seconds: float, sight: Sight, subject: np.ndarray, *places: np.ndarray) -> bool:
        """Call it on each frame: whether any of `places` has faded, as in dust or steam. Masks are bool (H, W)."""
        now, usual = sight.picture, self._usual.look
        if now is None or not self._applies:
            return False
        spread, free = contrast(usual.pattern), ~_touched(grown(subject, round(BLEED * len(subject))))
        landmarks = (spread > 2 * FLAT) & (spread**2 > STEADY * self._usual.energy) & free
        least = BACK if self._lately else FADED
        faded = landmarks & (now.detail < least * spread * (now.light / (usual.light + 1)).clip(DIMMEST, 1))
        if faded.any():
            faded &= tiles(sight.others("background").astype(np.float32)) < 0.5  # a model still knows what is there
            for place in map(_touched, places):
                if (faded & place).sum() >= max(LEAST_TILES, MOST_FADED * (landmarks & place).sum()):
                    self._reconsider(seconds, now, free, faded & place)
                    return True  # and learn nothing, or dust that lasts would become usual
        self._lately = None
        self._usual.learn(seconds, now, free)  # whoever stands there is not learnt
        return False

    def _reconsider(self, seconds: float, now: Measures, free: np.ndarray, faded: np.ndarray) -> None:
        """A parked machine that leaves, or a stopped belt that runs empty, takes its landmarks away for good."""
        since, lately = self._lately = self._lately or (seconds, _Mean())
        lately.learn(seconds, now, free)
        if seconds - since >= SETTLE_S:
            if _in_plain_view(now, lately.look, self._usual.look)[faded].mean() > MOST_FADED:
                self._usual.adopt(lately, faded)
            self._lately = None
