"""PaddleDetection behind `paddlemine.toolkit.interface.Toolkit`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.static import InputSpec

from paddlemine.common.errors import InputError
from paddlemine.common.text import write_yaml
from paddlemine.det import heat
from paddlemine.det import transfer as transferring
from paddlemine.det.config import build, deploy_transforms, fill, pretrained, spec
from paddlemine.det.stock import finished_boxes, is_stock
from paddlemine.det.trainer import train
from paddlemine.runtime.backends.paddle_inference import run_stock_model
from paddlemine.runtime.det.result import Detections, Postprocess, find_boxes
from paddlemine.runtime.spec import ModelSpec
from paddlemine.toolkit.graph import fold_branches as fold
from paddlemine.toolkit.graph import save_graph
from paddlemine.toolkit.interface import Config, Schedule

__all__ = ["build", "fill", "fold", "heat", "pretrained", "spec", "train"]


def transfer(network: nn.Layer, config: Config, source: str) -> None:
    transferring.transfer(network, source)


def schedule(config: Config) -> Schedule:
    return Schedule(config["epoch"], -(-config["epoch"] // config["snapshot_epoch"]))


def raw_outputs(network: nn.Layer) -> Callable[[Tensor], list[Tensor]]:
    return finished_boxes(network) if is_stock(network) else lambda image: [network.raw(image)]


class _StockGraph(nn.Layer):
    def __init__(self, network: nn.Layer) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor, im_shape: Tensor, scale_factor: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.detect(image, im_shape, scale_factor)


def save_stock(network: nn.Layer, config: Config, spec: ModelSpec, folder: Path) -> None:
    """The one graph of a bundle that holds NMS, since the stock deployments do none."""
    if is_stock(network):
        remedy = "`eval` and `predict` take the run itself. For a bundle, train obstacle/edge or obstacle/paper."
        raise InputError(
            config["architecture"], "PaddleDetection's own detectors cannot be made into a bundle.", remedy
        )
    shapes = {"image": [3, *spec.preprocess.size_hw], "im_shape": [2], "scale_factor": [2]}
    inputs = [InputSpec([None, *shape], "float32", name) for name, shape in shapes.items()]
    save_graph(_StockGraph(network), inputs, folder / "model")
    steps = deploy_transforms(config, spec.preprocess)
    deploy = {
        "mode": "paddle",
        "arch": "YOLO",
        "metric": "COCO",
        "min_subgraph_size": 3,
        "use_dynamic_shape": False,
        "draw_threshold": float(Postprocess.of(spec).thresholds(spec.classes).min()),
        "Preprocess": [{"type": name, **settings} for step in steps for name, settings in step.items()],
        "label_list": spec.classes,
    }
    write_yaml(folder / "infer_cfg.yml", deploy, ascii_only=True)


def stock_agreement(folder: Path, network: nn.Layer, spec: ModelSpec, normalised: np.ndarray) -> float:
    size_hw, post = spec.preprocess.size_hw, Postprocess.of(spec)
    sizes = {"im_shape": np.array([size_hw], np.float32), "scale_factor": np.ones((1, 2), np.float32)}
    rows, _ = run_stock_model(folder, {"image": normalised, **sizes})
    thresholds = post.thresholds(spec.classes)
    rows = rows[rows[:, 1] >= thresholds[rows[:, 0].astype(np.int64)]]
    stock = Detections(rows[:, 2:], rows[:, 1], rows[:, 0].astype(np.int64), spec.classes, thresholds)
    output = network.raw(paddle.to_tensor(normalised)).numpy()
    return stock.agreement(find_boxes(output, size_hw, spec, post, thresholds))
