"""The coal/rock segmenter: a U-Net whose encoder has recurrent convolutions and CBAM."""

from collections.abc import Mapping, Sequence
from typing import Any

import paddle
from paddle import Tensor, nn

from paddlemine.nn.cbam import CBAM
from paddlemine.nn.conv import ConvBNReLU
from paddlemine.nn.muon import as_output
from paddlemine.nn.rcl import RCL
from paddlemine.nn.resnet import Adapting, Arrays
from paddlemine.seg.models.base import Segmenter

PAPER_WIDTHS = (64, 128, 256, 512, 1024)


def _double_conv(in_channels: int, channels: int) -> nn.Layer:
    return nn.Sequential(ConvBNReLU(in_channels, channels, 3), ConvBNReLU(channels, channels, 3))


class _Encoder(Adapting):
    def __init__(self, stem: Sequence[int], widths: Sequence[int], rcl: bool, cbam: bool, cbam_kernel: int) -> None:
        super().__init__()
        inputs = [3, *stem, *widths]
        self.stem = nn.Sequential(*(ConvBNReLU(inputs[index], width, 3, stride=2) for index, width in enumerate(stem)))
        self.levels = nn.LayerList(
            [
                nn.Sequential(
                    (RCL if rcl else _double_conv)(inputs[index], width),
                    CBAM(width, kernel_size=cbam_kernel) if cbam else nn.Identity(),
                )
                for index, width in enumerate(widths, len(stem))
            ]
        )

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = [self.levels[0](self.stem(x))]
        for index in range(1, len(self.levels)):
            maps.append(self.levels[index](nn.functional.max_pool2d(maps[-1], 2)))
        return maps

    def adapt(self, arrays: Arrays) -> Arrays:
        """From a ResNet18, each recurrent layer takes the first two filters of one stage, from the second on."""
        names = {
            f"layer{level + 2}.0.conv{index}.weight": f"levels.{level}.0.{part}.weight"
            for level in range(len(self.levels))
            for index, part in enumerate(("feed", "recur"), 1)
        }
        taken = {names[key]: value for key, value in arrays.items() if key in names}
        return super().adapt(taken) if taken else arrays


class _Up(nn.Layer):
    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.up = nn.Conv2DTranspose(in_channels, channels, 2, 2)
        self.convs = _double_conv(2 * channels, channels)

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        return self.convs(paddle.concat([skip, self.up(x)], 1))


class RCLUNet(Segmenter):
    """With `rcl` and `cbam` off, this is the plain U-Net. The paper has no `stem`: each width in it halves the map."""

    def __init__(
        self,
        num_classes: int,
        widths: Sequence[int] = PAPER_WIDTHS,
        stem: Sequence[int] = (),
        rcl: bool = True,
        cbam: bool = True,
        cbam_kernel: int = 1,
        coarse_training: bool = False,
        encoder_weights: str | None = None,
    ) -> None:
        super().__init__(coarse_training)
        self.backbone = _Encoder(stem, widths, rcl, cbam, cbam_kernel)
        self.decoder = nn.LayerList([_Up(widths[index + 1], width) for index, width in enumerate(widths[:-1])])
        self.head = as_output(nn.Conv2D(widths[0], num_classes, 1))
        self.start_from(encoder_weights)

    @classmethod
    def size_divisor(cls, settings: Mapping[str, Any]) -> int:
        return 2 ** (len(settings.get("stem", ())) + len(settings.get("widths", PAPER_WIDTHS)) - 1)

    def logits(self, x: Tensor) -> list[Tensor]:
        maps = self.backbone(x)
        x = maps[-1]
        for index in reversed(range(len(self.decoder))):
            x = self.decoder[index](x, maps[index])
        return [self.head(x)]
