"""Colours and captions shared by every kind of result."""

import colorsys
from collections.abc import Sequence
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paddlemine.common.console import warn

Colour = tuple[int, int, int]
# Pillow looks these up in the system's font folders: Windows, Linux, macOS.
CJK_FONTS = (
    "msyh.ttc",
    "simhei.ttf",
    "simsun.ttc",
    "NotoSansCJK-Regular.ttc",
    "wqy-microhei.ttc",
    "wqy-zenhei.ttc",
    "DroidSansFallbackFull.ttf",
    "PingFang.ttc",
)


def colour(class_id: int) -> Colour:
    """BGR. Steps of the golden angle keep neighbouring ids far apart in hue."""
    red, green, blue = colorsys.hsv_to_rgb((class_id - 1) * 0.381966 % 1, 0.85, 255)
    return round(blue), round(green), round(red)


@cache
def _cjk_font() -> ImageFont.FreeTypeFont | None:
    for name in CJK_FONTS:
        try:
            return ImageFont.truetype(name)
        except OSError:
            continue
    warn("no Chinese font is installed, so pictures show such classes by number. Install fonts-wqy-microhei.")
    return None


def class_caption(classes: Sequence[str], class_id: int) -> str:
    """The class's name, or its number where no font can draw the name."""
    name = classes[class_id]
    return name if name.isascii() or _cjk_font() else f"class {class_id}"


@lru_cache(maxsize=1024)
def _tile(text: str, background: Colour, height: int) -> np.ndarray:
    cjk = None if text.isascii() else _cjk_font()
    font = cjk.font_variant(size=height * 0.75) if cjk else ImageFont.load_default(height * 0.75)
    tile = Image.new("RGB", (round(font.getlength(text)) + height // 2, height), background)
    blue, green, red = background
    ink = "black" if 0.11 * blue + 0.59 * green + 0.3 * red > 120 else "white"
    ImageDraw.Draw(tile).text((height // 4, height // 2), text, ink, font, anchor="lm")
    return np.asarray(tile)


def caption_height(canvas: np.ndarray) -> int:
    return max(14, min(canvas.shape[:2]) // 28)


def caption(canvas: np.ndarray, text: str, xy: tuple[int, int], background: Colour, height: int = 0) -> None:
    """Draw one line with its top left corner at `xy`, moved inside the canvas if need be."""
    tile = _tile(" ".join(text.split()), background, height or caption_height(canvas))[
        : canvas.shape[0], : canvas.shape[1]
    ]
    x = min(max(xy[0], 0), canvas.shape[1] - tile.shape[1])
    y = min(max(xy[1], 0), canvas.shape[0] - tile.shape[0])
    canvas[y : y + tile.shape[0], x : x + tile.shape[1]] = tile


def draw_labels(frame: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """A copy of `frame` tinted by class, with a legend. `background` and ids beyond `classes` stay untinted."""
    counts = count_labels(labels)
    shown = [index for index, name in enumerate(classes) if counts[index] and name != "background"]
    table, tinted = np.zeros((256, 1, 3), np.uint8), np.zeros(256, np.uint8)
    for index in shown:
        table[index], tinted[index] = colour(index), 1
    blend = cv2.addWeighted(frame, 0.55, cv2.applyColorMap(labels, table), 0.45, 0)
    canvas = cv2.copyTo(blend, cv2.LUT(labels, tinted), frame.copy())
    for row, index in enumerate(shown):
        caption(canvas, class_caption(classes, index), (0, row * caption_height(canvas)), colour(index))
    return canvas


def count_labels(labels: np.ndarray) -> np.ndarray:
    """Pixels of each of the 256 ids."""
    return cv2.calcHist([labels], [0], None, [256], [0, 256]).ravel()


def draw_boxes(
    frame: np.ndarray,
    xyxy: np.ndarray,
    class_ids: np.ndarray,
    classes: Sequence[str],
    scores: np.ndarray | None = None,
) -> np.ndarray:
    """A copy of `frame` with a captioned rectangle for each box."""
    canvas = frame.copy()
    height = caption_height(canvas)
    for row, ((x1, y1, x2, y2), index) in enumerate(
        zip(xyxy.round().astype(int).tolist(), class_ids.tolist(), strict=True)
    ):
        cv2.rectangle(canvas, (x1, y1), (x2, y2), colour(index + 1), max(1, height // 10))
        text = class_caption(classes, index) + ("" if scores is None else f" {scores[row]:.2f}")
        caption(canvas, text, (x1, y1 - height), colour(index + 1))
    return canvas
