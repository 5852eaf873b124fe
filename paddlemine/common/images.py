"""The one image reader and writer. Paths go through Python, since OpenCV cannot open Chinese names on Windows."""

import io
import os
import warnings
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import Image

from paddlemine.common.errors import InputError
from paddlemine.common.text import read_bytes

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
MAX_PIXELS = 80_000_000  # an 8K frame has 33 million
MAX_IMAGE_BYTES = 512 << 20
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
JPEG = ("JPEG", "MPO")
ORIENTATION = 0x0112

# Our own limit is the lower one. A filter is set once, since `catch_warnings` is not safe among threads.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def is_junk(name: str) -> bool:
    """Whether a file or folder is one that an operating system leaves among the user's own."""
    return name.startswith(".") or name.lower() in {"thumbs.db", "desktop.ini", "__macosx"}


def list_images(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_junk(name)]
        found += [Path(parent, name) for name in names if not is_junk(name)]
    return sorted(path for path in found if path.suffix.lower() in IMAGE_SUFFIXES)


def unreadable(where: object) -> InputError:
    return InputError(where, "it is truncated, or is not a picture.", "Copy it again from its source, or remove it.")


def open_image(content: bytes | Path, where: object) -> Image.Image:
    """Parse the header alone, and refuse a picture past the limit before anything decodes it."""
    too_large = InputError(where, f"it has more than {MAX_PIXELS:,} pixels.", "Scale it down.")
    try:
        image = Image.open(content if isinstance(content, Path) else io.BytesIO(content), formats=FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError):
        raise unreadable(where) from None
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise too_large
    return image


def decode_jpeg(content: bytes, where: object, colours: str = "BGR", min_side: int = 0) -> np.ndarray | None:
    """The stored pixels, shrunk towards `min_side` if it is given. None for a whole file that bends the standard.

    OpenCV and Pillow fill a hole in the data with grey and carry on; this decoder tells, and is faster.
    """
    try:
        return simplejpeg.decode_jpeg(content, colours, min_height=min_side, min_width=min_side)
    except ValueError as error:
        if any(sign in str(error).lower() for sign in ("premature", "bad huffman", "instead of rst")):
            raise unreadable(where) from None
        return None


def decode_image(content: bytes, where: object) -> np.ndarray:
    """BGR uint8 (H, W, 3), turned upright by its EXIF tag."""
    header = open_image(content, where)
    frame = decode_jpeg(content, where) if header.format in JPEG else None
    if frame is None or header.mode == "CMYK" or orientation(header, content) != 1:
        frame = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    if frame is None:
        raise unreadable(where)
    return frame


def decode_pixels(content: bytes, where: object) -> np.ndarray:
    """The values as stored: palette indices, grey, BGR or BGRA, at any depth, and not turned."""
    image = open_image(content, where)
    try:
        # OpenCV cannot give a palette's indices, and Pillow drops the low byte of 16-bit colour.
        pixels = np.asarray(image) if image.mode == "P" else cv2.imdecode(np.frombuffer(content, np.uint8), -1)
    except (OSError, SyntaxError):
        pixels = None
    if pixels is None:
        raise unreadable(where)
    return pixels


def orientation(image: Image.Image, content: bytes) -> int:
    """The EXIF orientation, from 1 (upright) to 8."""
    if image.format == "PNG" and b"eXIf" not in content:  # Pillow would decode the whole picture to look for it
        return 1
    try:
        tag = image.getexif().get(ORIENTATION)
    except (OSError, SyntaxError, ValueError):
        return 1
    return tag if tag in range(1, 9) else 1  # type: ignore[return-value]


def read_image(path: Path) -> np.ndarray:
    return decode_image(read_bytes(path, MAX_IMAGE_BYTES), path)


def read_labels(path: Path) -> np.ndarray:
    """The uint8 class ids (H, W) of a mask that `write_labels` wrote."""
    try:
        return np.asarray(open_image(read_bytes(path, MAX_IMAGE_BYTES), path))
    except (OSError, SyntaxError):
        raise unreadable(path) from None


def encode_image(suffix: str, frame: np.ndarray, *options: int) -> bytes:
    return cv2.imencode(suffix, frame, options)[1].tobytes()


def write_image(path: Path, frame: np.ndarray) -> None:
    path.write_bytes(encode_image(path.suffix, frame))


def write_labels(path: Path, labels: np.ndarray) -> None:
    """A grey PNG whose values are the class ids."""
    path.write_bytes(encode_image(".png", labels))
