"""A PaddleDetection config: checked, filled in from the dataset, and built."""

import copy
import json
from typing import Any

import numpy as np
from paddle import nn
from ppdet.core.workspace import create
from ppdet.data.reader import Compose

from paddlemine.common.console import warn
from paddlemine.common.errors import InputError
from paddlemine.common.text import Schema, validate
from paddlemine.data.dataset import Dataset
from paddlemine.det import stock
from paddlemine.det.anchors import fit_anchors, unmatched
from paddlemine.det.checks import check_keys, check_values, refusing
from paddlemine.det.workspace import applied
from paddlemine.runtime.det.result import Postprocess
from paddlemine.runtime.spec import ModelSpec, Preprocess, Size
from paddlemine.toolkit.interface import Config, Settings

STRIDE = 32
EVAL_TRANSFORMS = ["Decode", "Letterbox", "NormalizeImage", "Permute"]


class Options(Schema):
    """The `paddlemine` block."""

    fit_anchors: bool = False
    min_side: int = STRIDE  # of the input, in pixels


def _transforms(config: Config, reader: str) -> dict[str, dict[str, Any]]:
    """The settings of each of a reader's transforms, by name. Changing them changes the config."""
    return {name: settings for item in config[reader]["sample_transforms"] for name, settings in item.items()}


