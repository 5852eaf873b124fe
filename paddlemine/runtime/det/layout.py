"""What a detector's raw output means. Training, the stock graph and the runtime all decode by these rules.

The output is (N, K, P): K logits for each of P priors. The first four give the box, the fifth is the objectness, and
the rest are the classes. Priors run over levels, then anchors, then rows, then columns.
"""

from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from paddlemine.common.text import Schema
from paddlemine.runtime.spec import Size

OBJECTNESS, FIRST_CLASS = 4, 5
Anchors = tuple[tuple[tuple[PositiveFloat, PositiveFloat], ...], ...]  # for each level, widths and heights in pixels


class Priors(NamedTuple):
    """Each (P, 2), for x and y, in the input's pixels. NumPy arrays or Paddle tensors."""

    centre: Any
    stride: Any
    anchor: Any


class Layout(Schema):
    strides: tuple[PositiveInt, ...] = Field(min_length=1)
    anchors: Anchors

    @model_validator(mode="after")
    def _anchors_for_each_level(self) -> Self:
        if len(self.anchors) != len(self.strides) or not all(self.anchors):
            raise ValueError(f"each of the {len(self.strides)} levels needs its own list of anchors")
        return self

    def priors(self, size_hw: Size) -> Priors:
        return _priors(self.strides, self.anchors, size_hw)


def corners(unit: Any, priors: Priors) -> tuple[Any, Any]:
    """The top left and bottom right corners (..., P, 2), from the sigmoid (..., P, 4) of the box logits."""
    centre = priors.centre + (2 * unit[..., :2] - 1) * priors.stride
    half = 2 * unit[..., 2:] * unit[..., 2:] * priors.anchor
    return centre - half, centre + half


@lru_cache(maxsize=8)
def _priors(strides: tuple[int, ...], anchors: Anchors, size_hw: Size) -> Priors:
    tables = []
    for stride, level in zip(strides, anchors, strict=True):
        y, x = (np.mgrid[: size_hw[0] // stride, : size_hw[1] // stride].reshape(2, -1) + 0.5) * stride
        for size in level:
            tables.append(np.stack(np.broadcast_arrays(x, y, stride, stride, *size), 1))
    return Priors(*map(np.ascontiguousarray, np.hsplit(np.concatenate(tables, dtype=np.float32), 3)))
