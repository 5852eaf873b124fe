"""Training transforms that stay in uint8 and pass over the picture once, so that one process can feed a GPU."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from paddleseg.cvlibs import manager

from paddlemine.data import effects
from paddlemine.data.dataset import IGNORE

Data = dict[str, Any]


@manager.TRANSFORMS.add_component
class RandomView:
    """Zoom within `scale`, shift, and mirror with probability `flip`. The size stays; uncovered pixels are ignored."""

    def __init__(self, scale: Sequence[float] = (0.75, 1.5), flip: float = 0.5) -> None:
        self.log_scale, self.flip = np.log(scale), flip

    def __call__(self, data: Data) -> Data:
        height, width = data["img"].shape[:2]
        zoom = np.exp(np.random.uniform(*self.log_scale))
        left, top = np.random.rand(2) * (1 - zoom) * (width - 1, height - 1)
        matrix = np.array([[zoom, 0, left], [0, zoom, top]])
        if np.random.rand() < self.flip:
            matrix[0] = -zoom, 0, width - 1 - left
        data["img"] = cv2.warpAffine(data["img"], matrix, (width, height), borderValue=(128,) * 3)
        for key in data.get("gt_fields", []):
            data[key] = cv2.warpAffine(data[key], matrix, (width, height), flags=cv2.INTER_NEAREST, borderValue=IGNORE)
        return data


@manager.TRANSFORMS.add_component
class RandomLighting:
    """Changes gain, contrast and saturation by up to these shares, as one colour matrix."""

    def __init__(self, gain: float = 0.3, contrast: float = 0.3, saturation: float = 0.3) -> None:
        self.limits = np.array([gain, contrast, saturation])

    def __call__(self, data: Data) -> Data:
        gain, contrast, saturation = 1 + np.random.uniform(-1, 1, 3) * self.limits
        mix = saturation * np.eye(3) + (1 - saturation) / 3
        offset = np.full((3, 1), (1 - contrast) * data["img"][::8, ::8].mean())
        data["img"] = cv2.transform(
            data["img"].astype(np.uint8, copy=False), gain * np.hstack([contrast * mix, offset])
        )
        return data


@manager.TRANSFORMS.add_component
class MineEffects:
    """Dust, glare, darkness and the like, under the keys of `effects.MineEffects`. PaddleSeg's pictures are RGB."""

    def __init__(self, **options: Any) -> None:
        self.apply = effects.MineEffects.of(options)

    def __call__(self, data: Data) -> Data:
        return data | {"img": self.apply(data["img"])}
