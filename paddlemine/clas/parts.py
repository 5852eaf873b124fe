"""The PaddleClas transforms, losses, optimisers and schedules that train without a checkout, under their stock keys."""

import random
from functools import cached_property
from typing import Annotated, Any, Literal

import cv2
import numpy as np
import paddle
from paddle import Tensor
from PIL import Image
from pydantic import Field, NonNegativeFloat, PositiveFloat

from paddlemine.common.text import Schema
from paddlemine.data.effects import MineEffects

Fraction = Annotated[float, Field(ge=0, lt=1)]


class RandFlipImage(Schema):
    flip_code: Literal[-1, 0, 1] = 1

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        return cv2.flip(rgb, self.flip_code) if random.random() < 0.5 else rgb


class ColorJitter(Schema):
    prob: NonNegativeFloat = 1
    brightness: NonNegativeFloat = 0
    contrast: NonNegativeFloat = 0
    saturation: NonNegativeFloat = 0
    hue: float = Field(0, ge=0, le=0.5)

    @cached_property
    def _jitter(self) -> Any:
        return paddle.vision.transforms.ColorJitter(**self.model_dump(exclude={"prob"}))

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        return np.asarray(self._jitter(Image.fromarray(rgb))) if random.random() < self.prob else rgb


class CELoss(Schema):
    weight: Literal[1]  # PaddleClas ignores the weight of a single loss
    epsilon: Fraction | None = None

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        return paddle.nn.functional.cross_entropy(logits.astype("float32"), labels, label_smoothing=self.epsilon or 0.0)


class Cosine(Schema):
    learning_rate: PositiveFloat
    eta_min: NonNegativeFloat = 0
    warmup_epoch: NonNegativeFloat = 0
    warmup_start_lr: NonNegativeFloat = 0

    def __call__(self, epochs: int, steps_per_epoch: int) -> Any:
        warmup, schedules = round(self.warmup_epoch * steps_per_epoch), paddle.optimizer.lr
        decay = schedules.CosineAnnealingDecay(
            self.learning_rate, max(1, epochs * steps_per_epoch - warmup), self.eta_min
        )
        return schedules.LinearWarmup(decay, warmup, self.warmup_start_lr, self.learning_rate) if warmup else decay


class L2(Schema):
    name: Literal["L2"]
    coeff: NonNegativeFloat


class Momentum(Schema):
    momentum: Fraction
    use_nesterov: bool = False
    regularizer: L2 | None = None

    def __call__(self, schedule: Any, parameters: list[Tensor]) -> Any:
        decay = self.regularizer and self.regularizer.coeff
        return paddle.optimizer.Momentum(schedule, self.momentum, parameters, self.use_nesterov, decay)


class AdamW(Schema):
    weight_decay: NonNegativeFloat
    beta1: Fraction = 0.9
    beta2: Fraction = 0.999
    epsilon: PositiveFloat = 1e-8
    one_dim_param_no_weight_decay: bool = False

    def __call__(self, schedule: Any, parameters: list[Tensor]) -> Any:
        spared = {weight.name for weight in parameters if self.one_dim_param_no_weight_decay and weight.ndim == 1}
        return paddle.optimizer.AdamW(
            schedule,
            parameters=parameters,
            apply_decay_param_fun=lambda name: name not in spared,
            **self.model_dump(exclude={"one_dim_param_no_weight_decay"}),
        )


# By the module of a checkout that has the same names, and more.
TRANSFORMS, LOSSES = "ppcls.data.preprocess", "ppcls.loss"
OPTIMIZERS, SCHEDULES = "ppcls.optimizer.optimizer", "ppcls.optimizer.learning_rate"
PARTS: dict[str, dict[str, Any]] = {
    TRANSFORMS: {"RandFlipImage": RandFlipImage, "ColorJitter": ColorJitter, "MineEffects": MineEffects},
    LOSSES: {"CELoss": CELoss},
    OPTIMIZERS: {"Momentum": Momentum, "AdamW": AdamW},
    SCHEDULES: {"Cosine": Cosine},
}
