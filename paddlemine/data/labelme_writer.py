"""A model's result as a Labelme file, for a person to correct."""

import base64
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from paddlemine.common.atomic import write_bytes
from paddlemine.common.images import encode_image
from paddlemine.data.dataset import IGNORE, Boxes
from paddlemine.data.findings import Findings
from paddlemine.data.geometry import paint
from paddlemine.data.names import BACKGROUND, IGNORED, class_key
from paddlemine.data.readers.labelme import MODEL_FLAG
from paddlemine.data.source import Shape
from paddlemine.runtime.spec import Size

FIDELITY = 0.98  # the least IoU of each class with what the polygons give back
TOLERANCES = (2.0, 1.0, 0.5, 0.0)  # pixels that an outline may move, to have fewer points to drag
MAX_OUTLINES = 300  # past this many pieces and holes of one class, nobody corrects them one by one
MAX_CORNERS = 5000


def _rings(region: np.ndarray) -> list[np.ndarray] | None:
    """An outline (N, 2) a piece. Labelme has no holes, so a slit of no width leads to each. None if too many."""
    contours, links = cv2.findContours(region, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    if len(contours) > MAX_OUTLINES:
        return None
    parents = links[0, :, 3].tolist()
    rings = {row: contours[row][:, 0] for row, parent in enumerate(parents) if parent < 0}
    for row in sorted(set(range(len(contours))) - set(rings), key=lambda row: contours[row][:, 0, 0].min()):
        hole, ring = contours[row][:, 0], rings[parents[row]]
        hole = np.roll(hole, -hole[:, 0].argmin(), 0)
        # The nearest point to the left: holes there are part of the ring already, so the slit crosses none.
        x, y = hole[0]
        joint = np.where((ring[:, 1] == y) & (ring[:, 0] <= x), ring[:, 0], -1).argmax()
        rings[parents[row]] = np.concatenate([ring[: joint + 1], hole, hole[:1], ring[joint:]])
    return list(rings.values())


def _simplified(ring: np.ndarray, tolerance: float) -> np.ndarray:
    """Small and thin pieces keep their corners: a pixel is a large part of them."""
    tolerance = min(tolerance, cv2.contourArea(ring) / len(ring) / 10)
    if tolerance >= 0.5:
        points = cv2.approxPolyDP(ring, tolerance, True)[:, 0]
    else:
        points = ring[(ring - np.roll(ring, 1, 0) != np.roll(ring, -1, 0) - ring).any(1)]
    points = points if len(points) else ring
    return np.resize(points, (max(3, len(points)), 2)).astype(float)


def _bitmap(class_id: int, region: np.ndarray) -> Shape:
    x, y, width, height = cv2.boundingRect(region)
    png = encode_image(".png", region[y : y + height, x : x + width])
    return Shape(class_id, "bitmap", np.array([[x, y], [x + width - 1, y + height - 1]], float), png)


def _outlines(labels: np.ndarray, classes: Sequence[str]) -> list[Shape]:
    """The simplest polygons that give the mask back. A class that polygons cannot hold becomes a mask shape."""
    areas = np.bincount(labels.ravel())
    blank = [index for index, name in enumerate(classes) if class_key(name) == BACKGROUND or (name, index) == ("0", 0)]
    ids = sorted((index for index in np.flatnonzero(areas).tolist() if index not in blank), key=lambda i: -areas[i])
    regions = {index: (labels == index).view(np.uint8) for index in ids}
    rings = {index: _rings(regions[index]) for index in ids}

    def shapes_of(index: int, tolerance: float) -> Iterator[Shape]:
        polygons = [_simplified(ring, tolerance) for ring in rings[index] or ()]
        if not polygons or max(map(len, polygons)) > MAX_CORNERS:
            yield _bitmap(index, regions[index])
        else:
            yield from (Shape(index, "polygon", points) for points in polygons)

    # Counted from 1, so that a class 0 is told from what stays unpainted.
    shifted = {index: row for row, index in enumerate(ids, 1)}
    for tolerance in TOLERANCES:
        shapes = [shape for index in ids for shape in shapes_of(index, tolerance)]
        back = paint(shapes, shifted, labels.shape, Path(), Findings(Path()))  # type: ignore[arg-type]
        pairs = [(back == shifted[index], regions[index] > 0) for index in ids]
        pairs.append((back == 0, np.isin(labels, blank)))
        if all(np.count_nonzero(a & b) >= FIDELITY * np.count_nonzero(a | b) for a, b in pairs):
            return shapes
    return [_bitmap(index, regions[index]) for index in ids]


def _entry(shape: Shape, classes: Sequence[str]) -> dict[str, Any]:
    return {
        "label": IGNORED if shape.label == IGNORE >= len(classes) else classes[int(shape.label)],
        "points": shape.points.round(2).tolist(),
        "group_id": None,
        "description": MODEL_FLAG,
        "shape_type": "mask" if shape.kind == "bitmap" else shape.kind,
        "flags": {},
        "mask": base64.b64encode(shape.data).decode("ascii") if shape.kind == "bitmap" else None,
    }


def write_labelme(image: Path, frame_hw: Size, classes: Sequence[str], truth: Any, json_path: Path) -> bool:
    """`truth` is a mask of ids, `Boxes` or a class id. Returns False, and writes nothing, if the file exists."""
    if json_path.exists():
        return False
    flags, shapes = {MODEL_FLAG: True}, []
    if isinstance(truth, Boxes):
        boxes = zip(truth.class_ids.tolist(), truth.xyxy.astype(float), strict=True)
        shapes = [Shape(class_id, "rectangle", box.reshape(2, 2)) for class_id, box in boxes]
    elif np.ndim(truth):
        shapes = _outlines(truth, classes)
    else:
        flags |= {name: index == int(truth) for index, name in enumerate(classes)}
    content = {
        "version": "5.5.0",
        "flags": flags,
        "shapes": [_entry(shape, classes) for shape in shapes],
        "imagePath": Path(os.path.relpath(image, json_path.parent)).as_posix(),
        "imageData": None,
        "imageHeight": int(frame_hw[0]),
        "imageWidth": int(frame_hw[1]),
    }
    write_bytes(json_path, json.dumps(content).encode("ascii"))
    return True
