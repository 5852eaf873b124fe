"""A PaddleClas config as the config of a run, and the pre-processing that it states."""

from typing import Any

import paddle

from paddlemine.clas.checks import check_parts
from paddlemine.clas.networks import check_network
from paddlemine.clas.schema import ClasConfig, DecodeImage, NormalizeImage, ResizeImage, unpack
from paddlemine.common.errors import InputError
from paddlemine.common.text import validate
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.spec import ModelSpec, Preprocess, Size
from paddlemine.toolkit.interface import Config, Settings

# From 64 up, the last map has at least 2×2 cells, so batch normalisation has statistics even in a batch of one.
MIN_SIDE, MAX_SIDE = 64, 4096
FIXED_OPS = ["DecodeImage", "ResizeImage", "NormalizeImage"]


def parse(config: Config, where: str = "config") -> ClasConfig:
    remedy = "Correct the config. Starting weights, resuming and the seed are --pretrained, --resume and --seed."
    return validate(ClasConfig, config, where, remedy)


def fill(config: Config, data: Dataset, settings: Settings, where: str) -> Config:
    _check_classes(data)
    run = parse(config, where)
    size_hw = preprocess(run, settings.size_hw, where).size_hw
    check_parts(run, where)
    run.Global.epochs = settings.epochs or run.Global.epochs
    run.Global.image_shape = (3, *size_hw)
    run.Global.device = run.Global.device or ("gpu" if paddle.device.cuda.device_count() else "cpu")
    run.Arch.class_num = len(data.classes)
    if settings.pretrained:
        run.Arch.pretrained = settings.pretrained != "none" and settings.pretrained
    for loader, split in [(run.DataLoader.Train, "train"), (run.DataLoader.Eval, "val")]:
        loader.dataset.image_root, loader.dataset.cls_label_path = str(data.root), str(data.split_file(split))
        loader.dataset.transform_ops[1] = resize_op(size_hw)
    # With `drop_last`, a batch larger than a process's share of the frames would leave nothing to train on.
    sampler, share = run.DataLoader.Train.sampler, max(1, data.splits["train"] // settings.processes)
    sampler.batch_size = min(settings.batch_size or sampler.batch_size, share)
    run.Infer = {
        "infer_imgs": str(data.root),
        "batch_size": 1,
        **(run.Infer or {}),
        "transforms": [*run.DataLoader.Eval.dataset.transform_ops, {"ToCHWImage": None}],
        "PostProcess": {"name": "Topk", "topk": 1},
    }
    check_network(run.Arch, where)
    filled = run.model_dump(mode="json", exclude_none=True)
    filled["Arch"] |= run.Arch.options  # `attention: null` means none, and without it the network's default
    filled["Global"] |= {"checkpoints": None, "pretrained_model": None}  # the engine wants both keys
    schedule = filled["Optimizer"]["lr"]
    if float(schedule.get("warmup_epoch", 0)) >= run.Global.epochs:
        schedule["warmup_epoch"] = run.Global.epochs // 2  # a short run must still reach its learning rate
    return filled


def spec(config: Config, classes: list[str], size_hw: Size | None, where: str) -> ModelSpec:
    return ModelSpec(task="cls", classes=classes, preprocess=preprocess(parse(config, where), size_hw, where))


def resize_op(size_hw: Size) -> dict[str, Any]:
    return {"ResizeImage": {"size": [size_hw[1], size_hw[0]]}}


def preprocess(config: ClasConfig, size_hw: Size | None, where: str) -> Preprocess:
    """What the training and validation transforms share, at `size_hw` or else their own size."""
    train = config.DataLoader.Train.dataset.transform_ops
    stated = _fixed_ops(config.DataLoader.Eval.dataset.transform_ops, where)
    if _fixed_ops(train[:2] + train[2:][-1:], where) != stated:
        cause = "DataLoader.Train and DataLoader.Eval resize or normalise differently."
        raise InputError(where, cause, "Give both the same values, or set the size with --size.")
    resize, normalise = stated
    if not size_hw and config.Global.image_shape not in (None, (3, *resize.size[::-1])):
        cause = "Global.image_shape (3, height, width) disagrees with the size of ResizeImage (width, height)."
        raise InputError(where, cause, "Set the size with --size.")
    height, width = size_hw or resize.size[::-1]
    if not MIN_SIDE <= min(height, width) <= max(height, width) <= MAX_SIDE:
        remedy = f"Give --size sides from {MIN_SIDE} to {MAX_SIDE}, such as 224x224."
        raise InputError(where, f"the network cannot take an input of {height}x{width}.", remedy)
    return Preprocess(size_hw=(height, width), mean=normalise.mean, std=normalise.std)


def _fixed_ops(ops: list[Any], where: str) -> tuple[ResizeImage, NormalizeImage]:
    remedy = (
        f"The whole frame is stretched, never cropped: use {', '.join(FIXED_OPS)}, "
        "with any training augmentation before the last."
    )
    names, options = [unpack(op)[0] for op in ops], [unpack(op)[1] for op in ops]
    if names != FIXED_OPS:
        raise InputError(where, f"a bundle cannot repeat the transforms {', '.join(names)}.", remedy)
    validate(DecodeImage, options[0], f"{where}, DecodeImage", remedy)
    resize = validate(ResizeImage, options[1], f"{where}, ResizeImage", remedy)
    return resize, validate(NormalizeImage, options[2], f"{where}, NormalizeImage", remedy)


def _check_classes(data: Dataset) -> None:
    """A class without training frames would never be predicted, and nothing would say so."""
    if len(data.classes) < 2:
        cause = f"it has the single class {data.classes[0]}, so there is nothing to tell apart."
        raise InputError(data.root, cause, "Give a folder of images for each class, such as little, moderate and much.")
    seen = {sample.label for sample in data.samples("train")}
    if empty := [name for index, name in enumerate(data.classes) if index not in seen]:
        cause = f"the training split has no image of {', '.join(empty)}."
        raise InputError(data.root, cause, "Add images of each such class, or remove the class.")
