"""One sheet of pictures with their labels drawn as training will see them."""

from pathlib import Path

import cv2
import numpy as np

from paddlemine.common.atomic import write_bytes
from paddlemine.common.images import decode_image, encode_image
from paddlemine.data.convert import convert
from paddlemine.data.source import Item
from paddlemine.data.survey import Survey
from paddlemine.runtime.drawing import caption, class_caption, colour, draw_boxes, draw_labels

TILE_W, TILE_H, GAP = 480, 360, 4
COLUMNS, TILES = 4, 16
DARK = (40, 40, 40)


def _choose(items: list[Item]) -> list[Item]:
    """A picture of each label, and then others evenly spaced."""
    firsts = {label: row for row, item in reversed(list(enumerate(items))) for label in item.labels}
    rows = sorted(set(firsts.values()))[:TILES]
    others = np.setdiff1d(np.arange(len(items)), rows)
    rows += others[np.linspace(0, len(others) - 1, min(len(others), TILES - len(rows))).astype(int)].tolist()
    return [items[row] for row in sorted(rows)]


def fit_tile(frame: np.ndarray) -> tuple[np.ndarray, float]:
    """The frame at the size of a tile, and the scale that took it there."""
    height, width = frame.shape[:2]
    scale = min(TILE_H / height, TILE_W / width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(frame, size, interpolation=cv2.INTER_AREA), scale


def _tile(item: Item, survey: Survey) -> np.ndarray:
    picture, truth = convert(item, survey)
    frame, scale = fit_tile(decode_image(picture.content, item.image))
    size = frame.shape[1], frame.shape[0]
    if survey.task == "seg":
        frame = draw_labels(frame, cv2.resize(truth, size, interpolation=cv2.INTER_NEAREST_EXACT), survey.classes)
    elif survey.task == "det":
        frame = draw_boxes(frame, truth.xyxy * scale, truth.class_ids, survey.classes)
    elif truth is not None:
        caption(frame, class_caption(survey.classes, truth), (0, 0), colour(truth + 1))
    tile = cv2.copyMakeBorder(frame, 0, TILE_H - size[1], 0, TILE_W - size[0], cv2.BORDER_CONSTANT, value=DARK)
    caption(tile, f"{item.split}: {item.image.name}".encode("utf-8", "replace").decode(), (0, TILE_H), DARK)
    return tile


def write_preview(path: Path, items: list[Item], survey: Survey) -> None:
    write_sheet(path, [_tile(item, survey) for item in _choose(items)])


def write_sheet(path: Path, tiles: list[np.ndarray]) -> None:
    shape = -(-len(tiles) // COLUMNS) * (TILE_H + GAP), min(COLUMNS, len(tiles)) * (TILE_W + GAP), 3
    sheet = np.full(shape, 255, np.uint8)
    for number, tile in enumerate(tiles):
        y, x = number // COLUMNS * (TILE_H + GAP), number % COLUMNS * (TILE_W + GAP)
        sheet[y : y + tile.shape[0], x : x + tile.shape[1]] = tile
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(path, encode_image(path.suffix, sheet))
