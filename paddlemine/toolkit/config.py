"""Finding a config, flattening its bases and applying `-o` overrides, without a toolkit and without running code."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from paddlemine.common.errors import InputError
from paddlemine.common.text import read_yaml
from paddlemine.runtime.spec import TaskName
from paddlemine.toolkit.interface import Config

BASE_KEYS = ("_base_", "_BASE_")  # PaddleSeg's spelling, and PaddleDetection's
TASK_KEYS: dict[str, TaskName] = {"architecture": "det", "Arch": "cls", "model": "seg"}


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number, and PaddleDetection's `!Name {...}` as its equal, `{name: Name, ...}`."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), list("-+0123456789."))
_Loader.add_multi_constructor(
    "!", lambda loader, name, node: {"name": name, **(loader.construct_mapping(node, True) if node.value else {})}
)


def shipped_folder() -> Path:
    """Inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "configs" if (package / "configs").is_dir() else package.parent / "configs"


def shipped_names() -> list[str]:
    folder = shipped_folder()
    paths = (path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.yml"))
    return sorted(name for name in paths if "/" in name and not re.search(r"(^|/)_", name))


def find_config(name: str, beside: Path = Path()) -> Path:
    """A YAML path, or a shipped name such as `belt/edge`."""
    for path in (beside / name, shipped_folder() / f"{name}.yml"):
        if path.is_file():
            return path
    presets = ", ".join(shipped for shipped in shipped_names() if shipped.count("/") == 1)
    raise InputError(name, "there is no such config.", f"Give a YAML file, or one of: {presets}.")


def _merge(base: Any, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    kept = base if isinstance(base, dict) and new.get("_inherited_", True) else {}
    return {**kept, **{key: _merge(kept.get(key), value) for key, value in new.items() if key != "_inherited_"}}


def read_config(path: Path, children: tuple[Path, ...] = ()) -> Config:
    if path.resolve() in children:
        raise InputError(path, "it is a base of itself.", "Remove the loop among the `_base_` lines.")
    config = read_yaml(path, loader=_Loader)
    flat: Config = {}
    for key in BASE_KEYS:
        bases = config.pop(key, None) or []
        names = bases if isinstance(bases, list) else [bases]
        # PaddleSeg lets the first base win, PaddleDetection the last.
        for name in names[::-1] if key == "_base_" else names:
            flat = _merge(flat, read_config(find_config(str(name), path.parent), (*children, path.resolve())))
    return _merge(flat, config)


def task_of(config: Config, where: object) -> TaskName:
    for key, task in TASK_KEYS.items():
        if key in config:
            return task
    raise InputError(where, "it is not a config of PaddleSeg, PaddleDetection or PaddleClas.", "Check the path.")


def dataset_of(config: Config) -> str | None:
    """The dataset folder that a filled-in config names, in any toolkit's spelling."""
    for key, value in config.items():
        if key in ("dataset_root", "dataset_dir", "image_root") and value and Path(str(value)).is_dir():
            return str(value)
        if isinstance(value, dict) and (found := dataset_of(value)):
            return found
    return None


def override(config: Config, assignments: Sequence[str]) -> None:
    """Apply each `a.b.0.c=VALUE`. The last key may be new: the toolkit's adapter then checks it."""
    for assignment in assignments:
        dotted, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"-o {assignment}", "it has no `=`.", "Write it as KEY=VALUE, as in batch_size=8.")
        try:
            value = yaml.load(text, _Loader)
        except (yaml.YAMLError, ValueError):
            raise InputError(f"-o {assignment}", "its value is not valid YAML.", "Correct the value.") from None
        node: Any = config
        *parents, last = dotted.strip().split(".")
        try:
            for key in parents:
                node = node[int(key) if isinstance(node, list) else key]
            node[int(last) if isinstance(node, list) else last] = value
        except (KeyError, IndexError, TypeError, ValueError):
            remedy = "`train --dry-run` writes the whole config, with every key."
            raise InputError(f"-o {assignment}", f"{dotted} is an unknown key.", remedy) from None


def relocate(node: Any, old: Path, new: Path) -> Any:
    """A copy of a config in which every path at or below `old` lies below `new`."""
    if isinstance(node, dict):
        return {key: relocate(value, old, new) for key, value in node.items()}
    if isinstance(node, list):
        return [relocate(value, old, new) for value in node]
    if isinstance(node, str) and Path(node).is_relative_to(old):
        return str(new / Path(node).relative_to(old))
    return node
