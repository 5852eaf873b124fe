"""Whether a picture is fit to judge by: dark, glaring, covered, blurred, moved or frozen.

Each frame is compared with fixed limits, and with what is usual for this camera, which is learnt from healthy frames.
"""

import numpy as np

from paddlemine.monitor.freezing import Freezing
from paddlemine.monitor.measures import FLAT, GRID, Measures, contrast, tiles
from paddlemine.monitor.rules.timing import Usual
from paddlemine.monitor.states import Fault

USUAL_S, VIEW_S, WARM_UP = 1800.0, 120.0, 3  # the last is in frames
# Grey levels.
DARK, DIM = 28, 60
# Shares of the picture.
GLARE, MORE_GLARE, COVERED, MOSTLY_FLAT, LANDMARKS = 0.6, 0.25, 0.45, 0.97, 0.1
SOFT = 0.27  # of `Measures.sharpness`


class Health:
    """Call it on each frame in turn. It gives the frame's fault; how long one must last is the caller's business."""

    def __init__(self, moving: bool = False, ignore: tuple[Fault, ...] = ()) -> None:
        self._moving, self._ignore, self._freezing = moving, ignore, Freezing()
        self._slowly, self._view = Usual(USUAL_S), Usual(VIEW_S)
        self._usual = Measures.nothing()
        self._steady = np.zeros(GRID[::-1], np.float32)  # how often each tile looks as usual: a running belt never does

    def __call__(self, seconds: float, grey: np.ndarray, now: Measures) -> Fault | None:
        usual = self._usual
        known = self._slowly.count >= WARM_UP
        fixed = known and not self._moving
        spread = contrast(usual.pattern)
        alike = tiles(now.pattern * usual.pattern) > 0.6 * now.detail * spread
        landmarks = (self._steady > 0.8) & (spread > 2 * FLAT)
        # Against the light that there is now, so that dimming or thin dust is not taken for a cover.
        detailed, gain = usual.detail > 2 * FLAT, min(now.brightness / (usual.brightness + 1), 1)
        blank = detailed & (now.detail < np.minimum(0.2 * gain * usual.detail, 2 * FLAT))
        faults: dict[Fault, object] = {
            "dark": now.brightness < DARK or (known and now.brightness < min(DIM, 0.3 * usual.brightness)),
            "glaring": now.white > GLARE or (fixed and now.white > usual.white + MORE_GLARE),
            "covered": (now.detail < FLAT).mean() > MOSTLY_FLAT
            or (known and blank.sum() > (0.7 if self._moving else COVERED) * max(detailed.sum(), 0.2 * blank.size)),
            "blurred": now.sharpness < SOFT or (fixed and now.sharpness < 0.5 * usual.sharpness),
            "moved": fixed and landmarks.mean() >= LANDMARKS and alike[landmarks].mean() < 0.45,
        }
        fault = next((name for name, found in faults.items() if found and name not in self._ignore), None)
        if fault:  # a black picture stands still too, and must not teach that this camera's healthy ones do
            self._freezing.forget()
        elif "frozen" not in self._ignore and self._freezing(seconds, grey):
            fault = "frozen"
        else:
            self._learn(seconds, now, alike)
        return fault

    def _learn(self, seconds: float, now: Measures, alike: np.ndarray) -> None:
        usual, slowly, view = self._usual, self._slowly.weight(seconds), self._view.weight(seconds)
        usual.brightness += slowly * (now.brightness - usual.brightness)
        usual.white += slowly * (now.white - usual.white)
        usual.sharpness += slowly * (now.sharpness - usual.sharpness)
        usual.detail += slowly * (now.detail - usual.detail)
        usual.pattern += view * (now.pattern - usual.pattern)
        self._steady += view * ((alike | (self._view.count == 1)) - self._steady)
