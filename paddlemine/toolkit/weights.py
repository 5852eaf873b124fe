"""Weight files, read without running code, and their transfer into a network."""

from __future__ import annotations

import io
import pickle
import tarfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from paddlemine.common.atomic import staged_file
from paddlemine.common.console import say
from paddlemine.common.errors import InputError
from paddlemine.toolkit.download import fetch

if TYPE_CHECKING:
    from paddle.nn import Layer

Arrays = dict[str, np.ndarray]
_NUMPY = {("numpy", "ndarray"), ("numpy", "dtype")} | {
    (f"numpy.{core}.{module}", name)
    for core in ("core", "_core")
    for module, name in [("multiarray", "_reconstruct"), ("multiarray", "scalar"), ("numeric", "_frombuffer")]
}
_PLAIN = {("collections", "OrderedDict"), ("builtins", "tuple"), ("__builtin__", "tuple"), ("_codecs", "encode")}


class _DataOnly(pickle.Unpickler):
    """A `.pdparams` file is a pickle, which could call anything. This one can only build arrays."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file, encoding="latin1")
        self.path = path

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _NUMPY | _PLAIN:
            cause = f"loading it would run code ({module}.{name}), so it was not loaded."
            raise InputError(self.path, cause, "Use a file that holds tensors alone, from a source that you trust.")
        return super().find_class(module.replace("numpy.core", "numpy._core").replace("__builtin__", "builtins"), name)


def _open_pickle(path: Path) -> IO[bytes]:
    if not path.name.endswith((".tar", ".tar.gz", ".tgz")):
        return path.open("rb")
    with tarfile.open(path) as archive:
        for member in archive:
            is_weights = member.name.endswith(".pdparams") and not Path(member.name).name.startswith(".")
            if is_weights and member.isfile() and (file := archive.extractfile(member)):
                return io.BytesIO(file.read())
    raise InputError(path, "the archive holds no .pdparams file.", "Check that it is the right file.")


def read_state(path: Path) -> dict[str, Any]:
    """The state dict in a `.pdparams`, `.pdopt` or `.safetensors` file, or in a `.tar.gz` of PaddleSeg's."""
    if not path.is_file():
        raise InputError(path, "there is no such weights file.", "Check the path.")
    try:
        if path.suffix == ".safetensors":
            return safetensors.numpy.load(path.read_bytes())
        with _open_pickle(path) as file:
            state = dict(_DataOnly(file, path).load())
    except InputError:
        raise
    except Exception as error:  # a damaged pickle can raise nearly anything
        cause = f"it is truncated, or is not a weights file ({type(error).__name__})."
        raise InputError(path, cause, "Download or copy it again.") from None
    state.pop("StructuredToParameterName@@", None)
    # Outside a state dict, Paddle saves a tensor as (name, array).
    return {key: value[1] if isinstance(value, tuple) and len(value) == 2 else value for key, value in state.items()}


def write_state(path: Path, state: Mapping[str, Any]) -> None:
    """Save a state dict as `paddle.load` reads it, whole or not at all."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: plain(item) for key, item in value.items()}
        return value.numpy() if hasattr(value, "numpy") else value

    with staged_file(path) as partial, partial.open("wb") as file:
        pickle.dump(plain(state), file, protocol=4)


def is_finite(state: Mapping[str, Any]) -> bool:
    return all(np.isfinite(np.asarray(value)).all() for value in state.values())


def _read_arrays(path: Path) -> Arrays:
    arrays = {str(key): value for key, value in read_state(path).items() if isinstance(value, np.ndarray)}
    if not is_finite({key: value for key, value in arrays.items() if value.dtype.kind == "f"}):
        raise InputError(path, "it holds weights that are not finite.", "Use the weights of a run that trained well.")
    return arrays


def load_exactly(network: Layer, path: Path) -> None:
    """Load trained weights. Unlike the toolkits, leave no tensor random."""
    arrays, own = _read_arrays(path), network.state_dict()
    wrong = [key for key, value in own.items() if key not in arrays or list(arrays[key].shape) != value.shape]
    wrong += [key for key in arrays if key not in own]
    if wrong:
        cause = f"{len(wrong)} tensors, such as {wrong[0]}, are missing, extra or of another shape than the network's."
        raise InputError(path, cause, "Use weights that were trained with this run's config.")
    network.set_state_dict({key: arrays[key].astype(value.numpy().dtype) for key, value in own.items()})


def transfer(
    layer: Layer,
    source: str,
    rename: Callable[[Arrays], Arrays] = lambda arrays: arrays,
    what: str = "encoder",
) -> int:
    """Load each tensor of `layer` that `source`, a file or URL, has in the same shape; print and return how many.

    `rename` maps the file's tensors onto the names and shapes of `layer`, and drops those that must not transfer.
    """
    path = fetch(source)
    arrays, own = rename(_read_arrays(path)), layer.state_dict()
    matched = {
        key: arrays[key].astype(value.numpy().dtype)
        for key, value in own.items()
        if key in arrays and list(arrays[key].shape) == value.shape
    }
    if not matched:
        cause = f"none of its tensors matches the {what}, whose names look like {next(iter(own))}."
        raise InputError(source, cause, "Pass weights of the same network, or --pretrained none to start from nothing.")
    layer.set_state_dict({**own, **matched})
    say(f"Pretrained weights: {len(matched)} of the {what}'s {len(own)} tensors matched {path.name}")
    return len(matched)


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The tensors of one part of a whole network; all of them if the file holds that part alone."""
    return {key.removeprefix(prefix): value for key, value in arrays.items() if key.startswith(prefix)} or arrays
