"""The detector's convolution block."""

from paddle import Tensor, nn
from paddle.regularizer import L2Decay

from paddlemine.nn.conv import ConvBNReLU

ACTIVATIONS = {"silu": nn.Silu, "relu": nn.ReLU}


class ConvBN(ConvBNReLU):
    """With a choice of activation, and a normalisation that weight decay spares."""

    def __init__(self, in_channels: int, channels: int, kernel_size: int, stride: int = 1, act: str = "relu") -> None:
        super().__init__(in_channels, channels, kernel_size, stride, relu=False)
        self.bn.weight.regularizer = self.bn.bias.regularizer = L2Decay(0.0)
        self.act = ACTIVATIONS[act]()

    def forward(self, x: Tensor) -> Tensor:
        return self.act(super().forward(x))
