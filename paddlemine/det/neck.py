"""The weight-free Bi-FPN: a top-down and a bottom-up pass joined by concatenation, with skips from the backbone."""

from collections.abc import Sequence
from typing import Any

import paddle
from paddle import Tensor, nn
from ppdet.core.workspace import register
from ppdet.modeling.backbones.csp_darknet import CSPLayer
from ppdet.modeling.shape_spec import ShapeSpec

from paddlemine.nn.conv import ConvBN
from paddlemine.nn.ssh import SSH


@register
class WeightFreeBiFPN(nn.Layer):
    """Every list runs from the finest level to the coarsest.

    `widths` are the outputs'. `lateral` are the widths that each level but the finest sends up, and `top_down`
    those of the inner levels' first fusion. `skips` adds the backbone's maps to the inner levels' second fusion;
    without them and `ssh` this is a plain PAN. `block` is `csp` (C3, SiLU) or `plain` (1×1, 3×3, ReLU).
    """

    def __init__(
        self,
        input_shape: Sequence[ShapeSpec] = (),
        widths: Sequence[int] = (128, 128, 256, 512),
        lateral: Sequence[int] = (128, 256, 256),
        top_down: Sequence[int] = (256, 256),
        skips: bool = True,
        ssh: bool = True,
        block: str = "csp",
    ) -> None:
        super().__init__()
        inputs, levels = [shape.channels for shape in input_shape], len(input_shape)
        if (len(widths), len(lateral), len(top_down)) != (levels, levels - 1, levels - 2):
            raise ValueError(f"{levels} levels need {levels} widths, {levels - 1} lateral and {levels - 2} top_down")
        if block not in ("csp", "plain"):
            raise ValueError(f"block is csp or plain, not {block}")
        act = "silu" if block == "csp" else "relu"

        def fusion(in_channels: int, channels: int) -> nn.Layer:
            if block == "csp":
                return CSPLayer(in_channels, channels, shortcut=False)
            return nn.Sequential(ConvBN(in_channels, channels, 1), ConvBN(channels, channels, 3))

        fused = [widths[0], *top_down, inputs[-1]]
        self.skips = [skips and level < levels - 1 for level in range(1, levels)]
        self.lateral, self.top_down, self.down, self.bottom_up = (nn.LayerList() for _ in range(4))
        for level, skip in enumerate(self.skips):
            self.lateral.append(ConvBN(fused[level + 1], lateral[level], 1, act=act))
            self.top_down.append(fusion(lateral[level] + inputs[level], fused[level]))
            self.down.append(ConvBN(widths[level], widths[level], 3, 2, act))
            self.bottom_up.append(fusion(widths[level] + lateral[level] + skip * inputs[level + 1], widths[level + 1]))
        self.ssh = SSH(widths[0], act) if ssh else nn.Identity()
        self.out_shape = [ShapeSpec(channels=w, stride=s.stride) for w, s in zip(widths, input_shape, strict=True)]

    @classmethod
    def from_config(cls, config: dict[str, Any], input_shape: Sequence[ShapeSpec]) -> dict[str, Any]:
        return {"input_shape": input_shape}

    def forward(self, maps: list[Tensor], for_mot: bool = False) -> list[Tensor]:
        x = maps[-1]
        sent: list[Tensor] = []
        for level in range(len(maps) - 2, -1, -1):
            sent = [self.lateral[level](x), *sent]
            x = self.top_down[level](
                paddle.concat([nn.functional.interpolate(sent[0], scale_factor=2), maps[level]], 1)
            )
        outputs = [self.ssh(x)]
        for level in range(len(maps) - 1):
            skip = [maps[level + 1]] if self.skips[level] else []
            x = self.bottom_up[level](paddle.concat([self.down[level](x), sent[level], *skip], 1))
            outputs.append(x)
        return outputs
