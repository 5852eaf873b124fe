"""The fitted regressor in NumPy, which is all that a site machine needs."""

from dataclasses import dataclass

import numpy as np

from paddlemine.heating.inputs import Inputs
from paddlemine.heating.series import Series, windows

CHUNK = 512  # readings at a time, so that the work stays in the processor's cache
Weights = dict[str, np.ndarray]  # `SRURegressor`'s, and `linear`: (members, gases + 1) if there is a linear path


def _sigmoid(x: np.ndarray) -> np.ndarray:
    """In place: new arrays would cost as much as the arithmetic."""
    x *= 0.5
    np.tanh(x, out=x)
    x += 1
    x *= 0.5
    return x


def run_network(weights: Weights, steps: np.ndarray) -> np.ndarray:
    """As `SRURegressor`: (steps, N, inputs) to (members, N)."""
    layers = sum(name.endswith(".forget_bias") for name in weights)
    xs = list(steps.swapaxes(1, 2))  # readings last, where NumPy's loops are long
    for index in range(layers):
        own = {name.split(".")[2]: w.swapaxes(1, 2) for name, w in weights.items() if f"layers.{index}." in name}
        width = own["forget_bias"].shape[1]
        matrices = np.split(own["weight"], own["weight"].shape[1] // width, 1)
        cell, outputs = np.zeros((1, 1, 1), np.float32), []
        for step, x in enumerate(xs):
            before, candidate = cell, matrices[0] @ x
            forget = _sigmoid(matrices[1] @ x + own["forget_peep"] * before + own["forget_bias"])
            cell = candidate + forget * (before - candidate)
            if index < layers - 1 or step == len(xs) - 1:
                reset = _sigmoid(matrices[2] @ x + own["reset_peep"] * before + own["reset_bias"])
                skip = matrices[3] @ x if matrices[3:] else x
                outputs.append(skip + reset * (cell - skip))
        xs = outputs
    return (weights["weight"].swapaxes(1, 2) @ xs[-1])[:, 0] + weights["bias"]


@dataclass(frozen=True)
class Regressor:
    inputs: Inputs
    window: int
    weights: Weights

    def parts(self, series: Series) -> tuple[np.ndarray, np.ndarray]:
        """The linear path's output, (members, readings), and the network's input, (readings, gases)."""
        x = self.inputs.scale(series.of_gases(self.inputs.gases).ppm)
        if "linear" not in self.weights:
            return np.zeros((len(self.weights["bias"]), len(x))), x.astype(np.float32)
        # Past the training range only the linear path moves, and it never falls as a gas rises.
        linear = self.weights["linear"]
        return linear[:, :-1] @ x.T + linear[:, -1:], x.clip(0, 1).astype(np.float32)

    def __call__(self, series: Series) -> np.ndarray:
        """°C for each reading, from it and those before it: the mean of the members."""
        (linear, x), stretches = self.parts(series), series.stretches()
        share = linear.mean(0)
        for start in range(0, len(x), CHUNK):
            rows = np.arange(start, min(start + CHUNK, len(x)))
            share[rows] += run_network(self.weights, x[windows(rows, stretches, self.window).T]).mean(0)
        return self.inputs.to_celsius(share)

    def member(self, index: int) -> "Regressor":
        return Regressor(self.inputs, self.window, {name: w[index : index + 1] for name, w in self.weights.items()})
