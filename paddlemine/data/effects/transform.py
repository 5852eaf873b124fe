"""The training transform over the mine effects. Each toolkit registers it as `MineEffects`, with these keys."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from paddlemine.common.text import Schema, validate
from paddlemine.data.effects.optics import EFFECTS

Chance = Annotated[float, Field(ge=0, le=1)]
Strength = Annotated[float, Field(ge=0, le=2)]


class MineEffects(Schema):
    """Applies each effect with its own chance, at a strength drawn evenly from `strength`, where 1 is the test's."""

    dust: Chance = 0.15
    glare: Chance = 0.15
    dirty_lens: Chance = 0
    motion_blur: Chance = 0.15
    darkness: Chance = 0.15
    compression: Chance = 0
    strength: tuple[Strength, Strength] = (0.3, 1.2)

    @classmethod
    def of(cls, options: object) -> "MineEffects":
        remedy = f"Give chances from 0 to 1 for {', '.join(EFFECTS)}, and two numbers from 0 to 2 as strength."
        return validate(cls, options, "MineEffects", remedy)

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        """RGB (H, W, 3) of levels from 0 to 255, in any type, which it keeps."""
        random = np.random.default_rng(np.random.randint(2**31))  # the trainers seed NumPy's global generator
        chosen = [effect for name, effect in EFFECTS.items() if random.random() < getattr(self, name)]
        if not chosen:
            return rgb
        frame = cv2.cvtColor(rgb.clip(0, 255).astype(np.uint8, copy=False), cv2.COLOR_RGB2BGR)
        for effect in chosen:
            frame = effect(frame, random.uniform(min(self.strength), max(self.strength)), random)
        return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB).astype(rgb.dtype, copy=False)
