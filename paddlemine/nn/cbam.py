"""CBAM: Woo et al., "Convolutional Block Attention Module", 2018."""

import paddle
from paddle import Tensor, nn

from paddlemine.nn.ops import channel_mean_max, global_max, global_mean


class CBAM(nn.Layer):
    """A channel gate, then a spatial gate. (N, C, H, W) in and out."""

    def __init__(self, channels: int, reduction: int = 16, kernel_size: int = 7, bias: bool = False) -> None:
        super().__init__()
        hidden = max(1, channels // reduction)
        self.mlp = nn.Sequential(
            nn.Conv2D(channels, hidden, 1, bias_attr=None if bias else False),
            nn.ReLU(),
            nn.Conv2D(hidden, channels, 1, bias_attr=None if bias else False),
        )
        self.spatial = nn.Conv2D(2, 1, kernel_size, padding=kernel_size // 2, bias_attr=False)

    def channel_gate(self, x: Tensor) -> Tensor:
        return nn.functional.sigmoid(self.mlp(global_mean(x)) + self.mlp(global_max(x)))

    def spatial_gate(self, x: Tensor) -> Tensor:
        return nn.functional.sigmoid(self.spatial(paddle.concat(channel_mean_max(x), 1)))

    def forward(self, x: Tensor) -> Tensor:
        x = x * self.channel_gate(x)
        return x * self.spatial_gate(x)
