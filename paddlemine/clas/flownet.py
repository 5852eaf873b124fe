"""The coal-flow network of Zhu et al., 2023: ResNet18, channel attention after its last stages, three linear layers."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from paddle import Tensor, nn

from paddlemine.nn.attention import attention_block
from paddlemine.nn.ops import global_mean
from paddlemine.nn.resnet import SlimResNet
from paddlemine.toolkit.weights import Arrays, transfer, under

SHORTCUT = "layer1.0.downsample"


class FlowNet(nn.Layer):
    """Normalised RGB (N, 3, H, W) to logits (N, class_num). The defaults are the paper's network.

    `attention` names a block of `paddlemine.nn`, which follows each stage in `positions`, counted from 1. `kernels` are
    CFCA's. `use_first_short_conv` adds the 1×1 shortcut that PaddleClas's ResNet18 has and the textbook's lacks.
    """

    def __init__(
        self,
        class_num: int = 3,
        widths: Sequence[int] = (64, 128, 256, 512),
        depths: Sequence[int] = (2, 2, 2, 2),
        use_first_short_conv: bool = True,
        attention: str | None = "CFCA",
        kernels: Sequence[int] | None = None,
        positions: Sequence[int] = (3, 4),
        hidden: Sequence[int] = (256, 64),
        pretrained: str | None = None,
    ) -> None:
        super().__init__()
        if min(*widths, *depths, *hidden) < 1:
            raise ValueError("widths, depths and hidden must be positive")
        if not set(positions) <= set(range(1, len(widths) + 1)):
            raise ValueError(f"positions must be stages from 1 to {len(widths)}")
        self.body = SlimResNet(widths, depths)
        if use_first_short_conv:
            conv = nn.Conv2D(widths[0], widths[0], 1, bias_attr=False)
            # Its statistics stay as loaded, or it could not be the identity that weights without it need.
            self.body.layer1[0].downsample = nn.Sequential(conv, nn.BatchNorm2D(widths[0], use_global_stats=True))
        options = {} if kernels is None else {"kernels": kernels}
        if attention:
            for stage in positions:
                block = attention_block(attention)(widths[stage - 1], **options)
                getattr(self.body, f"layer{stage}").add_sublayer("attention", block)
        # The paper gives three linear layers; their widths, and pooling in place of flattening, are reconstructed.
        layers = [nn.Linear(*pair) for pair in pairwise([widths[-1], *hidden, class_num])]
        self.head = nn.Sequential(*[part for layer in layers for part in (layer, nn.ReLU())][:-1])
        if pretrained:
            self.transfer(pretrained)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(global_mean(self.body(x)[-1]).flatten(1))

    def transfer(self, source: str) -> None:
        """Load the body from a file or URL: PaddleClas's ResNet18, timm's, or an earlier run of this network."""
        transfer(self.body, source, self._adapt)

    def _adapt(self, arrays: Arrays) -> Arrays:
        arrays = {_timm_name(key): value for key, value in under("body.", arrays).items()}
        if "conv1.weight" in arrays:
            arrays = _identity_shortcut(len(arrays["conv1.weight"])) | arrays
        return self.body.adapt(arrays)


def _timm_name(key: str) -> str:
    """The name that timm gives to a tensor of PaddleClas's ResNet18. Other names pass."""
    if stem := re.fullmatch(r"stem\.0\.(conv|bn)\.(\w+)", key):
        return f"{stem[1]}1.{stem[2]}"
    if not (found := re.fullmatch(r"blocks\.(\d+)\.(conv0|conv1|short)\.(conv|bn)\.(\w+)", key)):
        return key
    block, unit, kind, tensor = found.groups()
    layer = {"conv0": f"{kind}1", "conv1": f"{kind}2", "short": f"downsample.{int(kind == 'bn')}"}[unit]
    return f"layer{int(block) // 2 + 1}.{int(block) % 2}.{layer}.{tensor}"


def _identity_shortcut(channels: int) -> Arrays:
    """A first shortcut that changes nothing, for weights that were trained without one."""
    return {
        f"{SHORTCUT}.0.weight": np.eye(channels)[:, :, None, None],
        f"{SHORTCUT}.1.weight": np.ones(channels),
        f"{SHORTCUT}.1.bias": np.zeros(channels),
        f"{SHORTCUT}.1._mean": np.zeros(channels),
        f"{SHORTCUT}.1._variance": np.full(channels, 1 - 1e-5),  # normalisation adds its epsilon
    }
