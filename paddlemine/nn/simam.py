"""SimAM: Yang et al., "A Simple, Parameter-Free Attention Module for Convolutional Neural Networks", 2021."""

import paddle
from paddle import Tensor, nn

from paddlemine.nn.ops import global_mean


class SimAM(nn.Layer):
    """Weighs each value by how far it stands out from its channel. (N, C, H, W) in and out; no parameters."""

    def __init__(self, channels: int = 0, regulariser: float = 1e-4) -> None:
        super().__init__()
        self.regulariser = regulariser

    def forward(self, x: Tensor) -> Tensor:
        offset = x - global_mean(x)
        distance = offset * offset
        cells = x.shape[2] * x.shape[3] if min(x.shape[2:]) > 0 else paddle.shape(x)[2:].prod().astype(x.dtype)
        # The mean over HW - 1 cells; a map of one cell has no distance, whatever the divisor.
        variance = global_mean(distance) * (cells / (cells - 1 + (cells == 1) * 1.0))
        # A number divided by a tensor of free batch size becomes an operator that paddle2onnx lacks.
        return x * nn.functional.sigmoid(distance * (4 * (variance + self.regulariser)).pow(-1.0) + 0.5)
