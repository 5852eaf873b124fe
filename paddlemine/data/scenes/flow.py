"""A conveyor seen from above, with little, moderate or much coal on it."""

import numpy as np

from paddlemine.data.scenes import CLIP_SECONDS, CLIP_SEED
from paddlemine.data.scenes.paint import Canvas

TASK = "cls"
CLASSES = ("little", "moderate", "much")
DEMO = {"size_hw": (128, 224), "epochs": 15}
BELT, COAL = 1, 2


def scene(seed: int, time: float = 0.0) -> tuple[np.ndarray, int]:
    """The load grows with time, within the seed's own class. In the clip, it passes through every class."""
    return scene_with_parts(seed, time)[:2]


def scene_with_parts(seed: int, time: float = 0.0) -> tuple[np.ndarray, int, np.ndarray]:
    """Also a mask of the bare `BELT` and the `COAL` on it."""
    rng = np.random.default_rng(seed)
    canvas = Canvas(rng)
    canvas.fill(canvas.texture((88, 96, 104), 22, 13))
    far, near, half = rng.uniform(0.44, 0.56), rng.uniform(0.42, 0.58), rng.uniform(0.3, 0.36)
    depths = np.linspace(0, 1, 19)

    def band(left: np.ndarray | float, right: np.ndarray | float) -> np.ndarray:
        """The outline between two edges, given in half widths of the belt from its middle."""
        middle, scale = far + (near - far) * depths, half * (0.55 + 0.45 * depths)
        edges = [np.column_stack([middle + edge * scale, depths]) for edge in (left, right)]
        return np.concatenate([edges[0], edges[1][::-1]])

    canvas.polygon(band(-1.08, 1.08), canvas.texture((40, 130, 150), 8, 10), 0)
    canvas.polygon(band(-1, 1), canvas.texture((74, 72, 68), 40, 4), BELT)
    phase = time / CLIP_SECONDS % 1
    level = 3 * phase if seed == CLIP_SEED else seed % 3 + phase  # by seed, so that any three scenes hold every class
    class_id = int(level)
    cover = (0.14, 0.48, 0.84)[class_id] + 0.16 * (level - class_id - 0.5)
    ragged = 0.05 * np.sin(rng.uniform(8, 20, (2, 1)) * (depths - time / 4) + rng.uniform(0, 7, (2, 1)))
    coal = canvas.texture((30, 30, 32), 5, 17, round(90 * time))
    canvas.polygon(band(ragged[0] - cover, ragged[1] + cover), coal, COAL)
    frame, parts = canvas.lit()
    return frame, class_id, parts


def camera() -> dict[str, object]:
    return {"rules": [{"type": "load", "speeds": dict(zip(CLASSES, (60, 80, 100), strict=True)), "dwell": 0.8}]}
