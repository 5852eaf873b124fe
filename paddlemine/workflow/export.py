"""From a run to a bundle that has proved itself."""

import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import paddlemine
from paddlemine.common.atomic import check_target, staged_folder
from paddlemine.common.console import say, warn
from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image
from paddlemine.common.machine import version_of
from paddlemine.data.dataset import Dataset
from paddlemine.data.importer import open_dataset
from paddlemine.runtime.backends import CHOICES
from paddlemine.runtime.bundle import FAST, MARKER, STOCK, Manifest, PrecisionRecord, write_manifest
from paddlemine.runtime.probes import write_probes
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import task_for
from paddlemine.workflow.admission import MAX_HEADLINE_LOSS, Admission
from paddlemine.workflow.convert import write_onnx
from paddlemine.workflow.proof import check_agreement, check_float_models
from paddlemine.workflow.run import Run
from paddlemine.workflow.toolkits import use_device

PARITY_FRAMES, PROBE_FRAMES, CALIBRATION_FRAMES = 4, 2, 100
LIBRARIES = (
    "paddlepaddle",
    "paddlepaddle-gpu",
    "paddleseg",
    "paddledet",
    "paddleclas",
    "paddle2onnx",
    "openvino",
    "nncf",
)


def _spread(data: Dataset, split: str, count: int) -> Iterator[np.ndarray]:
    samples = data.samples(split)
    for index in np.unique(np.linspace(0, len(samples) - 1, count).round().astype(int)):
        yield read_image(samples[index].image)


def _versions() -> dict[str, str]:
    installed = {name: version for name in LIBRARIES if (version := version_of(name))}
    return {"paddlemine": paddlemine.__version__, "python": platform.python_version(), **installed}


def _pixels_spec(size_hw: Size) -> Any:
    from paddle.static import InputSpec

    return InputSpec([None, *size_hw, 3], "uint8", "pixels")  # a free batch size, for graphics cards


def _write_float_models(run: Run, weights: Path | None, spec: ModelSpec, folder: Path) -> None:
    from paddlemine.toolkit.graph import FromPixels, save_graph

    def folded() -> Any:  # a fresh one for each graph: conversion rewrites a network's methods
        network = run.trained_network(weights)
        run.toolkit.fold(network)
        return network

    run.toolkit.save_stock(folded(), run.config, spec, folder)
    network = folded()
    pixels = _pixels_spec(spec.preprocess.size_hw)
    save_graph(FromPixels(network, run.toolkit.raw_outputs(network), spec.preprocess), [pixels], folder / FAST)
    write_onnx(folder)


def _prove_float_models(run: Run, network: Any, spec: ModelSpec, data: Dataset, folder: Path) -> float:
    import paddle

    from paddlemine.toolkit.graph import normalise

    reference, frames = run.model(network, spec, "cpu"), list(_spread(data, "val", PARITY_FRAMES))
    pixels = [spec.preprocess(frame) for frame in frames]
    write_probes(folder, pixels[:: PARITY_FRAMES // PROBE_FRAMES], reference.engine)
    stock_input = normalise(paddle.to_tensor(pixels[0][None]), spec.preprocess).numpy()
    with paddle.no_grad():
        check_agreement(f"{STOCK}.json", run.toolkit.stock_agreement(folder, network, spec, stock_input))
    return check_float_models(folder, reference, frames)


def _score_precisions(spec: ModelSpec, data: Dataset, folder: Path, float_error: float) -> dict[str, PrecisionRecord]:
    admission = Admission(spec, data, folder)
    records = {"fp32": PrecisionRecord(score=admission.full_score, admitted=True, probe_error=float_error)}
    calibration = [spec.preprocess(frame) for frame in _spread(data, "train", CALIBRATION_FRAMES)]
    for choice in CHOICES:
        if choice.precision not in records and choice.backend != "tensorrt" and choice.available():
            is_int8 = choice.precision == "int8"  # the others run the float models as they are
            records[choice.precision] = admission.quantise(choice, calibration) if is_int8 else admission.judge(choice)
    return records


def export(
    run: str | Path,
    out: str | Path,
    *,
    size_hw: Size | None = None,
    weights: Path | None = None,
    data: str | Path | None = None,
    force: bool = False,
) -> Manifest:
    """`data` replaces the run's own dataset, for the calibration and validation frames."""
    out, inputs = Path(out), [Path(path) for path in (run, weights, data) if path]
    check_target(out, MARKER, force, inputs)
    source = Run(Path(run))
    use_device("cpu")
    spec, network = source.spec(size_hw), source.trained_network(weights)
    if data is None and not source.data.is_dir():
        cause = "the run's dataset is gone, and export checks itself on its frames."
        raise InputError(source.data, cause, "Pass --data with the dataset's new place.")
    with tempfile.TemporaryDirectory() as scratch, staged_folder(out, MARKER, force, inputs) as folder:
        dataset = open_dataset(Path(data or source.data), spec.task, Path(scratch, "data"), model_classes=spec.classes)
        say("Exporting at {}x{}".format(*spec.preprocess.size_hw))
        _write_float_models(source, weights, spec, folder)
        records = _score_precisions(spec, dataset, folder, _prove_float_models(source, network, spec, dataset, folder))
        metric = task_for(spec.task).HEADLINE
        manifest = write_manifest(
            folder,
            spec,
            metric=metric,
            validation_frames=dataset.splits["val"],
            precisions=records,
            versions=_versions(),
        )
    last = source.checkpoints.latest()
    if (
        size_hw
        and last
        and not (weights or data)
        and records["fp32"].score < max(last.scores.values()) - MAX_HEADLINE_LOSS
    ):
        warn(f"at its training size the run scores {max(last.scores.values()):.4f}. Train at the size that you export.")
    say(f"Bundle: {out}")
    return manifest
