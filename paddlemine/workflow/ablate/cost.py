"""What a network costs at inference: parameters, multiply-accumulates and time."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from paddle.nn import Layer

ROUNDS, CALLS = 5, 3


class Counts(NamedTuple):
    parameters: int  # of the layers that ran
    macs: int


def learned(layer: Layer, nested: bool = True) -> dict[int, Any]:
    """The parameters by identity, without the running statistics that Paddle lists among them."""
    named = layer.named_parameters(include_sublayers=nested)
    return {id(tensor): tensor for name, tensor in named if not name.endswith(("_mean", "_variance"))}


def total(tensors: dict[int, Any]) -> int:
    return sum(math.prod(tensor.shape) for tensor in tensors.values())


def count(network: Layer, infer: Callable[[], object]) -> Counts:
    """`infer` runs the network on one frame. As in the papers, only convolutions and linear layers have MACs."""
    from paddle import nn

    used: dict[int, Any] = {}
    macs = 0

    def see(layer: Layer, inputs: tuple[Any, ...], output: Any) -> None:
        nonlocal macs
        used.update(learned(layer, nested=False))
        # Each weight is used once at each place: of the output, or for a transposed convolution of the input.
        if isinstance(layer, nn.Conv1D | nn.Conv2D | nn.Conv2DTranspose | nn.Linear):
            shape = (inputs[0] if isinstance(layer, nn.Conv2DTranspose) else output).shape
            places = math.prod(shape) // shape[-1 if isinstance(layer, nn.Linear) else 1]
            macs += places * math.prod(layer.weight.shape)

    with ExitStack() as stack:
        for layer in network.sublayers(include_self=True):
            stack.callback(layer.register_forward_post_hook(see).remove)
        infer()
    return Counts(total(used), macs)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def latencies(calls: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Median milliseconds. The rows take turns, so that the machine's drift falls on each alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            call()  # fills the caches that the row before has taken
            times[name] += [seconds(call) for _ in range(CALLS)]
    return {name: 1000 * statistics.median(values) for name, values in times.items()}
