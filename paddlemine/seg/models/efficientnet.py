"""PaddleClas's EfficientNet as a backbone, which PaddleSeg lacks."""

from paddle import Tensor, nn

from paddlemine.toolkit.compat import clas_networks
from paddlemine.toolkit.weights import transfer

LAST_OF_STRIDE = (2, 4, 10, 15)  # the blocks that end each resolution


class EfficientNetB0(nn.Layer):
    """Gives the maps at strides 4, 8, 16 and 32. Its tensors keep PaddleClas's names."""

    def __init__(self, pretrained: str | None = None) -> None:
        super().__init__()
        self._ef = clas_networks().EfficientNetB0()._ef
        self.feat_channels = [self._ef.conv_seq[index].final_oup for index in LAST_OF_STRIDE]
        if pretrained:
            transfer(self, pretrained)

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = [nn.functional.swish(self._ef._conv_stem(x))]
        for block in self._ef.conv_seq:
            maps.append(block(maps[-1]))
        return [maps[index + 1] for index in LAST_OF_STRIDE]
