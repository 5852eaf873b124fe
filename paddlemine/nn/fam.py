"""FAM of Ma et al., "Real time segmentation method for underground track area based on improved STDC", 2023.

The paper says only that it uses channel attention. This form is fitted to its parameter counts.
"""

from paddle import Tensor, nn

from paddlemine.nn.eca import ECA
from paddlemine.nn.ops import global_max, global_mean


class FAM(ECA):
    """ECA's gate, fed by both the mean and the maximum of each channel. (N, C, H, W) in and out."""

    def __init__(self, channels: int, kernel_size: int = 5) -> None:
        super().__init__(channels, kernel_size)

    def forward(self, x: Tensor) -> Tensor:
        # The convolution is linear, so one pass over the sum equals a pass over each.
        return x * nn.functional.sigmoid(self.logits(global_mean(x) + global_max(x)))
