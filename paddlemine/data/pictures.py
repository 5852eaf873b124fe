"""Proves a picture whole, and gives the bytes that every stock reader will see alike: upright, 8-bit, JPEG or PNG."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from paddlemine.common.images import JPEG, decode_image, decode_jpeg, encode_image, open_image, orientation
from paddlemine.data.findings import Findings

GLANCE = 32  # the side of the grey thumbnail by which pictures are compared
FINE_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 98, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
# What each EXIF orientation asks of the stored pixels: swap the axes, then mirror x, then mirror y.
TURNS = {2: (0, 1, 0), 3: (0, 1, 1), 4: (0, 0, 1), 5: (1, 0, 0), 6: (1, 1, 0), 7: (1, 1, 1), 8: (1, 0, 1)}


class Picture(NamedTuple):
    content: bytes
    suffix: str
    size_hw: tuple[int, int]  # upright
    orientation: int  # of the source
    glance: Callable[[], np.ndarray]


def glance(frame: np.ndarray) -> np.ndarray:
    small = cv2.resize(frame, (GLANCE, GLANCE), interpolation=cv2.INTER_AREA)
    return (cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) if small.ndim == 3 else small).ravel()


def look_alike(glances: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether each row is a near-copy of `other`. A few cells may differ, for the clock that cameras burn in."""
    return (np.abs(glances.astype(np.int16) - other) > 8).sum(-1) <= 3


def turn_upright(pixels: np.ndarray, tag: int) -> np.ndarray:
    swap, mirror_x, mirror_y = TURNS.get(tag, (0, 0, 0))
    pixels = pixels.swapaxes(0, 1) if swap else pixels
    return np.ascontiguousarray(pixels[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1])


def turn_points(points: np.ndarray, tag: int, upright_hw: tuple[int, int]) -> np.ndarray:
    """Points (..., 2) on the stored pixels, moved onto the upright picture."""
    swap, *mirror = TURNS.get(tag, (0, 0, 0))
    points = points[..., ::-1] if swap else points
    return np.where(mirror, upright_hw[::-1] - points, points)


def load_picture(content: bytes, where: Path, findings: Findings) -> Picture:
    header = open_image(content, where)
    tag, is_jpeg = orientation(header, content), header.format in JPEG
    small = decode_jpeg(content, where, "GRAY", 4 * GLANCE) if is_jpeg else None
    if small is not None and tag == 1 and header.mode in ("RGB", "L"):
        return Picture(content, ".jpg", (header.height, header.width), tag, lambda: glance(small))
    frame = decode_image(content, where)
    suffix = ".jpg" if is_jpeg else ".png"
    # Byte 24 of a PNG is its depth: Pillow calls 16-bit colour "RGB" too.
    if not (header.format == "PNG" and header.mode == "RGB" and content[24] == 8 and tag == 1):
        content = encode_image(suffix, frame, *FINE_JPEG if is_jpeg else ())
        findings.note("Turned upright by their EXIF tag" if tag > 1 else "Saved again as 8-bit colour", where)
        if header.mode.startswith("I") and frame.max() < 32:
            findings.note("Nearly black in 8 bits: scale 16-bit pictures to their full range", where)
    return Picture(content, suffix, frame.shape[:2], tag, lambda: glance(frame))
