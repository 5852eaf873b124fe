"""CFCA: Zhu et al., "Lightweight multi-scale cross channel attention coal flow detection network", 2023."""

from collections.abc import Sequence

import numpy as np
from paddle import Tensor, nn

from paddlemine.nn.eca import ECA
from paddlemine.nn.ops import global_mean


class CFCA(nn.Layer):
    """ECA's gate from several kernel sizes at once. (N, C, H, W) in and out."""

    def __init__(self, channels: int, kernels: Sequence[int] = (3, 5, 7)) -> None:
        super().__init__()
        if not kernels:
            raise ValueError("CFCA needs at least one kernel size")
        self.branches = nn.LayerList([ECA(channels, size) for size in kernels])

    def logits(self, pooled: Tensor) -> Tensor:
        """The gate before the sigmoid. (N, C, 1, 1) in and out."""
        # The paper's prose stacks the branches, and its formula 2 sums them.
        first, *rest = [branch.logits(pooled) for branch in self.branches]
        return sum(rest, first)

    def forward(self, x: Tensor) -> Tensor:
        return x * nn.functional.sigmoid(self.logits(global_mean(x)))

    # PaddleClas's own export looks for the next two names.
    @property
    def is_repped(self) -> bool:
        return len(self.branches) == 1

    def re_parameterize(self) -> None:
        """Fold the branches in place: a sum of centred convolutions is one convolution with the padded sum."""
        kernels = [branch.conv.weight.numpy().ravel() for branch in self.branches]
        taps = max(map(len, kernels))
        folded = next(branch for branch in self.branches if branch.conv.weight.size == taps)
        summed = np.sum([np.pad(kernel, (taps - len(kernel)) // 2) for kernel in kernels], 0)
        folded.conv.weight.set_value(summed.reshape(1, 1, 1, taps))
        self.branches = nn.LayerList([folded])
