"""The coal-flow classifier for PaddleClas. Importing this package registers it, in the wheel and in a checkout."""

import paddlemine.nn  # noqa: F401  (it tunes Paddle, which must come before anything loads it)
from paddlemine.clas.compat import load_toolkit
from paddlemine.clas.flownet import FlowNet

# PaddleClas has no registry: it looks a network's name up as an attribute of its `arch` module.
ARCHS = load_toolkit()
for _arch in ARCHS:
    vars(_arch)["FlowNet"] = FlowNet
