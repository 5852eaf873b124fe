"""The edge backbone, and attention on the outputs of any backbone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from paddle import Tensor, nn
from ppdet.core.workspace import create, register
from ppdet.modeling.shape_spec import ShapeSpec

from paddlemine.nn import ca, cbam, eca, se, simam
from paddlemine.nn.convbn import ConvBN
from paddlemine.nn.resnet import BasicBlock, SlimResNet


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
class EdgeResNet(nn.Layer):
    """ResNet18's last three stages, narrower, giving strides 8, 16 and 32.

    Two small convolutions stand for its 7×7 stem and first stage, which would take longer than all the rest.
    """

    def __init__(
        self, stem: Sequence[int] = (16, 32), widths: Sequence[int] = (48, 96, 128), depths: Sequence[int] = (1, 2, 2)
    ) -> None:
        super().__init__()
        first, second = stem
        self.stem = nn.Sequential(ConvBN(3, first, 3, 2), ConvBN(first, second, 3, 2))
        self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(BasicBlock(before, width, 2), *(BasicBlock(width, width, 1) for _ in range(depth - 1)))
            for (before, width), depth in zip(pairwise([second, *widths]), depths, strict=True)
        )
        self.out_shape = [ShapeSpec(channels=width, stride=8 << level) for level, width in enumerate(widths)]

    def forward(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        fine = self.layer2(self.stem(inputs["image"]))
        middle = self.layer3(fine)
        return [fine, middle, self.layer4(middle)]

    adapt = SlimResNet.adapt  # takes the leading channels of an ImageNet ResNet18
