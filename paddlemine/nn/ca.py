"""CA: Hou et al., "Coordinate Attention for Efficient Mobile Network Design", 2021."""

import paddle
from paddle import Tensor, nn


class CA(nn.Layer):
    """One gate for each row and one for each column. (N, C, H, W) in and out."""

    def __init__(self, channels: int, reduction: int = 32) -> None:
        super().__init__()
        hidden = max(8, channels // reduction)
        self.shared = nn.Sequential(nn.Conv2D(channels, hidden, 1), nn.BatchNorm2D(hidden), nn.Hardswish())
        self.rows, self.columns = nn.Conv2D(hidden, channels, 1), nn.Conv2D(hidden, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        height = x.shape[2]
        strip = self.shared(paddle.concat([x.mean(3), x.mean(2)], 2).unsqueeze(3))
        rows, columns = self.rows(strip[:, :, :height]), self.columns(strip[:, :, height:]).transpose([0, 1, 3, 2])
        return x * nn.functional.sigmoid(rows) * nn.functional.sigmoid(columns)
