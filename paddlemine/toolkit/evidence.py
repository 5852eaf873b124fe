"""What Grad-CAM needs from a task: a layer, and the number to explain. Each `heat` module has the names of `Heat`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from paddlemine.runtime.spec import ModelSpec, Size

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.nn import Layer

Box = tuple[int, int, int, int]  # x1, y1, x2, y2, in the frame's pixels


@dataclass(frozen=True)
class Look:
    """One pass of the network over a frame."""

    output: Tensor  # the first raw output without its batch axis, still joined to the layers that made it
    result: Any  # as `predict` gives it
    spec: ModelSpec
    frame_hw: Size


@dataclass(frozen=True)
class Finding:
    """What the model says of one class. For one that it did not find, this is the closest that it came."""

    class_id: int
    found: bool
    score: float  # from 0 to 1
    note: str  # the score in a few words, for the caption
    closest: Box | None = None  # where a class that was not found scored highest
    instead: int | None = None  # the class that the model gave there


class Heat(Protocol):
    LOCAL: bool  # whether the model answers for parts of a frame, so that a box can be asked about

    def layer(self, network: Layer) -> str | None:
        """The name of the layer to explain. None leaves it at the last feature map before the output.

        Raises `InputError` for a network that cannot be explained.
        """

    def found(self, result: Any) -> list[int]:
        """The ids of the classes that are explained unasked, the most prominent first."""

    def evidence(self, look: Look, class_id: int, box: Box | None) -> tuple[Finding, Tensor | None]:
        """The finding within `box`, or the whole frame, and the scalar that it rests on, if any does."""


def margin(logits: Tensor, class_id: int) -> Tensor:
    """A class's logit less the mean over axis 0. A softmax ignores what raises all alike, so that is no evidence."""
    return logits[class_id] - logits.mean(0)
