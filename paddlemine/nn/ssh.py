"""The context module of Najibi et al., "SSH: Single Stage Headless Face Detector", 2017."""

import paddle
from paddle import Tensor, nn

from paddlemine.nn.conv import ConvBN


class SSH(nn.Layer):
    """Joins receptive fields of 3, 5 and 7 cells. (N, C, H, W) in and out; C divides by 4."""

    def __init__(self, channels: int, act: str = "silu") -> None:
        super().__init__()
        if channels % 4:
            raise ValueError(f"SSH needs a width that divides by 4, not {channels}")
        quarter = channels // 4
        # The paper activates after joining. Before it is the same, and lets each branch fuse with its convolution.
        self.field3 = ConvBN(channels, 2 * quarter, 3, act=act)
        self.shared = ConvBN(channels, quarter, 3, act=act)
        self.field5 = ConvBN(quarter, quarter, 3, act=act)
        self.field7 = nn.Sequential(ConvBN(quarter, quarter, 3, act=act), ConvBN(quarter, quarter, 3, act=act))

    def forward(self, x: Tensor) -> Tensor:
        shared = self.shared(x)
        return paddle.concat([self.field3(x), self.field5(shared), self.field7(shared)], 1)
