"""PaddleDetection's own detectors, as baselines: they train and are scored like ours, but make no bundle."""

from collections.abc import Callable

import numpy as np
import paddle
from paddle import Tensor, nn
from ppdet.data import transform

from paddlemine.det.dataset import Record
from paddlemine.runtime.det.result import Postprocess
from paddlemine.runtime.spec import Size
from paddlemine.toolkit.interface import Config

ARCHITECTURES = ("SSD", "FasterRCNN", "RetinaNet", "YOLOX")
# They end in their own NMS, so ours is set to keep whatever they give.
POSTPROCESS = Postprocess(layout=None, nms_iou=0.999, min_score=0.001, candidates=1000, max_boxes=1000)


class StateShape:
    """Adds the input's height and width, by which a region proposal network clips its boxes."""

    def __call__(self, record: Record) -> Record:
        return record | {"im_shape": np.array(record["image"].shape[:2], np.float32)}


transform.StateShape = StateShape


def is_stock(network: nn.Layer) -> bool:
    return type(network).__name__ in ARCHITECTURES


def follow_run(config: Config, size_hw: Size, share: float) -> None:
    """YOLOX rescales each batch to a size of its own, and adds a loss near the end of its schedule."""
    if config["architecture"] == "YOLOX":
        config["YOLOX"] = config.get("YOLOX", {}) | {"input_size": list(size_hw), "size_range": [size_hw[0] // 32] * 2}
        head = config.get("YOLOXHead", {})
        head.update({key: round(head[key] * share) for key in ["l1_epoch"] if key in head})


def as_trained(network: nn.Layer) -> nn.Layer:
    """The stock trainer changes YOLOX's epsilon, which no weights file records."""
    for layer in network.sublayers() if type(network).__name__ == "YOLOX" else ():
        if isinstance(layer, nn.BatchNorm2D):
            layer._epsilon = 1e-3
    return network


def finished_boxes(network: nn.Layer) -> Callable[[Tensor], list[Tensor]]:
    """One frame to (1, 6, boxes): the class, the score and the corners in the input's pixels."""

    def detect(image: Tensor) -> list[Tensor]:
        sizes = {"im_shape": paddle.to_tensor([image.shape[2:]], "float32"), "scale_factor": paddle.ones([1, 2])}
        rows = network({"image": image, **sizes})["bbox"].numpy()
        return [paddle.to_tensor(rows.reshape(-1, 6).T[None].copy())]

    return detect
