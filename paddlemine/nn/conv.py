"""Convolution, batch normalisation and an activation."""

from paddle import Tensor, nn
from paddle.regularizer import L2Decay

ACTIVATIONS = {"relu": nn.ReLU, "silu": nn.Silu, "none": nn.Identity}


class BatchNorm(nn.BatchNorm2D):
    """Uses its running statistics where a batch has none: one sample on a 1×1 map."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training and [x.shape[0], *x.shape[2:]] == [1, 1, 1]:
            scale = self.weight * (self._variance.detach() + self._epsilon).rsqrt()
            return (x - self._mean.detach()[:, None, None]) * scale[:, None, None] + self.bias[:, None, None]
        return super().forward(x)


class ConvBNReLU(nn.Layer):
    def __init__(
        self, in_channels: int, channels: int, kernel_size: int, stride: int = 1, act: str = "relu", bias: bool = False
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2D(
            in_channels, channels, kernel_size, stride, kernel_size // 2, bias_attr=None if bias else False
        )
        self.bn, self.act = BatchNorm(channels), ACTIVATIONS[act]()

    def forward(self, x: Tensor) -> Tensor:
        return self.act(self.bn(self.conv(x)))


class ConvBN(ConvBNReLU):
    """The detector's: weight decay spares its normalisation."""

    def __init__(self, in_channels: int, channels: int, kernel_size: int, stride: int = 1, act: str = "relu") -> None:
        super().__init__(in_channels, channels, kernel_size, stride, act)
        self.bn.weight.regularizer = self.bn.bias.regularizer = L2Decay(0.0)
