"""What a mine does to a picture, simulated. `eval --stress` and the training transforms share these.

Each effect takes a BGR uint8 frame, a strength and a generator, and gives a new frame. Strength 1 is the stress test's.
Lengths are shares of the frame's side, the root of its area, so an effect means the same at any size. Nothing moves,
so labels hold. Changing a number here changes every user's stress scores.
"""

import math
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

SENSOR_SIDE = 416  # noise and compression have a grain: that of a camera of about 480 × 360
VEIL_SIDE = 96  # smooth layers are painted this small, and enlarged
MAX_TAPS = 65  # copies of a frame in one streak: their sum must fit in 16 bits


def _side(frame: np.ndarray) -> float:
    return math.sqrt(frame.shape[0] * frame.shape[1])


def _grid(frame: np.ndarray, side: int) -> tuple[int, int]:
    """Width and height of the frame's shape at this side."""
    height, width = (max(1, round(length * side / _side(frame))) for length in frame.shape[:2])
    return width, height


def _clouds(size_wh: tuple[int, int], cells: tuple[int, ...], random: Generator) -> np.ndarray:
    """Smooth noise of mean 0 and deviation 1: a layer for each count of cells a side, the finer the fainter."""
    field = np.zeros(size_wh[::-1], np.float32)
    for count in cells:
        shape = [2 + length * count // VEIL_SIDE for length in field.shape]
        field += cv2.resize(random.standard_normal(shape, np.float32), size_wh, interpolation=cv2.INTER_CUBIC) / count
    return (field - field.mean()) / field.std()


def _cover(frame: np.ndarray, opacity: np.ndarray, bgr: tuple[int, int, int]) -> np.ndarray:
    """The frame behind a layer of one colour. `opacity`, from 0 to 1, may be of any size."""
    clear, light = (
        cv2.resize(cv2.merge([cv2.convertScaleAbs(layer, alpha=level) for level in levels]), frame.shape[1::-1])
        for layer, levels in [(1 - opacity, (255, 255, 255)), (opacity, bgr)]
    )
    return cv2.add(cv2.multiply(frame, clear, scale=1 / 255), light)


@cache
def _grain() -> np.ndarray:
    """Noise of deviation 32, more in brightness than in colour. Drawing it for each frame would slow training."""
    random = np.random.default_rng(0)
    shared, own = (random.standard_normal((512, 512, channels), np.float32) for channels in (1, 3))
    return (32 * (0.8 * shared + 0.6 * own)).round().clip(-127, 127).astype(np.int8)


def darkness(frame: np.ndarray, strength: float, random: Generator) -> np.ndarray:
    """Levels fall to 30%, about a fourteenth of the light, under sensor noise of 5 levels."""
    width, height = _grid(frame, SENSOR_SIDE)
    top, left = random.integers(len(_grain()), size=2)
    grain = _grain().take(top + np.arange(height), 0, mode="wrap").take(left + np.arange(width), 1, mode="wrap")
    grain = cv2.resize(grain, frame.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return cv2.addWeighted(frame, 0.3**strength, grain, strength * 5 / 32, 0, dtype=cv2.CV_8U)


def dust(frame: np.ndarray, strength: float, random: Generator) -> np.ndarray:
    """Grey-brown billows that let about 45% of the picture through."""
    depth = 0.8 * strength * np.exp(0.35 * _clouds(_grid(frame, VEIL_SIDE), (2, 4, 8, 16), random))
    level = random.uniform(100, 180)
    return _cover(frame, 1 - np.exp(-depth), (round(0.88 * level), round(0.95 * level), round(level)))


def glare(frame: np.ndarray, strength: float, random: Generator) -> np.ndarray:
    """A cap lamp that faces the camera: a burnt-out core, rays, and a halo that is half white at 22% of the side."""
    width, height = _grid(frame, VEIL_SIDE)
    x, y = (
        (np.arange(length, dtype=np.float32) - length * random.uniform(0.15, 0.85)) / VEIL_SIDE
        for length in (width, height)
    )
    distance, angle = np.hypot(x, y[:, None]), np.arctan2(y[:, None], x)
    rays = 1 + 0.12 * np.cos(6 * angle + random.uniform(0, 2 * math.pi)) * np.cos(angle + random.uniform(0, math.pi))
    halo = 1.1 / (1 + (distance / (0.2 * strength * rays + 1e-6)) ** 2)
    return _cover(frame, np.minimum(halo, 1), (255, 250, 240))


def motion_blur(frame: np.ndarray, strength: float, random: Generator) -> np.ndarray:
    """A streak of 3% of the side, in any direction."""
    reach, angle = 0.015 * strength * _side(frame), random.uniform(0, math.pi)
    radius = math.ceil(reach)
    path = np.linspace(-reach, reach, min(2 * radius + 1, MAX_TAPS))
    padded = cv2.copyMakeBorder(frame, radius, radius, radius, radius, cv2.BORDER_REFLECT)
    total = np.zeros(frame.shape, np.uint16)
    for top, left in (radius + np.outer(path, (math.sin(angle), math.cos(angle)))).round().astype(int):
        total += padded[top : top + frame.shape[0], left : left + frame.shape[1]]  # filter2D takes ten times as long
    return cv2.convertScaleAbs(total, alpha=1 / len(path))


def dirty_lens(frame: np.ndarray, strength: float, random: Generator) -> np.ndarray:
    """Smears that put about a third of the picture out of focus, and dark specks over about a tenth."""
    grid, size_wh = _grid(frame, VEIL_SIDE), frame.shape[1::-1]
    soft = cv2.resize(cv2.GaussianBlur(cv2.resize(frame, grid, interpolation=cv2.INTER_AREA), (0, 0), 0.8), size_wh)
    smear = cv2.resize((strength * (_clouds(grid, (3, 6), random) + 0.1)).clip(0, 1), size_wh)
    specks = 0.15 * smear.mean() + strength * (1.2 * (_clouds(grid, (10, 20), random) - 0.9)).clip(0, 0.85)
    return _cover(cv2.blendLinear(soft, frame, smear, 1 - smear), np.minimum(specks, 1), (24, 28, 32))


def compression(frame: np.ndarray, strength: float, random: Generator) -> np.ndarray:
    """A small stream over a poor link: JPEG of quality 10."""
    small = cv2.resize(frame, _grid(frame, SENSOR_SIDE), interpolation=cv2.INTER_AREA)
    packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, round(100 * 0.1**strength)])[1]
    return cv2.resize(np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR)), frame.shape[1::-1])


# In the order in which light meets them: the air, the lens, the sensor, the link.
EFFECTS: dict[str, Callable[[np.ndarray, float, Generator], np.ndarray]] = {
    effect.__name__: effect for effect in (dust, glare, dirty_lens, motion_blur, darkness, compression)
}
HELD_OUT = ("dirty_lens", "compression")  # no shipped recipe trains on these, so they show what carries over


def stressed(frame: np.ndarray, name: str, index: int) -> np.ndarray:
    """The frame at this place in its split, as the stress test shows it."""
    return EFFECTS[name](frame, 1.0, np.random.default_rng([index, *name.encode()]))
