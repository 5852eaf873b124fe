"""PfAAM: Körber, "Parameter-Free Average Attention Improves Convolutional Neural Network Performance", 2022."""

from paddle import Tensor, nn

from paddlemine.nn.ops import global_mean


class PfAAM(nn.Layer):
    """Gates (N, C, H, W) by the product of its channel and spatial means. `channels` only lets blocks swap by name."""

    def __init__(self, channels: int | None = None) -> None:
        super().__init__()

    def forward(self, x: Tensor) -> Tensor:
        return x * nn.functional.sigmoid(global_mean(x) * x.mean(1, keepdim=True))
