"""Box and score losses. Each gives one value an element, and leaves the reduction to the head."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import paddle
from paddle import Tensor
from paddle.nn import functional
from ppdet.core.workspace import register

EPSILON = 1e-7
Corners: TypeAlias = Tensor | Sequence[Tensor]  # (..., 4), or its four columns as YOLOX passes them


class _Pair(NamedTuple):
    """Each (..., 2), for x and y, but the IoU, which is (..., 1)."""

    iou: Tensor
    offset: Tensor  # between the centres
    enclosing: Tensor
    size: Tensor
    true_size: Tensor


def _product(pair: Tensor) -> Tensor:
    return pair[..., :1] * pair[..., 1:]  # the gradient of `prod` divides by its input, which may be 0


def _compare(predicted: Corners, truth: Corners) -> _Pair:
    (low, high), (true_low, true_high) = (
        (box if isinstance(box, Tensor) else paddle.concat(box, -1)).split(2, -1) for box in (predicted, truth)
    )
    size, true_size = high - low, true_high - true_low
    shared = _product((paddle.minimum(high, true_high) - paddle.maximum(low, true_low)).clip(0))
    iou = shared / (_product(size) + _product(true_size) - shared + EPSILON)
    enclosing = paddle.maximum(high, true_high) - paddle.minimum(low, true_low) + EPSILON
    return _Pair(iou, (true_low + true_high - low - high) / 2, enclosing, size, true_size)


@register
class SIoU:
    """Gevorgyan, "SIoU Loss", 2022. Gives (..., 1). Unlike the stock loss, it is finite where centres coincide."""

    def __init__(self, theta: float = 4.0, loss_weight: float = 1.0) -> None:
        self.theta, self.loss_weight = theta, loss_weight

    def __call__(self, predicted: Corners, truth: Corners) -> Tensor:
        pair = _compare(predicted, truth)
        angle = 2 * _product(pair.offset).abs() / (pair.offset.square().sum(-1, keepdim=True) + EPSILON)
        distance = 1 - paddle.exp((angle - 2) * (pair.offset / pair.enclosing).square())
        mismatch = (pair.size - pair.true_size).abs() / (paddle.maximum(pair.size, pair.true_size) + EPSILON)
        shape = (1 - paddle.exp(-mismatch)) ** self.theta
        return (1 - pair.iou + (distance + shape).sum(-1, keepdim=True) / 2) * self.loss_weight


@register
class CIoU:
    """Zheng et al., "Distance-IoU Loss", 2020: the baseline. Gives (..., 1)."""

    def __call__(self, predicted: Corners, truth: Corners) -> Tensor:
        pair = _compare(predicted, truth)
        distance = pair.offset.square().sum(-1, keepdim=True) / pair.enclosing.square().sum(-1, keepdim=True)
        slope, true_slope = (paddle.atan(s[..., :1] / (s[..., 1:] + 1e-4)) for s in (pair.size, pair.true_size))
        aspect = (2 / math.pi * (slope - true_slope)).square()
        return 1 - pair.iou + distance + aspect * (aspect / (1 - pair.iou + aspect + EPSILON)).detach()


@register
class BCE:
    """Binary cross-entropy of logits: the baseline, whose class targets are 0 or 1."""

    soft_classes = False

    def __call__(self, logits: Tensor, target: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, target, reduction="none")


@register
class QFL(BCE):
    """Quality focal loss: Li et al., "Generalized Focal Loss", 2020. A true class's target is its box's quality."""

    soft_classes = True
    use_sigmoid = True  # stock heads ask

    def __init__(self, beta: float = 2.0, loss_weight: float = 1.0) -> None:
        self.beta, self.loss_weight = beta, loss_weight

    def __call__(
        self,
        logits: Tensor,
        target: Tensor | tuple[Tensor, Tensor],
        weight: Tensor | None = None,
        avg_factor: float | Tensor = 1.0,
    ) -> Tensor:
        """A `target` shaped like `logits` gives that shape. The stock GFL heads' (labels, qualities) gives a sum."""
        if isinstance(target, tuple):
            labels, quality = target
            classes = logits.shape[-1]
            dense = functional.one_hot(labels, classes + 1)[:, :classes] * quality.unsqueeze(1)
            rows = self(logits, dense).sum(1)
            return (rows if weight is None else rows * weight).sum() / avg_factor
        focus = (functional.sigmoid(logits) - target).abs() ** self.beta
        return super().__call__(logits, target) * focus * self.loss_weight
