"""Operations that Paddle differentiates slowly on a CPU, or that convert to ONNX wrongly."""

import numpy as np
import paddle
from paddle import Tensor


def amax(x: Tensor, axis: int) -> Tensor:
    """The maximum along `axis`, which is kept. The gradient of `paddle.max` alone takes half of a CPU step."""
    if x.stop_gradient or not paddle.in_dynamic_mode():
        return x.max(axis, keepdim=True)
    return paddle.take_along_axis(x, x.argmax(axis, keepdim=True), axis, broadcast=False)


def channel_mean_max(x: Tensor) -> list[Tensor]:
    """(N, C, H, W) to two maps of (N, 1, H, W)."""
    return [x.mean(1, keepdim=True), amax(x, 1)]


def global_mean(x: Tensor) -> Tensor:
    """(N, C, H, W) to (N, C, 1, 1)."""
    return paddle.nn.functional.adaptive_avg_pool2d(x, 1)


def global_max(x: Tensor) -> Tensor:
    """(N, C, H, W) to (N, C, 1, 1)."""
    return amax(x.flatten(2), 2).unsqueeze(3)


def _has_fixed_size(x: Tensor) -> bool:
    """In a graph of free size, a side is -1 or a tensor."""
    return all([isinstance(side, int) and side > 0 for side in x.shape[2:]])


def _bin_means(size: int, bins: int) -> np.ndarray:
    """(bins, size): row i averages the cells that adaptive pooling gives to bin i."""
    index, cells = np.arange(bins)[:, None], np.arange(size)
    inside = (cells >= index * size // bins) & (cells < -(-(index + 1) * size // bins))
    return inside / inside.sum(1, keepdims=True)


def adaptive_avg_pool(x: Tensor, bins_hw: tuple[int, int]) -> Tensor:
    """Adaptive average pooling that converts exactly.

    paddle2onnx turns the operator into a fixed kernel, which is wrong when the map does not divide by the grid.
    A constant matrix is exact. It needs a known size, so a graph of free size keeps the operator.
    """
    height, width = x.shape[2:]
    if paddle.in_dynamic_mode() or not _has_fixed_size(x) or not (height % bins_hw[0] or width % bins_hw[1]):
        return paddle.nn.functional.adaptive_avg_pool2d(x, bins_hw)
    # One product of plain matrices: under oneDNN, Paddle Inference gets a product with a four-axis map wrong.
    means = np.kron(_bin_means(height, bins_hw[0]), _bin_means(width, bins_hw[1])).T
    pooled = paddle.matmul(x.reshape([-1, height * width]), paddle.to_tensor(np.ascontiguousarray(means, np.float32)))
    return pooled.reshape([-1, x.shape[1], *bins_hw])


def resize_like(x: Tensor, other: Tensor, mode: str = "bilinear") -> Tensor:
    """`x` at the height and width of `other`."""
    if not _has_fixed_size(other):
        return paddle.nn.functional.interpolate(x, paddle.shape(other)[2:], mode=mode)
    return x if x.shape[2:] == other.shape[2:] else paddle.nn.functional.interpolate(x, other.shape[2:], mode=mode)
