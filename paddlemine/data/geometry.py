"""Shapes to a mask of class ids, or to boxes."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

from paddlemine.common.errors import InputError
from paddlemine.common.images import decode_pixels
from paddlemine.data.dataset import IGNORE, Boxes
from paddlemine.data.findings import Findings
from paddlemine.data.source import REDRAW, Label, Shape
from paddlemine.runtime.spec import Size

LINE_WIDTH = 10  # Labelme's
MAX_OUTLINE = 2_000_000  # pixels
ERASED = 0.8  # the share of a shape that later ones must cover for it to be lifted above them
NOTHING_LEFT = "Shapes left out, as they have no area inside the picture"


def extent(shape: Shape) -> np.ndarray:
    """(2, 2): the lowest x, y and the highest."""
    if shape.kind == "circle":
        return shape.points[0] + np.hypot(*(shape.points[1] - shape.points[0])) * np.array([[-1], [1]])
    margin = LINE_WIDTH / 2 if shape.kind == "line" else 0
    return np.array([shape.points.min(0) - margin, shape.points.max(0) + margin])


def _run_lengths(shape: Shape, size_hw: Size, where: Path) -> dict:
    if shape.kind == "region":
        parts = [part.ravel().tolist() for part in shape.data or [shape.points]]
        return coco_mask.merge(coco_mask.frPyObjects(parts, *size_hw))
    size, counts = shape.data
    if isinstance(counts, str):
        counts = _unpack_runs(counts)
    # pycocotools trusts the counts, and leaves memory unwritten where they fall short.
    whole = isinstance(counts, list) and all(isinstance(count, int) and count >= 0 for count in counts)
    if size != list(size_hw) or not whole or sum(counts) != size_hw[0] * size_hw[1]:
        cause = f"the run-length mask of `{shape.label}` does not fit the picture's {size_hw[1]}×{size_hw[0]}."
        raise InputError(where, cause, REDRAW)
    return coco_mask.frPyObjects({"size": size, "counts": counts}, *size_hw)


def _unpack_runs(text: str) -> list[int] | None:
    """COCO's string of counts: signed groups of 5 bits, each count from the fourth on added to the second before."""
    counts: list[int] = []
    value = shift = 0
    for code in (ord(letter) - 48 for letter in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if shift > 40:
            return None
        if not code & 32:
            counts.append(value - ((code & 16) << (shift - 4)) + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def _stencil(shape: Shape, size_hw: Size, where: Path) -> tuple[tuple[slice, slice], np.ndarray]:
    """The window of the picture that holds a shape, and its pixels there as bool."""
    if shape.kind != "runs":
        reach = np.abs(shape.points).max() > 10 * max(size_hw)
        if reach or np.abs(np.diff(shape.points, axis=0)).sum() > MAX_OUTLINE:
            cause = "lies far outside the picture" if reach else f"has an outline of more than {MAX_OUTLINE:,} pixels"
            raise InputError(where, f"`{shape.label}` {cause}.", REDRAW)
    if shape.kind in ("region", "runs"):
        runs = _run_lengths(shape, size_hw, where)
        x, y, width, height = coco_mask.toBbox(runs).astype(int)
        window = np.s_[y : y + height, x : x + width]
        return window, np.ascontiguousarray(coco_mask.decode(runs)[window]).view(bool)

    corners = extent(shape)
    origin, end = np.clip(corners + np.array([[-2], [3]]), 0, size_hw[::-1]).astype(int)
    canvas = Image.new("L", tuple(end - origin))
    draw, points = ImageDraw.Draw(canvas), (shape.points - origin).ravel().tolist()
    if shape.kind == "bitmap":
        bitmap = np.atleast_3d(decode_pixels(shape.data, where))[..., 0] > 0
        canvas.paste(1, tuple(corners[0].astype(int) - origin), Image.fromarray(bitmap))
    elif shape.kind == "line":
        draw.line(points, 1, LINE_WIDTH)
    elif shape.kind == "polygon":
        draw.polygon(points, 1, 1)
    else:
        (draw.ellipse if shape.kind == "circle" else draw.rectangle)((corners - origin).ravel().tolist(), 1, 1)
    return np.s_[origin[1] : end[1], origin[0] : end[0]], np.asarray(canvas).view(bool)


def paint(
    shapes: list[Shape], ids: Mapping[Label, int | None], size_hw: Size, where: Path, findings: Findings
) -> np.ndarray:
    """uint8 class ids. Later shapes lie on top, unless they are larger and would all but erase an earlier one."""
    # Painted from the top down, so that each shape sees what covers it. Owner 0 is the background.
    owners = np.zeros(size_hw, np.uint8 if len(shapes) < 256 else np.uint16)
    labels, classes, areas = np.zeros(size_hw, np.uint8), np.zeros(len(shapes) + 1, np.uint8), np.zeros(len(shapes) + 1)
    for owner, shape in enumerate(reversed(shapes), 1):
        class_id = ids.get(shape.label)
        classes[owner] = IGNORE if class_id is None else class_id
        window, stencil = _stencil(shape, size_hw, where)
        above = owners[window]
        area = areas[owner] = np.count_nonzero(stencil)
        free = stencil & (above == 0)
        if not area:
            findings.note(NOTHING_LEFT, where, str(shape.label))
        elif np.count_nonzero(free) <= (1 - ERASED) * area:
            covered = cv2.calcHist([above], [0], stencil.view(np.uint8), [len(areas)], [0, len(areas)]).ravel()
            hiding = classes != classes[owner]
            hiding[0] = False
            erasing = hiding & (areas * ERASED > area)
            if covered[hiding].sum() >= ERASED * area and covered[erasing].sum() > area / 2:
                findings.note("Kept visible, though a later shape would all but erase them", where, str(shape.label))
                free |= stencil & np.isin(above, np.flatnonzero(erasing), kind="sort")
            elif covered[hiding].sum() >= ERASED * area:
                findings.note("Mostly hidden under later shapes that are no larger", where, str(shape.label))
        np.copyto(above, owner, where=free)
        np.copyto(labels[window], classes[owner], where=free)
    return labels


def to_boxes(
    shapes: list[Shape], ids: Mapping[Label, int | None], size_hw: Size, where: Path, findings: Findings
) -> Boxes:
    rows = []
    for shape in (shape for shape in shapes if ids.get(shape.label) is not None):
        if shape.kind in ("runs", "bitmap"):
            (rows_in, columns), stencil = _stencil(shape, size_hw, where)
            x, y, width, height = cv2.boundingRect(stencil.view(np.uint8))
            corners = np.array([[x, y], [x + width, y + height]]) + np.array([columns.start, rows_in.start])
        else:
            corners = extent(shape)
        inside = corners.clip(0, size_hw[::-1])
        if (inside[1] - inside[0]).min() < 0.01:
            findings.note(NOTHING_LEFT, where, str(shape.label))
            continue
        if np.abs(inside - corners).max() > 0.05:
            findings.note("Boxes clipped to the picture", where)
        rows.append((*inside.ravel().round(2), ids[shape.label], shape.crowd))
    unique = list(dict.fromkeys(rows))
    if len(unique) < len(rows):
        findings.note("Boxes given twice, and kept once", where)
    return Boxes.from_rows(unique)


# pycocotools 2.0 converts its arrays in a way that NumPy 2 has deprecated.
warnings.filterwarnings("ignore", category=DeprecationWarning, module="pycocotools")
