"""Paddle Inference: the CPU through oneDNN, CUDA, and TensorRT."""

import contextlib
import json
import locale
import os
import shutil
import sys
import tempfile
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.console import stdout_into
from paddlemine.common.machine import cores, nvidia_smi, tune_paddle
from paddlemine.runtime.backends import BATCH, Choice
from paddlemine.runtime.bundle import FAST, PROBES, STOCK

_diverting = threading.Lock()


def _library() -> Any:
    tune_paddle()
    import paddle.inference

    return paddle


def has_gpu() -> bool:
    return bool(nvidia_smi("-L")) and _library().device.cuda.device_count() > 0


def available(choice: Choice) -> bool:
    if not find_spec("paddle") or (choice.backend == "tensorrt" and not find_spec("tensorrt")):
        return False
    return choice.device == "cpu" or has_gpu()


def _predictor(prefix: Path, precision: str, device: str, threads: int) -> Any:
    inference = _library().inference
    # The C++ library opens files by the locale's bytes; a str would reach it as UTF-8.
    config = inference.Config(*(f"{prefix}.{suffix}".encode(locale.getencoding()) for suffix in ("json", "pdiparams")))
    config.disable_glog_info()
    if device == "gpu":
        kind = inference.PrecisionType
        config.enable_use_gpu(256, 0, kind.Half if precision == "fp16" else kind.Float32)
    else:
        config.disable_gpu()
        config.enable_mkldnn()
        config.set_cpu_math_library_num_threads(threads)
    return inference.create_predictor(config)


def _run(predictor: Any, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
    for name in predictor.get_input_names():
        predictor.get_input_handle(name).copy_from_cpu(np.ascontiguousarray(inputs[name]))
    predictor.run()
    return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]


def _run_first(predictor: Any, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
    """In a graph's first run on the CPU, Paddle prints a debugging line for each mean, and has no switch for it."""
    if sys.stdout is None:  # a program without a console
        return _run(predictor, inputs)
    with _diverting, Path(os.devnull).open("wb") as sink, stdout_into(sink.fileno()):
        return _run(predictor, inputs)


def run_stock_model(folder: Path, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
    """Run the bundle's stock model once on the CPU, with its inputs by name."""
    return _run_first(_predictor(folder / STOCK, "fp32", "cpu", cores()), inputs)


def _convert_to_tensorrt(folder: Path, scratch: Path, precision: str) -> Path:
    from paddle.tensorrt.export import Input, PrecisionMode, TensorRTConfig, convert

    for suffix in ("json", "pdiparams"):
        shutil.copyfile(folder / f"{FAST}.{suffix}", scratch / f"{FAST}.{suffix}")
    with np.load(folder / PROBES) as probes:
        sample = Input(warmup_data=(probes["pixels"][:1],) * 3)
    with contextlib.chdir(scratch):
        convert(
            FAST, TensorRTConfig([sample], save_model_dir="engine", precision_mode=PrecisionMode(precision.upper()))
        )
    return scratch / "engine"


def has_free_batch(folder: Path) -> bool:
    """The graph's one input is its first `data` operator."""
    operators = json.loads((folder / f"{FAST}.json").read_bytes())["program"]["regions"][0]["blocks"][0]["ops"]
    pixels = next(operator for operator in operators if operator["#"] == "1.data")
    return pixels["O"][0]["TT"]["D"][1][0] == -1


class Engine:
    def __init__(self, folder: Path, choice: Choice, threads: int) -> None:
        prefix, precision = folder / FAST, choice.precision
        if choice.backend == "tensorrt":
            self._scratch = tempfile.TemporaryDirectory()
            prefix, precision = _convert_to_tensorrt(folder, Path(self._scratch.name), precision), "fp32"
        self._predictor = _predictor(prefix, precision, choice.device, threads)
        (self._name,) = self._predictor.get_input_names()
        self.batch = BATCH if choice.backend == "paddle" and has_free_batch(folder) else 1
        self._run = _run_first if choice.device == "cpu" else _run

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        run, self._run = self._run, _run
        return run(self._predictor, {self._name: pixels})
