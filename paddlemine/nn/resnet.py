"""ResNet's basic-block body (He et al., 2015) at any width and depth, with the tensor names of timm's ResNet18."""

from collections.abc import Sequence

import numpy as np
from paddle import Tensor, nn

IMAGENET_RESNET18 = "https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors"


def _conv(in_channels: int, out_channels: int, kernel_size: int, stride: int = 1) -> nn.Conv2D:
    return nn.Conv2D(in_channels, out_channels, kernel_size, stride, kernel_size // 2, bias_attr=False)


class BasicBlock(nn.Layer):
    def __init__(self, in_channels: int, channels: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(in_channels, channels, 3, stride), nn.BatchNorm2D(channels)
        self.conv2, self.bn2 = _conv(channels, channels, 3), nn.BatchNorm2D(channels)
        self.downsample = nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(_conv(in_channels, channels, 1, stride), nn.BatchNorm2D(channels))

    def forward(self, x: Tensor) -> Tensor:
        y = nn.functional.relu(self.bn1(self.conv1(x)))
        return nn.functional.relu(self.bn2(self.conv2(y)) + self.downsample(x))


class SlimResNet(nn.Layer):
    """Gives the maps at strides 2, 4, 8, 16 and 32. Plain 3×3 convolutions are what INT8 runs best."""

    def __init__(self, widths: Sequence[int] = (64, 128, 256, 512), depths: Sequence[int] = (2, 2, 2, 2)) -> None:
        super().__init__()
        self.feat_channels = [widths[0], *widths]
        self.conv1, self.bn1 = _conv(3, widths[0], 7, 2), nn.BatchNorm2D(widths[0])
        for stage, (width, depth) in enumerate(zip(widths, depths, strict=True)):
            first = BasicBlock(self.feat_channels[stage], width, 2 if stage else 1)
            rest = [BasicBlock(width, width, 1) for _ in range(depth - 1)]
            self.add_sublayer(f"layer{stage + 1}", nn.Sequential(first, *rest))

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = [nn.functional.relu(self.bn1(self.conv1(x)))]
        x = nn.functional.max_pool2d(maps[0], 3, 2, 1)
        for stage in range(1, len(self.feat_channels)):
            x = getattr(self, f"layer{stage}")(x)
            maps.append(x)
        return maps

    def adapt(self, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """A ResNet18's tensors under our names, cut to their leading channels where this network is narrower."""
        own, adapted = self.state_dict(), {}
        for key, value in arrays.items():
            key = key.replace("running_mean", "_mean").replace("running_var", "_variance")
            if key in own and value.ndim == own[key].ndim:
                adapted[key] = value[tuple(slice(size) for size in own[key].shape[:2])]
        return adapted
