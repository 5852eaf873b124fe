"""Real frames with the trained network's outputs, which prove a back end on the machine that runs it."""

from pathlib import Path

import numpy as np

from paddlemine.runtime.backends import Engine
from paddlemine.runtime.bundle import PROBES

MARGIN = 2  # another processor may round differently; one that saturates is far further off
FLOOR = 5e-3  # leaves room for TF32, a GPU's default for FP32


def write_probes(folder: Path, pixels: list[np.ndarray], reference: Engine) -> None:
    outputs = zip(*(reference(frame[None]) for frame in pixels), strict=True)
    arrays = {"pixels": np.stack(pixels), **{f"output{index}": np.stack(each) for index, each in enumerate(outputs)}}
    np.savez_compressed(folder / PROBES, **arrays)  # type: ignore[arg-type]


def probe_error(folder: Path, engine: Engine) -> float:
    """The worst output's root-mean-square error, relative to what was expected. Infinite if it is no number."""
    with np.load(folder / PROBES, allow_pickle=False) as probes:
        outputs = zip(*(engine(frame[None]) for frame in probes["pixels"]), strict=True)
        pairs = [(np.stack(each), probes[f"output{index}"]) for index, each in enumerate(outputs)]
    errors = [np.linalg.norm(got - expected) / (np.linalg.norm(expected) + 1e-6) for got, expected in pairs]
    return float(np.nan_to_num(np.max(errors), nan=np.inf, posinf=np.inf))


def passes(error: float, error_at_export: float) -> bool:
    return error <= MARGIN * error_at_export + FLOOR
