"""FFM of Ma et al., "Real time segmentation method for underground track area based on improved STDC", 2023.

The paper says only that it uses channel and spatial attention. This form is fitted to its parameter counts.
"""

import paddle
from paddle import Tensor, nn

from paddlemine.nn.cbam import CBAM
from paddlemine.nn.conv import ConvBNReLU


class FFM(nn.Layer):
    """Joins two maps of one size, whose widths add up to `in_channels`."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.join = ConvBNReLU(in_channels, out_channels, 1, bias=True)
        self.attention = CBAM(out_channels, reduction=4, kernel_size=7, bias=True)
        self.out = ConvBNReLU(out_channels, out_channels, 1, bias=True)

    def forward(self, detail: Tensor, context: Tensor) -> Tensor:
        x = self.join(paddle.concat([detail, context], 1))
        return self.out(x + self.attention(x))
