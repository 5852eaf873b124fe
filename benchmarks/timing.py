"""Timing several functions against each other in one run."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def median_ms(sides: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any], rounds: int = 4) -> dict[str, float]:
    """The sides take turns at all the inputs, so that the machine's drift falls on each alike."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            time.sleep(0.3)  # the other side's threads spin for a while after its last call
            side(inputs[0])
            for item in inputs:
                start = time.perf_counter()
                side(item)
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(values) for name, values in times.items()}
