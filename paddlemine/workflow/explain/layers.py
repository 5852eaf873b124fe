"""Choosing the layer to explain, for any network."""

import difflib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddlemine.common.errors import InputError

if TYPE_CHECKING:
    from paddlemine.toolkit.gradcam import Tap

LISTED = 40  # a large network has hundreds of layers


def _overview(names: Sequence[str]) -> list[str]:
    """The names down to the depth at which they would become too many."""
    depths = sorted(name.count(".") for name in names)
    limit = max(depths[LISTED] - 1, depths[0]) if len(depths) > LISTED else depths[-1]
    return [name for name in names if name.count(".") <= limit]


def choose_layer(taps: Sequence["Tap"], asked: str | None, classes: int, where: object) -> str:
    """`asked`, or else the last feature map. `taps` are all the maps that the output depends on, in their order."""
    names = list(dict.fromkeys(tap.layer for tap in taps))
    if not names:
        cause = "no layer of its network gives a feature map that a gradient reaches, as Grad-CAM needs."
        raise InputError(where, cause, "Explain a convolutional network, such as a recipe's `edge` preset.")
    if asked is None:
        # A map with a channel a class is the answer itself, and one of one or two channels is a gate.
        features = [tap.layer for tap in taps if tap.alone and tap.values.shape[1] not in (1, 2, classes)]
        return (features or names)[-1]
    if asked not in names:
        close = difflib.get_close_matches(asked, names)
        remedy = f"From the input to the output, choose from: {', '.join(_overview(names))}."
        cause = "no layer of that name gives a feature map that the result depends on."
        raise InputError(
            f"--layer {asked}", cause, remedy + (f" The nearest names: {', '.join(close)}." if close else "")
        )
    return asked