def _preprocess(config: Config, size_hw: Size | None, where: str) -> Preprocess:
    steps = _transforms(config, "EvalReader")
    if list(steps) != EVAL_TRANSFORMS or config["EvalReader"].get("batch_transforms"):
        cause = f"the runtime cannot repeat EvalReader's transforms ({', '.join(steps)})."
        raise InputError(where, cause, f"Use {', '.join(EVAL_TRANSFORMS)}, in that order.")
    _, letterbox, normalise, _ = Compose(config["EvalReader"]["sample_transforms"]).transforms_cls
    height, width = size_hw or letterbox.preprocess.size_hw
    if height % STRIDE or width % STRIDE:
        nearest = "x".join(str(-(-side // STRIDE) * STRIDE) for side in (height, width))
        raise InputError(where, f"the size {height}x{width} does not divide by {STRIDE}.", f"Use {nearest}.")
    if min(height, width) < (least := config.get("paddlemine", {}).get("min_side", STRIDE)):
        raise InputError(where, f"the network cannot take {height}x{width}.", f"Give --size sides from {least}.")
    mean, std = (normalise.mean, normalise.std) if normalise.norm_type == "mean_std" else ([0] * 3, [1] * 3)
    unit = 1 if normalise.is_scale else 255
    mean, std = (np.array([mean, std]) / unit).tolist()
    return Preprocess(size_hw=(height, width), pad=letterbox.preprocess.pad, mean=mean, std=std)


def deploy_transforms(config: Config, preprocess: Preprocess) -> list[dict[str, Any]]:
    """The pre-processing in the operators that the stock deployments know."""
    size = list(preprocess.size_hw)
    return [
        {"Resize": {"target_size": size, "keep_ratio": True, "interp": 1}},
        {"Pad": {"size": size, "fill_value": [preprocess.pad] * 3}},
        *copy.deepcopy(config["EvalReader"]["sample_transforms"][2:]),
    ]


def _set_preprocess(config: Config, preprocess: Preprocess, where: str) -> None:
    size, training = list(preprocess.size_hw), _transforms(config, "TrainReader")
    if training.get("NormalizeImage") != _transforms(config, "EvalReader")["NormalizeImage"]:
        raise InputError(where, "TrainReader and EvalReader normalise differently.", "Give both the same settings.")
    if "MineEffects" in (order := list(training))[order.index("NormalizeImage") :]:
        raise InputError(where, "MineEffects comes after NormalizeImage, and would blacken frames.", "Move it before.")
    _transforms(config, "EvalReader")["Letterbox"]["size"] = size
    if "ScaledMosaic" in training:
        training["ScaledMosaic"].update(size=size, fill=preprocess.pad)
        config["TrainDataset"]["cache_size"] = size
    config["TestReader"] |= {
        "inputs_def": {"image_shape": [3, *size]},
        "sample_transforms": [{"Decode": {}}, *deploy_transforms(config, preprocess)],
    }


def _set_schedule(config: Config, epochs: int | None, size_hw: Size) -> None:
    """Every stage keeps its share of the run. A random backbone is never frozen."""
    schedulers, reader = config["LearningRate"]["schedulers"], config["TrainReader"]
    staged = [item for item in schedulers if item["name"] == "StagedLinearDecay"]
    planned = staged[0]["epochs"] if staged else config["epoch"]  # `-o epoch=N` leaves the schedule behind
    config["epoch"] = epochs or config["epoch"]
    share = config["epoch"] / planned
    stock.follow_run(config, size_hw, share)
    ours = config["ObstacleYOLO"] if config["architecture"] == "ObstacleYOLO" else {}
    frozen = ours["frozen_epochs"] = int(ours.get("frozen_epochs", 0) * share) if pretrained(config) else 0
    config["find_unused_parameters"] = frozen > 0
    config["snapshot_epoch"] = min(config["snapshot_epoch"], -(-config["epoch"] // 4))
    if reader.get("mosaic_epoch", -1) > 0:
        reader["mosaic_epoch"] = round(reader["mosaic_epoch"] * share) or -1  # 0 would mean for ever
    for item in schedulers:
        item.update({key: config["epoch"] for key in ["max_epochs"] if key in item})
        item.update({key: [round(epoch * share) for epoch in item[key]] for key in ["milestones"] if key in item})
    for item in staged:
        item.update(epochs=config["epoch"], frozen_epochs=frozen)


def _set_anchors(config: Config, data: Dataset, preprocess: Preprocess, fit: bool) -> None:
    sizes = box_sizes(data, preprocess)
    if not len(sizes):
        raise InputError(data.root, "its training frames hold no boxes.", "Label some objects, and import it again.")
    if config["architecture"] in stock.ARCHITECTURES:
        return
    head = config["AnchorHead"]
    if fit:
        head["anchors"] = fit_anchors(sizes, head["anchors"])
    if count := unmatched(sizes, head["anchors"]):
        warn(f"{count} of {len(sizes)} boxes are too small or too thin for any anchor. Try a larger --size.")


def box_sizes(data: Dataset, preprocess: Preprocess) -> np.ndarray:
    """Widths and heights (M, 2) of the training boxes, in the input's pixels."""
    coco = json.loads(data.split_file("train").read_bytes())
    scales = {
        image["id"]: preprocess.content_hw((image["height"], image["width"]))[1] / image["width"]
        for image in coco["images"]
    }
    sizes = [np.multiply(box["bbox"][2:], scales[box["image_id"]]) for box in coco["annotations"] if not box["iscrowd"]]
    return np.reshape(sizes, (-1, 2)).clip(1e-3)


def fill(config: Config, data: Dataset, settings: Settings, where: str) -> Config:
    config = copy.deepcopy(config)
    check_keys(config, where)
    options = validate(Options, config.get("paddlemine", {}), where, "Correct the `paddlemine` block.")
    with refusing(where):
        config["num_classes"] = len(data.classes)
        for name, split in (("TrainDataset", "train"), ("EvalDataset", "val"), ("TestDataset", "val")):
            config[name] |= {"dataset_dir": data.root.as_posix(), "anno_path": data.split_file(split).name}
        if settings.pretrained:
            config["pretrain_weights"] = None if settings.pretrained == "none" else settings.pretrained
        reader = config["TrainReader"]
        reader["batch_size"] = settings.batch_size or reader["batch_size"]
        check_values(config, where)
        # A batch larger than a process's share of the frames would leave an epoch without a step.
        reader["batch_size"] = min(reader["batch_size"], -(-data.splits["train"] // settings.processes))
        preprocess = _preprocess(config, settings.size_hw, where)
        _set_preprocess(config, preprocess, where)
        _set_schedule(config, settings.epochs, preprocess.size_hw)
        _set_anchors(config, data, preprocess, options.fit_anchors)
        with applied(config):
            create("TrainReader"), create("TrainDataset"), create("EvalDataset")
            create("OptimizerBuilder")(create("LearningRate")(1), create(config["architecture"]))
    return config


def build(config: Config) -> nn.Layer:
    with applied(config):
        return stock.as_trained(create(config["architecture"]))


def _postprocess(config: Config) -> Postprocess:
    if config["architecture"] in stock.ARCHITECTURES:
        return stock.POSTPROCESS
    network = build(config)
    return Postprocess(
        layout=network.head.layout,
        nms_iou=network.nms.nms_threshold,
        min_score=network.nms.score_threshold,
        candidates=network.nms.nms_top_k,
        max_boxes=network.nms.keep_top_k,
    )


def spec(config: Config, classes: list[str], size_hw: Size | None, where: str) -> ModelSpec:
    with refusing(where):
        preprocess, postprocess = _preprocess(config, size_hw, where), _postprocess(config).model_dump(mode="json")
    return ModelSpec(task="det", classes=classes, preprocess=preprocess, postprocess=postprocess)


def pretrained(config: Config) -> str | None:
    return config.get("pretrain_weights") or None
