"""Grad-CAM (Selvaraju et al., 2017) at any layer of any network, and its place in the frame."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
import paddle
from paddle import Tensor, nn

from paddlemine.runtime.spec import Preprocess, Size


@dataclass(frozen=True)
class Tap:
    """One feature map (1, C, h, w) that a layer gave."""

    layer: str
    values: Tensor
    zeros: Tensor  # (1, C, 1, 1), added to the map: its gradient is the map's, summed over each channel
    alone: bool  # False for one of a list, as a backbone or a neck gives


def _is_picture(value: Any, size_hw: Size) -> bool:
    """Whether this is the input's picture at some stride. Pooled vectors and a transformer's matrices are not."""
    if not (isinstance(value, Tensor) and value.ndim == 4 and value.shape[0] == 1 and value.is_floating_point()):
        return False
    cells = value.shape[2:]
    stride = 2 ** round(math.log2(max(size_hw) / max(cells)))
    return max(cells) > 1 and all(abs(side / stride - count) <= 1 for side, count in zip(size_hw, cells, strict=True))


@contextmanager
def tapped(network: nn.Layer, layers: Sequence[str], size_hw: Size) -> Iterator[list[Tap]]:
    """Yield a list that the block's forward pass fills with the maps of these layers, in the order of their making."""
    taps: list[Tap] = []

    def tap(name: str, output: Any, alone: bool = True) -> Any:
        if type(output) in (list, tuple):
            return type(output)(tap(name, each, False) for each in output)
        if not _is_picture(output, size_hw):
            return output
        zeros = paddle.zeros([1, output.shape[1], 1, 1], output.dtype)
        zeros.stop_gradient = False
        taps.append(Tap(name, output.detach(), zeros, alone))
        return output + zeros

    def hook(name: str, _layer: nn.Layer, _inputs: Any, output: Any) -> Any:
        return tap(name, output)

    by_name = dict(network.named_sublayers())
    with ExitStack() as stack:
        for name in layers:
            stack.callback(by_name[name].register_forward_post_hook(partial(hook, name)).remove)
        yield taps


def gradients(scalar: Tensor, taps: Sequence[Tap]) -> list[Tensor | None]:
    """None for a map that the scalar does not depend on."""
    if scalar.stop_gradient:
        return [None] * len(taps)
    return paddle.grad(scalar, [tap.zeros for tap in taps], retain_graph=True, allow_unused=True)


def reached(scalar: Tensor, taps: Sequence[Tap]) -> list[Tap]:
    """The maps that the scalar depends on. A head that only training uses is not among them."""
    return [tap for tap, slope in zip(taps, gradients(scalar, taps), strict=True) if slope is not None]


def grad_cam(scalar: Tensor, taps: Sequence[Tap]) -> list[np.ndarray]:
    """For each map A that counts, ReLU(Σ a_k·A_k) as float32 (h, w), where a_k sums ∂scalar/∂A_k over the map.

    The paper takes the mean. For one map that is the same picture; for several, it would favour the coarsest.
    """
    return [
        nn.functional.relu((slope * tap.values).sum(1))[0].numpy()
        for tap, slope in zip(taps, gradients(scalar, taps), strict=True)
        if slope is not None
    ]


def samples_corners(network: nn.Layer) -> bool:
    """Whether it strides with odd kernels, as ResNet does: a cell is then centred on its block's first pixel."""
    convs = [layer for layer in network.sublayers() if isinstance(layer, nn.Conv2D)]
    return any(max(conv._stride) > 1 and conv.weight.shape[-1] % 2 for conv in convs)


def in_frame(maps: Sequence[np.ndarray], preprocess: Preprocess, frame_hw: Size, corners: bool = False) -> np.ndarray:
    """The sum of maps that each cover the network's input, as float32 of `frame_hw` with a maximum of 1, or all 0.

    With `corners`, a cell belongs at the top left of its block of pixels, and not in the middle.
    """
    height, width = preprocess.content_hw(frame_hw)
    total = np.zeros((height, width), np.float32)
    for cells in maps:
        # Unlike a linear resize, a cubic one can put a peak between two cells.
        fine = cv2.resize(cells, preprocess.size_hw[::-1], interpolation=cv2.INTER_CUBIC)
        down, right = (np.floor_divide(fine.shape, cells.shape) // 2 * corners).tolist()
        # The padding is cut at the input's size, where it is a whole number of pixels.
        total += cv2.copyMakeBorder(fine, 0, down, 0, right, cv2.BORDER_REPLICATE)[down:, right:][:height, :width]
    heat = cv2.resize(total.clip(0), frame_hw[::-1], interpolation=cv2.INTER_LINEAR)
    return np.divide(heat, heat.max() or 1, out=heat)
