"""Pretrained weights for the detector: a whole detector's, or a backbone's in another naming."""

import re
from functools import partial

import numpy as np
from paddle import nn

from paddlemine.det.stock import is_stock
from paddlemine.toolkit import weights
from paddlemine.toolkit.weights import Arrays, under

BODY = "backbone.body."
FOCUS = "stem.conv."  # YOLOX wraps its first convolution in a Focus layer


def transfer(network: nn.Layer, source: str) -> int:
    """Load every matching tensor but the class outputs, whose order may mean other classes even at the same count."""
    if is_stock(network):
        return weights.transfer(network.backbone, source, partial(under, "backbone."), "backbone")

    def rename(arrays: Arrays) -> Arrays:
        if any(key.startswith(BODY) for key in arrays):
            return {key: value for key, value in arrays.items() if not key.startswith("head.classes.")}
        return {BODY + key: value for key, value in _adapt(network.backbone.body, under("backbone.", arrays)).items()}

    return weights.transfer(network, source, rename, "detector")


def _adapt(body: nn.Layer, arrays: Arrays) -> Arrays:
    if hasattr(body, "adapt"):
        return body.adapt(arrays)
    if FOCUS + "conv.weight" in arrays and "stem.conv.weight" in body.state_dict():
        arrays = _unfocus(arrays)
    # CSPDarkNet numbers its layers in running order, and YOLOX's last stage has them in another.
    own = {_unnumbered(key): key for key in body.state_dict()}
    return {own[_unnumbered(key)]: value for key, value in arrays.items() if _unnumbered(key) in own}


def _unnumbered(key: str) -> str:
    return re.sub(r"^layers\d+\.", "", key).replace("sppf_layer", "spp_layer")


def _unfocus(arrays: Arrays) -> Arrays:
    """A 3×3 convolution of the four half-size phases is one 6×6 convolution of stride 2."""
    arrays = {key.replace(FOCUS, "stem.", 1): value for key, value in arrays.items()}
    focus = arrays["stem.conv.weight"]
    phases = focus.reshape(len(focus), 2, 2, 3, 3, 3)  # output, column phase, row phase, colour, row, column
    # YOLOX reads pixels up to 255, and this detector up to 1.
    return arrays | {"stem.conv.weight": np.einsum("obacij->ociajb", phases).reshape(-1, 3, 6, 6) * 255}
