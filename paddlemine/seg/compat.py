"""What PaddleSeg needs in order to run on Paddle 3. Each repair is made only where a trial shows its fault."""

import importlib
import inspect
import locale
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import Tensor
from paddleseg.deploy.infer import DeployConfig
from paddleseg.models.losses import CrossEntropyLoss, OhemCrossEntropyLoss
from paddleseg.models.sfnet import AlignedModule
from paddleseg.transforms import Compose
from paddleseg.utils import metrics

from paddlemine.common.images import read_image
from paddlemine.toolkit.compat import repair_deploy_scripts

loop: Any = importlib.import_module("paddleseg.core.train")  # `paddleseg.core.train` itself names the function


def _ohem(self: Any, logit: Tensor, label: Tensor) -> Tensor:
    """The mean loss of the pixels that the network is unsure of, and of the worst `min_kept` at least."""
    label = label.astype("int64").reshape([logit.shape[0], 1, *logit.shape[2:]])
    loss = paddle.nn.functional.cross_entropy(logit, label, ignore_index=self.ignore_index, reduction="none", axis=1)
    kept = label != self.ignore_index
    if 0 < self.min_kept < int(kept.sum()):
        confidence = (-loss.detach()).exp()  # 1 where ignored
        threshold = np.partition(confidence.numpy().ravel(), self.min_kept - 1)[self.min_kept - 1]
        kept = kept & (confidence < max(float(threshold), self.thresh))
    weights = kept.astype(loss.dtype)
    return (loss * weights).mean() / (weights.mean() + self.EPS)


def _reduce_cross_entropy(self: Any, logit: Tensor, label: Tensor, semantic_weights: Any, loss: Tensor) -> Tensor:
    labelled = label != self.ignore_index
    counted = (labelled if self.avg_non_ignore else paddle.ones_like(labelled)).astype("float32").flatten()
    loss = loss.flatten() * counted * (1 if semantic_weights is None else semantic_weights.flatten())
    if self.weight is not None:
        counted = counted * self.weight.gather((label * labelled.astype(label.dtype)).flatten())
    if self.top_k_percent_pixels != 1:
        loss, worst = loss.topk(int(self.top_k_percent_pixels * loss.size))
        counted = counted.gather(worst)
    return loss.mean() / (counted.mean() + self.EPS)


def _areas(pred: Tensor, label: Tensor, num_classes: int, ignore_index: int = 255) -> tuple[Tensor, ...]:
    truth = label.numpy().ravel()
    predicted, truth = pred.numpy().ravel()[truth != ignore_index], truth[truth != ignore_index]
    groups = truth[predicted == truth], predicted, truth
    return tuple(paddle.to_tensor(np.bincount(ids, minlength=num_classes)[:num_classes], "int64") for ids in groups)


def _with_indexable_losses(stock: Callable[..., list[Tensor]]) -> Callable[..., list[Tensor]]:
    """The loop logs `loss[0]`, and Paddle 3's losses have no axis."""
    return wraps(stock)(lambda *args, **kwargs: [loss.reshape([1]) for loss in stock(*args, **kwargs)])


def _with_any_path(stock: Callable[..., Any]) -> Callable[..., Any]:
    """`cv2.imread` cannot open a Chinese path unless the locale is UTF-8."""

    @wraps(stock)
    def call(self: Any, data: dict[str, Any]) -> Any:
        if isinstance(path := data.get("img"), str) and not path.isascii() and self.img_channels == 3:
            data["img"] = read_image(Path(path)).astype("float32")
        return stock(self, data)

    return call


def _warp(self: Any, features: Tensor, flow: Tensor, size: Any) -> Tensor:
    """SFNet samples `features` where `flow` (N, 2, H, W) points. The stock one divides floats by integers."""
    height, width = flow.shape[2:]
    grid = np.stack(np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height)), -1)
    shift = flow.transpose([0, 2, 3, 1]) / paddle.to_tensor([width, height], flow.dtype)
    return paddle.nn.functional.grid_sample(features, paddle.to_tensor(grid, flow.dtype) + shift)


def _deployed_model(self: Any) -> str:
    """The stock export writes `model.pdmodel` into deploy.yaml, where Paddle 3 saves `model.json`."""
    path = Path(self._dir, self.dic["Deploy"]["model"])
    return str(path if path.exists() else path.with_suffix(".json"))


def _fails(trial: Callable[[], object]) -> bool:
    try:
        trial()
    except (TypeError, ValueError, RuntimeError):
        return True
    return False


@cache
def repair() -> None:
    logit, label = paddle.zeros([1, 2, 2, 2]), paddle.zeros([1, 2, 2], "int64")
    if _fails(lambda: OhemCrossEntropyLoss(min_kept=1)(logit, label)):
        OhemCrossEntropyLoss.forward = _ohem
    if _fails(lambda: CrossEntropyLoss()(logit, label)):
        CrossEntropyLoss._post_process_loss = _reduce_cross_entropy
    if _fails(lambda: metrics.calculate_area(label, label, 2)):
        metrics.calculate_area = _areas
    if "norm.astype" not in inspect.getsource(AlignedModule.flow_warp):
        AlignedModule.flow_warp = _warp
    if "l[0]" in inspect.getsource(loop.train):
        loop.loss_computation = _with_indexable_losses(loop.loss_computation)
    if locale.getencoding().lower() not in {"utf-8", "cp65001"}:
        Compose.__call__ = _with_any_path(Compose.__call__)
    DeployConfig.model = property(_deployed_model)
    repair_deploy_scripts()
