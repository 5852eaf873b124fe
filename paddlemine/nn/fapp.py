"""FAPP, the feature-attention pyramid pooling of the conveyor-belt paper (see docs/recipes/belt.md)."""

from collections.abc import Sequence

from paddle import Tensor, nn

from paddlemine.nn.conv import ConvBNReLU
from paddlemine.nn.ops import adaptive_avg_pool, resize_like
from paddlemine.nn.pfaam import PfAAM


class FAPP(nn.Layer):
    """Pools to each grid of `bins`, projects, resizes back and sums. (N, in, H, W) to (N, out, H, W).

    The sum goes through PfAAM. With `attention` off it goes through a 3×3 convolution, which is PP-LiteSeg's SPPM.
    """

    def __init__(
        self, in_channels: int, out_channels: int = 128, bins: Sequence[int] = (1, 2, 4), attention: bool = True
    ) -> None:
        super().__init__()
        self.bins = tuple(bins)
        self.branches = nn.LayerList([ConvBNReLU(in_channels, out_channels, 1, bias=True) for _ in bins])
        self.out = PfAAM() if attention else ConvBNReLU(out_channels, out_channels, 3, bias=True)

    def forward(self, x: Tensor) -> Tensor:
        maps = [
            resize_like(self.branches[index](adaptive_avg_pool(x, (bins, bins))), x)
            for index, bins in enumerate(self.bins)
        ]
        return self.out(sum(maps[1:], maps[0]))
