"""The description that every reader gives of a labelled folder. Nothing after the readers knows a format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from paddlemine.common.errors import InputError

MAX_POINTS = 50_000
MAX_SHAPES = 10_000
REDRAW = "Correct the shape in the labelling tool, or export the labels again."

Label = str | int  # a name, or an id that the set's class list names
# `polygon` covers the pixels on its outline, as in Labelme. `region` is COCO's: those whose centre lies inside.
Kind = Literal["polygon", "rectangle", "circle", "line", "bitmap", "region", "runs"]


class Shape(NamedTuple):
    label: Label
    kind: Kind
    points: np.ndarray  # float64 (N, 2) of x, y. A circle has its centre and a point of its rim; a bitmap, two corners
    data: Any = None  # region: its polygons, if several; runs: COCO's run-length code; bitmap: the bytes of a PNG
    crowd: bool = False


class Drawing(NamedTuple):
    shapes: list[Shape]  # from the bottom up
    size_hw: tuple[int, int] | None = None  # of the picture as the labelling tool showed it
    fractions: bool = False  # whether points are fractions of the picture's sides
    picture: bytes | None = None  # where only the annotation file holds it


@dataclass(slots=True)
class Item:
    """One picture. Its shapes are read again when needed, so that memory does not grow with them."""

    image: Path
    annotation: Path
    split: str | None
    labels: tuple[Label, ...] = ()
    read: Callable[[], Drawing] | None = None
    mask: Path | None = None


def labels_of(shapes: Iterable[Shape]) -> tuple[Label, ...]:
    return tuple({shape.label for shape in shapes})


def to_points(numbers: Any, where: Path) -> np.ndarray:
    """(N, 2) from a flat or paired list of coordinates."""
    try:
        if len(numbers) > 2 * MAX_POINTS or np.size(points := np.array(numbers, float)) > 2 * MAX_POINTS:
            raise InputError(where, f"a shape has more than {MAX_POINTS:,} points.", "Simplify the shape.")
        if np.isfinite(points).all() and points.shape[1:] in ((), (2,)):
            return points.reshape(-1, 2)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(where, f"a shape's coordinates are not pairs of numbers: {str(numbers)[:60]}.", REDRAW)


def limit_shapes(count: int, where: Path) -> None:
    if count > MAX_SHAPES:
        raise InputError(where, f"a picture has more than {MAX_SHAPES:,} shapes.", "Check that it is the right file.")


def to_size(height: Any, width: Any) -> tuple[int, int] | None:
    """A declared size. Tools write 0, -1 or nothing where they do not know it."""
    try:
        size = round(float(height)), round(float(width))
    except (TypeError, ValueError, OverflowError):
        return None
    return size if min(size) > 0 else None
