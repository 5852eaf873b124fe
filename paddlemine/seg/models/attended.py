"""Puts an attention block, named in YAML, on the outputs of any PaddleSeg backbone."""

from collections.abc import Sequence

from paddle import Tensor, nn
from paddleseg.cvlibs import manager


class AttendedBackbone(nn.Layer):
    """`block` names a registered layer that takes `channels`, such as CBAM. `outputs` picks the maps that get one."""

    def __init__(self, backbone: nn.Layer, block: str, outputs: Sequence[int] = (-3, -2, -1)) -> None:
        super().__init__()
        self.backbone, self.outputs, self.feat_channels = backbone, tuple(outputs), backbone.feat_channels
        self.blocks = nn.LayerList([manager.MODELS[block](self.feat_channels[index]) for index in outputs])

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = list(self.backbone(x))
        for position, index in enumerate(self.outputs):
            maps[index] = self.blocks[position](maps[index])
        return maps
