"""Faults in a config that PaddleDetection would pass over, or meet only deep into a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from ppdet.core.workspace import get_registered_modules

from paddlemine.common.errors import InputError
from paddlemine.det.stock import ARCHITECTURES
from paddlemine.toolkit.interface import Config

SETTINGS = {
    *("architecture", "num_classes", "pretrain_weights", "weights", "paddlemine", "epoch", "snapshot_epoch"),
    *("metric", "classwise", "log_iter", "save_dir", "worker_num", "use_gpu", "norm_type", "find_unused_parameters"),
    *("use_ema", "ema_decay", "ema_decay_type", "amp", "init_loss_scaling", "custom_white_list", "custom_black_list"),
}
# These take any keyword, so their signatures cannot tell a misspelling.
READER_EXTRAS = {"use_shared_memory", "inputs_def", "mosaic_epoch", "mixup_epoch", "cutmix_epoch"}
DATASETS = {"TrainDataset", "EvalDataset", "TestDataset"}


@contextmanager
def refusing(where: str) -> Iterator[None]:
    """The toolkit has no checks of its own: what a component raises while it is built is a fault in the config."""
    try:
        yield
    except (TypeError, ValueError, KeyError, IndexError, AttributeError, AssertionError, ZeroDivisionError) as error:
        cause = f"a setting is missing or cannot work ({type(error).__name__}: {' '.join(str(error).split())})."
        raise InputError(where, cause, "Compare it with obstacle/paper or obstacle/edge.") from error


def check_keys(config: Config, where: str) -> None:
    if config.get("architecture") not in (trained := ("ObstacleYOLO", *ARCHITECTURES)):
        cause = f"its architecture is {config.get('architecture')}, and `train` takes {', '.join(trained)} alone."
        raise InputError(where, cause, "Train other detectors with `paddlemine stock tools/train.py`.")
    components = get_registered_modules()
    shared = {key for component in components.values() for key in component.shared}
    unknown = [str(key) for key in config if key not in SETTINGS | shared and key not in components]
    for name in config.keys() & components.keys() - DATASETS:
        if not isinstance(config[name], dict):
            raise InputError(where, f"{name} holds no `key: value` lines.", "Correct it, or remove it.")
        known = components[name].schema.keys() | (READER_EXTRAS if name.endswith("Reader") else set())
        unknown += [f"{name}.{key}" for key in config[name] if key not in known]
    if unknown:
        raise InputError(
            where, f"unknown keys: {', '.join(sorted(unknown))}.", "Correct their spelling, or remove them."
        )


def check_values(config: Config, where: str) -> None:
    counts = {key: config[key] for key in ("epoch", "snapshot_epoch", "log_iter")}
    for key, value in (counts | {"TrainReader.batch_size": config["TrainReader"]["batch_size"]}).items():
        if not isinstance(value, int) or value < 1:
            raise InputError(where, f"{key} is {value!r}.", "Give a whole number of 1 or more.")
    rate = config["LearningRate"]["base_lr"]
    if not isinstance(rate, int | float) or not rate > 0:
        raise InputError(where, f"LearningRate.base_lr is {rate!r}.", "Give a number above 0, such as 0.001.")
