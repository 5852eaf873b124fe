"""The rail-track segmenter: STDC with FAM and FFM."""

import paddle
from paddle import Tensor, nn

from paddlemine.nn.conv import BatchNorm, ConvBNReLU
from paddlemine.nn.fam import FAM
from paddlemine.nn.ffm import FFM
from paddlemine.nn.ops import global_mean, resize_like
from paddlemine.seg.models.base import Head, Segmenter


class _Gate(nn.Sequential):
    """Scales each channel by what its layers make of the channel means."""

    def forward(self, x: Tensor) -> Tensor:
        return x * nn.functional.sigmoid(nn.Sequential.forward(self, global_mean(x)))


class _PlainFusion(nn.Layer):
    """STDC's own fusion, the control for FFM."""

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.join = ConvBNReLU(in_channels, channels, 1, bias=True)
        self.gate = _Gate(nn.Conv2D(channels, channels // 4, 1), nn.ReLU(), nn.Conv2D(channels // 4, channels, 1))

    def forward(self, detail: Tensor, context: Tensor) -> Tensor:
        x = self.join(paddle.concat([detail, context], 1))
        return x + self.gate(x)


class TrackSeg(Segmenter):
    """With `fam`, `ffm` and `slim` off, this is stock STDCSeg. Training adds two context heads and a detail head."""

    def __init__(
        self,
        num_classes: int,
        backbone: nn.Layer,
        fam: bool = True,
        ffm: bool = True,
        slim: bool = True,
        context_channels: int = 128,
        fusion_channels: int = 256,
        auxiliary_channels: int = 64,
        coarse_training: bool = False,
        encoder_weights: str | None = None,
    ) -> None:
        super().__init__(coarse_training)
        self.backbone = backbone
        c8, c16, c32 = backbone.feat_channels[-3:]
        width = context_channels

        def refine(channels: int) -> nn.Layer:
            gate = FAM(width) if fam else _Gate(nn.Conv2D(width, width, 1), BatchNorm(width))
            return nn.Sequential(ConvBNReLU(channels, width, 1 if slim else 3, bias=True), gate)

        self.pooled = ConvBNReLU(c32, width, 1, bias=True)
        self.refine32, self.refine16 = refine(c32), refine(c16)
        self.smooth16, self.smooth8 = (ConvBNReLU(width, width, 3, bias=True) for _ in range(2))
        self.fusion = (FFM if ffm else _PlainFusion)(c8 + width, fusion_channels)
        self.head = Head(fusion_channels, fusion_channels, num_classes, True)
        self.auxiliary = nn.LayerList(
            [Head(channels, auxiliary_channels, n, True) for channels, n in [(width, num_classes)] * 2 + [(c8, 1)]]
        )
        self.start_from(encoder_weights)

    def logits(self, x: Tensor) -> list[Tensor]:
        f8, f16, f32 = self.backbone(x)[-3:]
        u16 = self.smooth16(resize_like(self.refine32(f32) + self.pooled(global_mean(f32)), f16, "nearest"))
        u8 = self.smooth8(resize_like(self.refine16(f16) + u16, f8, "nearest"))
        logits = [self.head(self.fusion(f8, u8))]
        if self.training:
            logits += [head(source) for head, source in zip(self.auxiliary, (u8, u16, f8), strict=True)]
        return logits
