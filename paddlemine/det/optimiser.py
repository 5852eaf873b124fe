"""The learning-rate schedule, and the edge preset's optimiser."""

from typing import Any

import paddle
from paddle import Tensor
from ppdet.optimizer import optimizer as stock


class StagedLinearDecay:
    """A warm-up, then a straight line down to `final` times the base rate.

    The first `frozen_epochs` form a stage of their own, at `frozen_factor` times the rate.
    """

    use_warmup = False  # the stock builder would look for a second scheduler

    def __init__(
        self,
        epochs: int,
        warmup_epochs: float = 3,
        final: float = 0.01,
        frozen_epochs: int = 0,
        frozen_factor: float = 0.125,
    ) -> None:
        self.epochs, self.warmup_epochs, self.final = epochs, warmup_epochs, final
        self.frozen_epochs, self.frozen_factor = frozen_epochs, frozen_factor

    def __call__(self, base_lr: float, step_per_epoch: int) -> paddle.optimizer.lr.LRScheduler:
        def factor(step: int) -> float:
            epoch, length, peak = step / step_per_epoch, self.frozen_epochs, self.frozen_factor
            if epoch >= self.frozen_epochs:
                epoch, length, peak = epoch - self.frozen_epochs, self.epochs - self.frozen_epochs, 1.0
            warm = min(1, (epoch * step_per_epoch + 1) / (min(self.warmup_epochs, length / 4) * step_per_epoch + 1))
            return peak * warm * max(self.final, 1 - (1 - self.final) * epoch / max(length, 1))

        return paddle.optimizer.lr.LambdaDecay(base_lr, factor)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Newton-Schulz steps with the coefficients of Muon's authors."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.t()).t()
    x = matrix / (matrix.square().sum().sqrt() + 1e-12)
    for _ in range(5):
        gram = paddle.matmul(x, x, transpose_y=True)
        x = paddle.addmm(x, paddle.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class MuonAdamW(paddle.optimizer.AdamW):
    """Muon (Jordan et al., 2024) for the hidden convolutions, and AdamW without decay for the rest.

    Muon's step is scaled to the size of AdamW's (Liu et al., "Muon is Scalable", 2025), so one rate serves both.
    """

    def __init__(self, weight_decay: Any = None, decay: float = 0.05, momentum: float = 0.9, **settings: Any) -> None:
        if weight_decay is not None:
            raise ValueError("MuonAdamW takes `decay`; set the regularizer to null")
        super().__init__(weight_decay=0.0, **settings)
        self._decay, self._momentum = decay, momentum

    def _append_optimize_op(self, block: Any, param_and_grad: tuple[Tensor, Tensor]) -> Any:
        weight, gradient = param_and_grad
        if weight.ndim != 4 or min(weight.shape[:2]) < 8 or getattr(weight, "is_output", False):
            return super()._append_optimize_op(block, param_and_grad)
        velocity = self._get_accumulator(self._moment1_acc_str, weight)
        velocity.scale_(self._momentum).add_(gradient)
        direction = orthogonalise((gradient + self._momentum * velocity).flatten(1))
        rate = self.get_lr()
        weight.scale_(1 - rate * self._decay)
        weight.subtract_(direction.reshape(weight.shape) * (rate * 0.2 * max(direction.shape) ** 0.5))
        return None


# PaddleDetection has no registry for either: it looks them up as attributes of these modules.
stock.StagedLinearDecay = StagedLinearDecay
paddle.optimizer.MuonAdamW = MuonAdamW
