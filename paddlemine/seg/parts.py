"""Building the parts that a PaddleSeg config names, with their faults as plain messages."""

import contextlib
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import numpy as np
import paddle
from paddleseg.cvlibs import Config as StockConfig
from paddleseg.cvlibs import SegBuilder
from paddleseg.transforms import Compose
from paddleseg.utils import logger

from paddlemine.common.errors import InputError
from paddlemine.seg.models.base import Segmenter
from paddlemine.toolkit.interface import Config

REMEDY = "Correct the config, or the -o override."
WEIGHT_KEYS = ("encoder_weights", "pretrained", "backbone_pretrained")
builder = SegBuilder(None)  # builds single components


def components(node: Any, path: str = "") -> Iterator[tuple[str, Config]]:
    """Each mapping with a `type` at or below `node`, with its dotted path."""
    if isinstance(node, dict) and "type" in node:
        yield path, node
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield from components(child, f"{path}.{key}" if path else str(key))


@contextlib.contextmanager
def _blaming(key: str, where: str) -> Iterator[None]:
    try:
        with mock.patch.object(logger, "log_level", 0):
            yield
    except Exception as error:  # a wrong value can make a constructor raise anything
        if isinstance(error.__context__, InputError):  # PaddleSeg's builder wraps what our own parts say
            raise error.__context__ from None
        raise InputError(where, f"`{key}` cannot work: {str(error).strip().splitlines()[-1]}", REMEDY) from error


def without_weights(model: Config) -> Config:
    model = copy.deepcopy(model)
    for _, component in components(model):
        component.update({key: None for key in WEIGHT_KEYS if key in component})
    return model


def build(config: Config, where: str = "config.yml") -> paddle.nn.Layer:
    # The optimiser's state is stored under parameter names, which must not depend on what was built before.
    with _blaming("model", where), paddle.utils.unique_name.guard():
        return builder.build_component(without_weights(config["model"]))


def size_divisor(config: Config, where: str) -> int:
    with _blaming("model", where):
        maker = builder.load_component_class(config["model"]["type"])
        return getattr(maker, "size_divisor", Segmenter.size_divisor)(config["model"])


@dataclass
class Parts:
    optimizer: Any
    losses: dict[str, list[Any]]
    transforms: Compose  # those after the first Resize, which the dataset does once


def training_parts(config: Config, network: paddle.nn.Layer, where: str = "config.yml") -> Parts:
    stock = StockConfig.__new__(StockConfig)  # its constructor only reads files
    stock.dic = copy.deepcopy(config)
    whole = SegBuilder(stock)
    whole.model = network
    with _blaming("loss", where):
        StockConfig._build_default_checker().apply_all_rules(stock)
        losses = whole.loss
    with _blaming("optimizer` or `lr_scheduler", where):
        optimizer = whole.optimizer
    with _blaming("train_dataset.transforms", where):
        transforms = Compose([whole.build_component(step) for step in config["train_dataset"]["transforms"][1:]])
    return Parts(optimizer, losses, transforms)


def rehearse(config: Config, size_hw: tuple[int, int], where: str) -> None:
    """Try each part once, so that a wrong value stops `train` before it writes anything."""
    network = build(config, where)
    parts = training_parts(config, network, where)
    with _blaming("train_dataset.transforms", where):
        parts.transforms(
            {"img": np.zeros((*size_hw, 3), np.uint8), "label": np.zeros(size_hw, np.uint8), "gt_fields": ["label"]}
        )
    side = 2 * size_divisor(config, where)
    with _blaming("model", where), paddle.no_grad():
        heads = len(network(paddle.zeros([2, 3, side, side])))
    if heads != len(parts.losses["types"]):
        raise InputError(where, f"`loss.coef` lists {len(parts.losses['types'])} losses for {heads} heads.", REMEDY)
