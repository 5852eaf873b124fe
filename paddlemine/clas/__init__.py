"""The coal-flow classifier for PaddleClas. Importing this package registers it, in the wheel and in a checkout."""

import importlib

import paddlemine.nn  # noqa: F401  (it tunes Paddle, which must come before anything loads it)
from paddlemine.clas.compat import has_engine, load_toolkit
from paddlemine.clas.flownet import FlowNet
from paddlemine.clas.parts import TRANSFORMS
from paddlemine.data.effects import MineEffects

# PaddleClas has no registry: it looks a network's name up as an attribute of its `arch` module.
ARCHS = load_toolkit()
for _arch in ARCHS:
    vars(_arch)["FlowNet"] = FlowNet
if has_engine():  # and a transform's likewise, in a module that only a checkout has
    vars(importlib.import_module(TRANSFORMS))["MineEffects"] = MineEffects
