"""Simulated mine conditions: the effects that `eval --stress` scores under, and the training transform over them."""

from paddlemine.data.effects.optics import EFFECTS, HELD_OUT, stressed
from paddlemine.data.effects.transform import MineEffects

__all__ = ["EFFECTS", "HELD_OUT", "MineEffects", "stressed"]
