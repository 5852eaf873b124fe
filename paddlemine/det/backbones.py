"""The edge backbone, RepVGG, and attention on the outputs of any backbone."""

from typing import Any

from paddle import Tensor, nn
from ppdet.core.workspace import create, register
from ppdet.modeling.shape_spec import ShapeSpec

from paddlemine.nn import ca, cbam, eca, resnet, se, simam
from paddlemine.toolkit.compat import clas_networks


class _OnEachOutput:
    """An attention block takes its width from the output that it sits on, and the rest from the config."""

    @classmethod
    def from_config(cls, config: dict[str, Any], channels: int) -> dict[str, int]:
        return {"channels": channels}


@register
class SimAM(_OnEachOutput, simam.SimAM):
    pass


@register
class SE(_OnEachOutput, se.SE):
    pass


@register
class CBAM(_OnEachOutput, cbam.CBAM):
    pass


@register
class CA(_OnEachOutput, ca.CA):
    pass


@register
class ECA(_OnEachOutput, eca.ECA):
    pass


@register
class AttendedBackbone(nn.Layer):
    """`body` with an `attention` block, or none, on each output. It serves as the backbone of stock detectors too."""

    __inject__ = ("body",)

    def __init__(self, body: Any = "CSPDarkNet", attention: str | None = "SimAM") -> None:
        super().__init__()
        self.body, self.out_shape = body, body.out_shape
        self.attention = nn.LayerList(
            create(attention, channels=shape.channels) if attention else nn.Identity() for shape in self.out_shape
        )

    def forward(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        return [block(x) for block, x in zip(self.attention, self.body(inputs))]  # noqa: B905


@register
class EdgeResNet(resnet.EdgeResNet):
    """Gives the maps at strides 8, 16 and 32."""

    @property
    def out_shape(self) -> list[ShapeSpec]:
        return [ShapeSpec(channels=width, stride=8 << level) for level, width in enumerate(self.feat_channels[1:])]

    def forward(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        return resnet.EdgeResNet.forward(self, inputs["image"])[1:]


@register
class RepVGGA0(nn.Layer):
    """PaddleClas's, under its tensor names. Gives the maps at strides 4, 8, 16 and 32."""

    def __init__(self) -> None:
        super().__init__()
        for name, stage in clas_networks().RepVGG_A0().named_children():
            if name.startswith("stage"):
                self.add_sublayer(name, stage)
        widths = [stage[-1].out_channels for stage in list(self.children())[1:]]
        self.out_shape = [ShapeSpec(channels=width, stride=4 << level) for level, width in enumerate(widths)]

    def forward(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        maps = [inputs["image"]]
        for stage in self.children():
            maps.append(stage(maps[-1]))
        return maps[2:]
