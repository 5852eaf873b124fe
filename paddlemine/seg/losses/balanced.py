"""The edge presets' loss: it attends to small classes, and costs little on a CPU."""

import numpy as np
import paddle
from paddle import Tensor, nn

from paddlemine.runtime.seg.upsample import source_positions

MIN_SHARE = 1e-3  # bounds the weight of a class that has barely been seen


def _interpolation(cells: int, pixels: int, picked: slice) -> Tensor:
    """(picked pixels, cells): the rows of the bilinear resize from `cells` to `pixels`."""
    distance = source_positions(cells, pixels)[picked, None] - np.arange(cells)
    return paddle.to_tensor(np.maximum(0, 1 - np.abs(distance)), "float32")


class BalancedLoss(nn.Layer):
    """Cross-entropy plus Dice over the batch, in which a miner weighs as much as the background.

    It takes logits of any size, and scores them as the runtime resizes them, at every `step`th pixel from a random
    start. Over many steps that sees every pixel, for `1 / step²` of the work. With `rarity` above 0, cross-entropy
    weighs each class by its share of the pixels so far, to the power of `-rarity`.
    """

    def __init__(self, step: int = 4, dice_weight: float = 1.0, rarity: float = 0.0, ignore_index: int = 255) -> None:
        super().__init__()
        self.step, self.dice_weight, self.ignore_index = step, dice_weight, ignore_index
        self.rarity, self.seen = rarity, np.zeros(1)

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        (classes, height, width), (full_height, full_width) = logits.shape[1:], labels.shape[-2:]
        rows, columns = (slice(np.random.randint(self.step), None, self.step) for _ in range(2))
        picked = labels.numpy().reshape(-1, 1, full_height, full_width)[..., rows, columns]
        truth = picked == np.arange(classes)[:, None, None]
        counts = truth.sum((0, 2, 3))
        self.seen = self.seen + counts
        weights = np.maximum(self.seen / max(1, self.seen.sum()), MIN_SHARE) ** -self.rarity
        weights /= max(1, weights @ counts)
        with paddle.amp.auto_cast(enable=False):
            logits = paddle.matmul(logits.astype("float32"), _interpolation(width, full_width, columns).t())
            logits = paddle.matmul(_interpolation(height, full_height, rows), logits)
            log_p = nn.functional.log_softmax(logits, 1).flatten(2)
            target = paddle.to_tensor(truth.astype(np.float32)).flatten(2)
            valid = paddle.to_tensor(np.broadcast_to(picked != self.ignore_index, truth.shape).astype(np.float32))
            cross_entropy = -((log_p * target).sum(2).sum(0) * paddle.to_tensor(weights, "float32")).sum()
            p = log_p.exp()
            overlap, predicted = (p * target).sum(2).sum(0), (p * valid.flatten(2)).sum(2).sum(0)
            dice = (2 * overlap + 1) / (predicted + paddle.to_tensor(counts + 1, "float32"))
            present = paddle.to_tensor((counts > 0) / max(1, np.count_nonzero(counts)), "float32")
            return cross_entropy + self.dice_weight * ((1 - dice) * present).sum()
