"""Convolution, batch normalisation and ReLU, as the segmenters use them."""

from paddle import Tensor, nn


class BatchNorm(nn.BatchNorm2D):
    """Uses its running statistics where a batch has none: one sample on a 1×1 map."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training and [x.shape[0], *x.shape[2:]] == [1, 1, 1]:
            scale = self.weight * (self._variance.detach() + self._epsilon).rsqrt()
            return (x - self._mean.detach()[:, None, None]) * scale[:, None, None] + self.bias[:, None, None]
        return super().forward(x)


class ConvBNReLU(nn.Layer):
    def __init__(
        self, in_channels: int, channels: int, kernel_size: int, stride: int = 1, bias: bool = False, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2D(
            in_channels, channels, kernel_size, stride, kernel_size // 2, bias_attr=None if bias else False
        )
        self.bn = BatchNorm(channels)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        x = self.bn(self.conv(x))
        return nn.functional.relu(x) if self.relu else x
