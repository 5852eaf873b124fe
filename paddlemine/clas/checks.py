"""Checks of the parts that a config names, against the trainer that will build them."""

import importlib
import inspect
import re
from typing import Any

from paddlemine.clas import compat, parts
from paddlemine.clas.schema import ClasConfig, unpack
from paddlemine.common.errors import InputError
from paddlemine.common.text import validate

CHECKOUT = "put a PaddleClas checkout on PYTHONPATH, whose engine has more"
# These hide, add or replace a part of the picture, or move it out of the frame, so the label may no longer hold.
CHANGES_LOAD = re.compile("Crop|Erasing|Cutout|HideAndSeek|GridMask|Mix|mix|Augment|Rotation|Pad|Resize|Apply")
# Keys that the engine reads itself, and does not pass on.
ENGINE_KEYS = {parts.LOSSES: {"weight"}, parts.OPTIMIZERS: {"regularizer", "clip_norm"}}


def named_arguments(factory: Any) -> set[str]:
    """What a function, or a class and its bases, take by name. PaddleClas swallows any other key in `**kwargs`."""
    if fields := getattr(factory, "model_fields", None):  # one of ours, registered in the checkout
        return set(fields)
    bases = factory.__mro__ if inspect.isclass(factory) else ()
    functions = [vars(base)["__init__"] for base in bases if "__init__" in vars(base)] or [factory]
    parameters = [parameter for function in functions for parameter in inspect.signature(function).parameters.values()]
    return {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def augmentations(config: ClasConfig) -> list[tuple[str, dict[str, Any]]]:
    """The training transforms between resizing and normalising."""
    return [unpack(op) for op in config.DataLoader.Train.dataset.transform_ops[2:-1]]


def check_parts(config: ClasConfig, where: str) -> None:
    for name, options in augmentations(config):
        if CHANGES_LOAD.search(name):
            cause = f"the transform {name} can change the apparent load, and so make the label wrong."
            raise InputError(where, cause, "Remove it. Flips and changes of colour are safe.")
        _check_part(parts.TRANSFORMS, name, options, where)
    for loss in [*config.Loss.Train, *(config.Loss.Eval or [])]:
        _check_part(parts.LOSSES, *unpack(loss), where)
    _check_part(parts.OPTIMIZERS, config.Optimizer.name, config.Optimizer.options, where)
    _check_part(parts.SCHEDULES, config.Optimizer.lr.name, config.Optimizer.lr.options, where)
    if not compat.has_engine() and (config.EMA or len(config.Loss.Train) > 1):
        key = "EMA" if config.EMA else "a second entry of Loss.Train"
        raise InputError(where, f"the built-in trainer cannot honour {key}.", f"Remove it, or {CHECKOUT}.")


def _check_part(kind: str, name: str, options: dict[str, Any], where: str) -> None:
    ours, remedy = parts.PARTS[kind].get(name), "Correct the config."
    if compat.has_engine():
        if not inspect.isclass(stock := getattr(importlib.import_module(kind), name, None)):
            raise InputError(where, f"PaddleClas has no {name} in {kind}.", "Check the spelling.")
        if unknown := sorted(options.keys() - named_arguments(stock) - ENGINE_KEYS.get(kind, set())):
            raise InputError(f"{where}, {name}", f"{', '.join(unknown)}: unknown key.", remedy)
        options = {key: value for key, value in options.items() if ours and key in ours.model_fields}
    elif ours is None:
        known = " or ".join(parts.PARTS[kind])
        raise InputError(where, f"the built-in trainer has no {name}.", f"Use {known}, or {CHECKOUT}.")
    else:
        remedy = f"Correct the config. For a key that PaddleClas has, {CHECKOUT}."
    if ours:
        validate(ours, options, f"{where}, {name}", remedy)
