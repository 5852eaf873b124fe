"""SE: Hu et al., "Squeeze-and-Excitation Networks", 2018."""

from paddle import Tensor, nn

from paddlemine.nn.ops import global_mean


class SE(nn.Layer):
    """A gate for each channel from the means of all channels, without biases. (N, C, H, W) in and out."""

    def __init__(self, channels: int, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(1, channels // reduction)
        self.mlp = nn.Sequential(
            nn.Conv2D(channels, hidden, 1, bias_attr=False), nn.ReLU(), nn.Conv2D(hidden, channels, 1, bias_attr=False)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * nn.functional.sigmoid(self.mlp(global_mean(x)))
