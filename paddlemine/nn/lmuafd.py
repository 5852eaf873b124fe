"""LMUAFD, the light multi-scale attention-fusion decoder of the conveyor-belt paper (see docs/recipes/belt.md)."""

from collections.abc import Sequence

import paddle
from paddle import Tensor, nn

from paddlemine.nn.conv import ConvBNReLU
from paddlemine.nn.ops import channel_mean_max, resize_like
from paddlemine.nn.pconv import PConv


class FusionStep(nn.Layer):
    """PP-LiteSeg's spatial UAFM: a learned map chooses, pixel by pixel, between the fine and the coarse input."""

    def __init__(self, low_channels: int, high_channels: int, out_channels: int, pconv: bool) -> None:
        super().__init__()
        # PConv keeps the width, and the paper names no projection. A 1×1 one gives the size that it claims.
        self.lateral = (
            nn.Sequential(PConv(low_channels), ConvBNReLU(low_channels, high_channels, 1))
            if pconv
            else ConvBNReLU(low_channels, high_channels, 3)
        )
        self.gate = nn.Sequential(ConvBNReLU(4, 2, 3), ConvBNReLU(2, 1, 3, act="none"), nn.Sigmoid())
        self.out = ConvBNReLU(high_channels, out_channels, 3)

    def forward(self, low: Tensor, high: Tensor) -> Tensor:
        low = self.lateral(low)
        high = resize_like(high, low)
        alpha = self.gate(paddle.concat(channel_mean_max(low) + channel_mean_max(high), 1))
        return self.out(low + alpha * (high - low))


class LMUAFD(nn.Layer):
    """Fuses the context into each encoder map, coarsest first. Widths, inputs and outputs are listed finest first."""

    def __init__(
        self,
        low_channels: Sequence[int],
        context_channels: int = 128,
        out_channels: Sequence[int] = (64, 96, 128),
        pconv: bool = True,
    ) -> None:
        super().__init__()
        widths = zip(low_channels, [*out_channels[1:], context_channels], out_channels, strict=True)
        self.steps = nn.LayerList([FusionStep(low, high, out, pconv) for low, high, out in widths])

    def forward(self, maps: list[Tensor], context: Tensor) -> list[Tensor]:
        outputs = [context]
        for index in reversed(range(len(self.steps))):
            outputs.insert(0, self.steps[index](maps[index], outputs[0]))
        return outputs[:-1]
