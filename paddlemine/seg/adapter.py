"""PaddleSeg behind `paddlemine.toolkit.interface.Toolkit`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import paddle
from paddle import Tensor, nn
from paddleseg.deploy.export import WrappedModel

from paddlemine.common.errors import InputError
from paddlemine.common.text import write_yaml
from paddlemine.nn.ops import adaptive_avg_pool
from paddlemine.runtime.backends.paddle_inference import run_stock_model
from paddlemine.runtime.spec import ModelSpec
from paddlemine.seg import heat
from paddlemine.seg.config import fill, pretrained, spec
from paddlemine.seg.models.base import transfer_encoder
from paddlemine.seg.parts import build
from paddlemine.seg.trainer import checkpoint_interval, train
from paddlemine.toolkit.graph import save_graph
from paddlemine.toolkit.interface import Config, Schedule

__all__ = ["build", "fill", "heat", "pretrained", "spec", "train"]
# Refused beforehand, since paddle2onnx ends the whole process on what it cannot convert.
NO_BUNDLE = {
    **dict.fromkeys(["ENet", "SegNet"], "paddle2onnx lacks some of its operators"),
    "ShuffleNet": "paddle2onnx loses the size of its maps",
    **dict.fromkeys(["BiseNetV1", "SFNet", "STDCSeg"], "Paddle Inference gets its resizing with aligned corners wrong"),
}


def transfer(network: nn.Layer, config: Config, source: str) -> None:
    transfer_encoder(network, source)


def schedule(config: Config) -> Schedule:
    return Schedule(None, -(-config["iters"] // checkpoint_interval(config["iters"])))


def raw_outputs(network: nn.Layer) -> Callable[[Tensor], list[Tensor]]:
    """Our networks stop before the last resize, which the runtime does faster; a stock one gives full-size logits."""
    return getattr(network, "logits", network)


class _ExactPool(nn.Layer):
    def __init__(self, bins: int | tuple[int, int]) -> None:
        super().__init__()
        self.bins_hw = (bins, bins) if isinstance(bins, int) else bins

    def forward(self, x: Tensor) -> Tensor:
        return adaptive_avg_pool(x, self.bins_hw)


def fold(network: nn.Layer) -> None:
    """Stock networks, PP-LiteSeg among them, hold the pooling that converts to ONNX wrongly."""
    for layer in network.sublayers(include_self=True):
        for name, child in list(layer.named_children()):
            if isinstance(child, nn.AdaptiveAvgPool2D):
                setattr(layer, name, _ExactPool(child._output_size))


def save_stock(network: nn.Layer, config: Config, spec: ModelSpec, folder: Path) -> None:
    for name in {type(layer).__name__ for layer in network.sublayers(include_self=True)} & NO_BUNDLE.keys():
        remedy = "`eval` and `predict` take the run itself. For a bundle, train a recipe's edge or paper preset."
        raise InputError(name, f"it cannot be made into a bundle: {NO_BUNDLE[name]}.", remedy)
    height, width = spec.preprocess.size_hw
    shape = [1, 3, height, width]
    save_graph(WrappedModel(network, "argmax"), [paddle.static.InputSpec(shape, "float32", "x")], folder / "model")
    resize, normalize = config["val_dataset"]["transforms"]
    deploy = {
        "model": "model.json",
        "params": "model.pdiparams",
        "transforms": [{**resize, "target_size": [width, height]}, normalize],
        "input_shape": shape,
        "output_op": "argmax",
        "output_dtype": "int32",
    }
    write_yaml(folder / "deploy.yaml", {"Deploy": deploy})


def stock_agreement(folder: Path, network: nn.Layer, spec: ModelSpec, normalised: np.ndarray) -> float:
    (labels,) = run_stock_model(folder, {"x": normalised})
    return float((labels == network(paddle.to_tensor(normalised))[0].numpy().argmax(1)).mean())
