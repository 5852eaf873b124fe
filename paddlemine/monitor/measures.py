"""A picture's light and detail, as a whole and tile by tile."""

from dataclasses import dataclass

import cv2
import numpy as np

SIZE, GRID = (320, 180), (16, 9)  # width, height
WHITE, FLAT = 245, 0.7  # grey levels: burnt out, and the contrast of a tile that shows nothing


@dataclass
class Measures:
    brightness: float  # the level that a twentieth of the picture exceeds: a lamp or a caption is less than that
    white: float  # the share that is burnt out
    sharpness: float  # fine detail over coarse detail, which contrast does not change
    light: np.ndarray  # (9, 16): each tile's grey level
    detail: np.ndarray  # (9, 16): each tile's contrast, in grey levels
    pattern: np.ndarray  # (90, 160): its coarse features
    grain: np.ndarray  # (180, 320): its fine ones, with the sensor's noise

    @classmethod
    def nothing(cls) -> "Measures":
        """To learn a usual picture into."""
        light, detail = np.zeros((2, *GRID[::-1]), np.float32)
        grain = np.zeros(SIZE[::-1], np.float32)
        return cls(0, 0, 0, light, detail, grain[::2, ::2].copy(), grain)


def tiles(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, GRID, interpolation=cv2.INTER_AREA)


def contrast(pattern: np.ndarray) -> np.ndarray:
    return np.sqrt(tiles(pattern * pattern))


def _level(picture: np.ndarray, share: float) -> float:
    """The value that `share` of a uint8 picture exceeds."""
    return float(
        np.searchsorted(np.cumsum(cv2.calcHist([picture], [0], None, [256], [0, 256])), (1 - share) * picture.size)
    )


def _strength(band: np.ndarray) -> float:
    """Without the top and bottom, where a camera prints its clock, sharp whatever the lens does."""
    return float(cv2.meanStdDev(band[len(band) // 8 : -len(band) // 8])[1].item())


def measure(grey: np.ndarray) -> Measures:
    small = cv2.resize(grey, SIZE, interpolation=cv2.INTER_AREA)
    smooth = cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)  # without the sensor's noise
    half = cv2.GaussianBlur(cv2.resize(smooth, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (5, 5), 0)
    pattern = half - cv2.blur(half, (11, 11))
    grain = cv2.Laplacian(smooth, cv2.CV_32F)
    sharpness = _strength(grain) / (_strength(pattern) + 1e-3)
    white = np.count_nonzero(small >= WHITE) / small.size
    return Measures(_level(small, 0.05), white, sharpness, tiles(half), contrast(pattern), pattern, grain)
