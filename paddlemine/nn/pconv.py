"""PConv: Chen et al., "Run, Don't Walk: Chasing Higher FLOPS for Faster Neural Networks" (FasterNet), 2023."""

import paddle
from paddle import Tensor, nn


class PConv(nn.Layer):
    """A 3×3 convolution on the first `1 / divisor` of the channels; the rest pass unchanged."""

    def __init__(self, channels: int, divisor: int = 4) -> None:
        super().__init__()
        self.sections = [channels // divisor, channels - channels // divisor]
        self.conv = nn.Conv2D(self.sections[0], self.sections[0], 3, padding=1, bias_attr=False)

    def forward(self, x: Tensor) -> Tensor:
        part, rest = paddle.split(x, self.sections, 1)
        return paddle.concat([self.conv(part), rest], 1)
