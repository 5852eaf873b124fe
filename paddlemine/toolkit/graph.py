"""A Paddle network as an engine of the runtime, and as a static graph on disk."""

import contextlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import paddle
from paddle import Tensor, nn

from paddlemine.runtime.spec import Preprocess


def normalise(pixels: Tensor, preprocess: Preprocess) -> Tensor:
    """BGR uint8 (N, H, W, 3) to what the toolkits' transforms give: normalised float32 RGB (N, 3, H, W)."""
    mean, std = (np.array(values, np.float32).reshape(1, 3, 1, 1) for values in (preprocess.mean, preprocess.std))
    rgb = paddle.concat(pixels.astype("float32").transpose([0, 3, 1, 2]).split(3, 1)[::-1], 1)
    return rgb * paddle.to_tensor(1 / (255 * std)) + paddle.to_tensor(-mean / std)


class FromPixels(nn.Layer):
    """The network behind the runtime's input. `raw_outputs` comes from the toolkit's adapter."""

    def __init__(
        self, network: nn.Layer, raw_outputs: Callable[[Tensor], list[Tensor]], preprocess: Preprocess
    ) -> None:
        super().__init__()
        self.network, self.raw_outputs, self.preprocess = network, raw_outputs, preprocess

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return list(self.raw_outputs(normalise(pixels, self.preprocess)))

    def engine(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Leaves the network in evaluation mode."""
        if self.network.training:
            self.network.eval()
        with paddle.no_grad():
            return [output.numpy() for output in self(paddle.to_tensor(pixels))]


def save_graph(layer: nn.Layer, input_spec: list[Any], prefix: Path) -> None:
    """Write `prefix.json` and `prefix.pdiparams`."""
    layer.eval()
    # Outside a UTF-8 locale, Paddle's C++ silently writes nothing to a Chinese path. So it gets a relative one,
    # which its Python must not make absolute again.
    relative = mock.patch("paddle.static.pir_io._normalize_path_prefix", "./{}".format)
    with contextlib.chdir(prefix.parent), relative, warnings.catch_warnings(action="ignore"):
        paddle.jit.save(paddle.jit.to_static(layer, input_spec, full_graph=True), prefix.name)
    prefix.with_suffix(".pdiparams.info").unlink(missing_ok=True)  # a pickle that inference does not read


def fold_branches(network: nn.Layer) -> None:
    """By the names that PaddleClas's own export uses, so its RepVGG folds like our CFCA."""
    with paddle.utils.unique_name.guard("folded_"):  # a new tensor must not take a name that `build` gave
        for layer in network.sublayers():
            if hasattr(layer, "re_parameterize") and not layer.is_repped:
                layer.re_parameterize()
