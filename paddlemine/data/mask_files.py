"""Reads a mask however it was saved, as codes: what each stands for is decided over the whole set."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.common.images import MAX_IMAGE_BYTES, decode_pixels, open_image, orientation
from paddlemine.common.text import read_bytes
from paddlemine.data.pictures import JPEG, turn_upright
from paddlemine.runtime.drawing import count_labels

WHITE = 255
EXPORT_AGAIN = "Export the masks again as PNG, without smoothing, and resize them only by nearest neighbour."


class Code(NamedTuple):
    """A grey pixel has a value and a colour pixel a colour; a palette entry has both, and a set bit neither."""

    value: int | None
    colour: int | None  # 0xRRGGBB


class MaskFile(NamedTuple):
    pixels: np.ndarray  # uint8 (H, W), keys of `codes`
    codes: dict[int, Code]
    softened: bool = False  # whether it was blurred, and cut into two classes


def grey_of(colour: int) -> int | None:
    return colour & 255 if colour == (colour & 255) * 0x010101 else None


def _smeared(path: Path, values: list[int]) -> InputError:
    shown = ", ".join(map(str, values[:10])) + (", ..." if len(values) > 10 else "")
    return InputError(path, f"its classes are smeared into {len(values)} values ({shown}).", EXPORT_AGAIN)


def _without_alpha(pixels: np.ndarray) -> np.ndarray:
    colours, alpha = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3]
    uniform = (colours == colours[0, 0]).all()
    if alpha.min() == alpha.max():
        return np.zeros_like(colours) if uniform and not alpha.any() else colours
    if not colours.any():
        return np.ascontiguousarray(alpha)
    return colours * (alpha > alpha.max() // 2)[..., None]


def _spread(pixels: np.ndarray, side: int) -> np.ndarray:
    """The range of values around each pixel."""
    spread = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
    return spread.max(2) if spread.ndim == 3 else spread


def _is_blurred(grey: np.ndarray, values: np.ndarray) -> bool:
    """Whether edges pass through the values between their two sides, or are ringed by values that fill no area."""
    if len(values) < 3:
        return False
    steps = peaks = edges = 0
    for rows in (grey[:: 1 + len(grey) // 128], grey[:, :: 1 + grey.shape[1] // 128].T):
        slope = np.sign(np.diff(rows.astype(np.int16)))
        bend = slope[:, 1:] * slope[:, :-1]
        steps, peaks = steps + int((bend > 0).sum()), peaks + int((bend < 0).sum())
        edges += int(np.count_nonzero(slope))
    if steps >= 16 and steps > max(peaks, edges / 4):
        return True
    white_edged = values[0] == 0 and values[1] >= 32 and values[-1] == WHITE
    if not white_edged and len(values) < 16:
        return False
    solid = np.flatnonzero(np.bincount(grey[_spread(grey, 3) == 0]))
    return set(solid) <= {0, WHITE} if white_edged else len(values) - len(solid) >= 12


def _two_classes(pixels: np.ndarray, grey: np.ndarray, values: np.ndarray, path: Path) -> MaskFile:
    """Cuts a blurred mask halfway between black and its one colour. Any third level that fills an area refuses it."""
    levels = np.flatnonzero(np.bincount(grey[_spread(grey, 11) == 0], minlength=256) > grey.size / 1000)
    top = int(grey.max())
    if top < 3 and len(values) == 1:
        return MaskFile(np.zeros_like(grey), {0: Code(0, None)})
    if top < 24 or np.count_nonzero(levels < 12) > 1:
        raise _smeared(path, values.tolist())
    flat, channels = _spread(pixels, 5) <= 24, np.atleast_3d(pixels)
    bright = grey > 0.75 * top
    solid = (bright & flat).any()
    colour = np.median(channels[bright & flat if solid else bright], 0)
    between = (channels.max(2) > 24) & (np.abs(channels - colour.astype(np.int16)).max(2) > 40)
    if np.count_nonzero(between & flat & (_spread(grey, 5) <= 6)) > 16:
        raise _smeared(path, values.tolist())
    if np.ptp(colour) < 24 and (colour.min() > 200 or not solid):
        code, half = Code(WHITE, None), 127.0
    else:
        blue, green, red = np.broadcast_to(((colour / 64).round() * 64).clip(0, 255).astype(int), 3).tolist()
        code, half = Code(None, red << 16 | green << 8 | blue), float(np.median(grey[bright])) / 2
    return MaskFile((grey > half).view(np.uint8), {0: Code(0, None), 1: code}, softened=True)


def _numbered(packed: np.ndarray, path: Path) -> tuple[np.ndarray, list[int]]:
    """Wide values as uint8 places in their sorted list. Only the start of each run is sorted."""
    flat = packed.ravel()
    starts = np.flatnonzero(np.append(True, flat[1:] != flat[:-1]))
    values, places = np.unique(flat[starts], return_inverse=True)
    if len(values) > 256:
        raise _smeared(path, values.tolist())
    return np.repeat(places.astype(np.uint8), np.diff(starts, append=flat.size)).reshape(packed.shape), values.tolist()


def _from_pixels(pixels: np.ndarray, path: Path, lossy: bool) -> MaskFile:
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        pixels = _without_alpha(pixels)
    coloured = pixels.ndim == 3
    if coloured and (pixels[..., 0] == pixels[..., 1]).all() and (pixels[..., 0] == pixels[..., 2]).all():
        pixels = np.ascontiguousarray(pixels[..., 0])
    if pixels.dtype != np.uint8:
        if pixels.min() < 0 or pixels.max() > 65535 or (pixels % 1).any():
            raise InputError(path, "its values are not whole numbers from 0 to 65535.", EXPORT_AGAIN)
        if pixels.max() > 255 and (pixels.ndim == 3 or not (pixels % 257).any()):
            pixels = pixels // 257  # 8 bits stretched to 16
        if pixels.max() > 255:
            places, wide = _numbered(pixels.astype(np.int32), path)
            return MaskFile(places, {row: Code(WHITE if v == 65535 else v, None) for row, v in enumerate(wide)})
        pixels = pixels.astype(np.uint8)
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if pixels.ndim == 3 else pixels
    values = np.flatnonzero(count_labels(grey))
    if lossy or _is_blurred(grey, values):
        return _two_classes(pixels, grey, values, path)
    if pixels.ndim == 3:
        places, colours = _numbered(cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA).view("<u4")[..., 0] & 0xFFFFFF, path)
        return MaskFile(places, {row: Code(None, colour) for row, colour in enumerate(colours)})
    return MaskFile(grey, {v: Code(None, v * 0x010101) if coloured else Code(v, None) for v in values.tolist()})


def read_mask(path: Path) -> MaskFile:
    content = read_bytes(path, MAX_IMAGE_BYTES)
    header = open_image(content, path)
    tag = orientation(header, content)
    pixels = decode_pixels(content, path)
    if header.mode == "1":
        mask = MaskFile(pixels, {v: Code(None if v else 0, None) for v in np.unique(pixels).tolist()})
    elif header.mode != "P":
        mask = _from_pixels(pixels, path, header.format in JPEG)
    else:
        palette = np.zeros((256, 3), np.uint8)
        entries = header.getpalette() or []
        palette.flat[: len(entries)] = entries
        colours = {v: int.from_bytes(palette[v].tobytes()) for v in np.flatnonzero(count_labels(pixels)).tolist()}
        if len(set(colours.values())) < len(colours) or (not palette.any() and len(entries) != 3):
            mask = _from_pixels(pixels, path, False)  # a palette that tells nothing apart
        elif len(colours) >= 16 and all(grey_of(colour) is not None for colour in colours.values()):
            mask = _from_pixels(palette[:, 0][pixels], path, False)
        else:
            mask = MaskFile(pixels, {v: Code(v, colour) for v, colour in colours.items()})
    return mask._replace(pixels=turn_upright(mask.pixels, tag))
