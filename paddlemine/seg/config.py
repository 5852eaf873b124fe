"""A PaddleSeg config: checking its keys, filling in a dataset, and reading its pre-processing."""

import copy
import inspect
import math
from collections.abc import Iterator
from typing import Any, Literal

import paddle
from pydantic import PositiveInt

from paddlemine.common.errors import InputError
from paddlemine.common.text import Schema, validate
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.spec import ModelSpec, Preprocess, Size
from paddlemine.seg.interface_classes import choose_interface
from paddlemine.seg.models.base import Segmenter
from paddlemine.seg.parts import REMEDY, WEIGHT_KEYS, builder, components, rehearse, size_divisor, without_weights
from paddlemine.toolkit.interface import Config, Settings


class Extras(Schema):
    """The `paddlemine` block: what PaddleSeg has no key for."""

    epochs: PositiveInt | None = None  # sets `iters` from the dataset's size
    min_iters: PositiveInt = 1  # the least that the config's own `epochs` gives, for a small dataset
    interface: Literal["auto"] | tuple[str, str] | None = None  # the classes above and below the line


class _Loss(Schema):
    types: list[dict[str, Any]]
    coef: list[float]


class _File(Schema):
    batch_size: PositiveInt
    iters: PositiveInt | None = None
    model: dict[str, Any]
    loss: _Loss
    optimizer: dict[str, Any]
    lr_scheduler: dict[str, Any]
    train_dataset: dict[str, Any]
    val_dataset: dict[str, Any]
    paddlemine: Extras = Extras()


def _key_faults(path: str, component: Config) -> Iterator[str]:
    name, keys = str(component["type"]), set(component) - {"type"}
    try:
        if path == "lr_scheduler":
            maker, keys = getattr(paddle.optimizer.lr, name), keys - {"warmup_iters", "warmup_start_lr"}
        else:
            aliases = {"sgd": "Momentum", "SGD": "Momentum", "adam": "Adam"}  # as PaddleSeg's builder reads them
            maker = builder.load_component_class(aliases.get(name, name))
    except (AttributeError, RuntimeError):
        yield f"{path}.type: nothing is registered as {name}"
        return
    parameters = inspect.signature(maker).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        yield from (f"{path}.{key}: unknown key" for key in sorted(keys - set(parameters), key=str))


def check(config: Config, where: str) -> Extras:
    file = validate(_File, config, where, REMEDY)
    faults = [fault for path, component in components(config) for fault in _key_faults(path, component)]
    faults += [f"{key}.type: missing" for key in ("model", "optimizer", "lr_scheduler") if "type" not in config[key]]
    if file.iters is None and file.paddlemine.epochs is None:
        faults.append("iters: missing")
    if faults:
        raise InputError(where, "; ".join(faults) + ".", REMEDY)
    return file.paddlemine


def preprocess(config: Config, where: str) -> Preprocess:
    steps = config["val_dataset"].get("transforms") or []
    kinds = [step.get("type") for step in steps]
    if kinds != ["Resize", "Normalize"] or set(steps[0]) != {"type", "target_size"}:
        cause = f"a bundle cannot repeat the validation transforms {kinds}."
        raise InputError(where, cause, "Use a Resize with only `target_size`, then a Normalize.")
    training = config["train_dataset"].get("transforms") or [None]
    if (training[0], training[-1]) != tuple(steps):
        cause = "training does not start with validation's Resize and end with its Normalize."
        raise InputError(where, cause, "Make them equal, and set the size with --size.")
    mean, std = (list(steps[1].get(key, [0.5])) for key in ("mean", "std"))
    content = {"size_hw": steps[0]["target_size"][::-1], "mean": (mean * 3)[:3], "std": (std * 3)[:3]}
    return validate(Preprocess, content, where, REMEDY)


def spec(config: Config, classes: list[str], size_hw: Size | None, where: str) -> ModelSpec:
    steps = preprocess(config, where)
    steps.size_hw = size_hw or steps.size_hw
    divisor = size_divisor(config, where)
    if any(side % divisor or side < 2 * divisor for side in steps.size_hw):
        nearest = "x".join(str(max(2, round(side / divisor)) * divisor) for side in steps.size_hw)
        cause = f"the network cannot take {steps.size_hw[0]}x{steps.size_hw[1]}"
        raise InputError(
            where, f"{cause}: each side must be a multiple of {divisor}, from {2 * divisor}.", f"Pass --size {nearest}."
        )
    pair = config.get("paddlemine", {}).get("interface")
    postprocess = {"interface": list(pair)} if pair else {}
    return ModelSpec(task="seg", classes=classes, preprocess=steps, postprocess=postprocess)


def pretrained(config: Config) -> str | None:
    sources = (component.get(key) for _, component in components(config["model"]) for key in WEIGHT_KEYS)
    return next(filter(None, sources), None)


def _set_size(config: Config, size_hw: Size) -> None:
    for _, component in components([config["train_dataset"], config["val_dataset"]]):
        for key in {"target_size", "crop_size"} & set(component):
            component[key] = list(size_hw[::-1])


def _set_weights(config: Config, source: str) -> None:
    model = config["model"] = without_weights(config["model"])
    maker = builder.load_component_class(model["type"])
    if source == "none":
        return
    if inspect.isclass(maker) and issubclass(maker, Segmenter):
        model["encoder_weights"] = source
    else:
        model.get("backbone", model)["pretrained"] = source


def fill(config: Config, data: Dataset, settings: Settings, where: str) -> Config:
    extras = check(config, where)
    config = copy.deepcopy(config)
    if settings.size_hw:
        _set_size(config, settings.size_hw)
    if settings.pretrained:
        _set_weights(config, settings.pretrained)
    batch = config["batch_size"] = settings.batch_size or config["batch_size"]
    steps_per_epoch = max(1, data.splits["train"] // (batch * settings.processes))
    if settings.epochs:
        config["iters"] = settings.epochs * steps_per_epoch
    elif not config.get("iters") and extras.epochs:
        config["iters"] = max(extras.min_iters, extras.epochs * steps_per_epoch)
    schedule = config["lr_scheduler"]
    if "warmup_iters" in schedule:  # a short run must not be all warm-up
        schedule["warmup_iters"] = min(schedule["warmup_iters"], math.ceil(config["iters"] / 10))
    config["model"]["num_classes"] = len(data.classes)
    for split in ("train", "val"):
        config[f"{split}_dataset"].update(
            {"type": "Dataset", "mode": split, "dataset_root": str(data.root), "num_classes": len(data.classes)},
            **{f"{split}_path": str(data.split_file(split))},
        )
    size_hw = preprocess(config, where).size_hw
    for _, loss in components(config["loss"]):
        if loss["type"] == "OhemCrossEntropyLoss":
            loss.setdefault("min_kept", batch * math.prod(size_hw) // 16)
    rehearse(config, size_hw, where)
    pair = choose_interface(data, extras.interface, where) if extras.interface else None
    config["paddlemine"] = {"interface": list(pair)} if pair else {}
    return config
