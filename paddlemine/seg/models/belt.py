"""The conveyor-belt segmenter: PP-LiteSeg with FAPP and LMUAFD."""

from collections.abc import Sequence

from paddle import Tensor, nn

from paddlemine.nn.fapp import FAPP
from paddlemine.nn.lmuafd import LMUAFD
from paddlemine.seg.models.base import Head, Segmenter


class BeltSeg(Segmenter):
    """With `fapp` and `pconv` off, this is stock PP-LiteSeg. Each width of `decoder_channels` takes one encoder map."""

    def __init__(
        self,
        num_classes: int,
        backbone: nn.Layer,
        fapp: bool = True,
        pconv: bool = True,
        context_channels: int = 128,
        decoder_channels: Sequence[int] = (64, 96, 128),
        head_channels: int = 64,
        head_kernel: int = 3,
        coarse_training: bool = False,
        encoder_weights: str | None = None,
    ) -> None:
        super().__init__(coarse_training)
        self.backbone = backbone
        low_channels = backbone.feat_channels[-len(decoder_channels) :]
        self.context = FAPP(low_channels[-1], context_channels, attention=fapp)
        self.decoder = LMUAFD(low_channels, context_channels, decoder_channels, pconv)
        self.heads = nn.LayerList(
            [Head(width, head_channels, num_classes, False, head_kernel) for width in decoder_channels]
        )
        self.start_from(encoder_weights)

    def logits(self, x: Tensor) -> list[Tensor]:
        maps = self.backbone(x)[-len(self.heads) :]
        decoded = self.decoder(maps, self.context(maps[-1]))
        return [self.heads[index](decoded[index]) for index in range(len(self.heads) if self.training else 1)]
