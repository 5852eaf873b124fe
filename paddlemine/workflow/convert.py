"""From the bundle's Paddle graph to its ONNX and INT8 models."""

import contextlib
import io
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.errors import PaddlemineError
from paddlemine.runtime.backends.openvino_cpu import library, read_model
from paddlemine.runtime.bundle import FAST, INT8, ONNX

OPSET = 16
# How many convolutions stay in float at the (input, output) end. Each try is slower and nearer the float model.
INT8_TRIES = ((0, 0), (0, 2), (1, 2))


def write_onnx(folder: Path) -> None:
    import paddle2onnx

    try:
        with contextlib.chdir(folder):  # as for Paddle itself, a bare name works in every locale
            # Its default optimiser runs pip by itself.
            content = paddle2onnx.export(f"{FAST}.json", f"{FAST}.pdiparams", opset_version=OPSET, optimize_tool=None)
    except UnboundLocalError:  # how it fails, after logging the reason
        content = None
    if not content:
        raise PaddlemineError(FAST, "paddle2onnx cannot convert this network.", "Replace the operator named above.")
    (folder / ONNX).write_bytes(content)


def _convolutions_near(start: list[Any], neighbours: Any, depth: int) -> set[str]:
    """The names of the first `depth` convolutions along every path from the nodes in `start`."""
    names, seen, todo = set(), set(), [(node, depth) for node in start if depth]
    while todo:
        node, left = todo.pop()
        if (node.get_name(), left) in seen:
            continue
        seen.add((node.get_name(), left))
        if node.get_type_name() in ("Convolution", "GroupConvolution", "MatMul"):
            names.add(node.get_friendly_name())
            left -= 1
        todo += [(other, left) for other in neighbours(node) if left]
    return names


def write_int8(folder: Path, calibration: Sequence[np.ndarray], in_float: tuple[int, int]) -> None:
    """`calibration` holds BGR uint8 inputs (H, W, 3)."""
    openvino, _ = library()
    import nncf

    nncf.set_log_level(logging.ERROR)
    model = read_model(folder, "fp32")
    kept = _convolutions_near(
        model.get_parameters(),
        lambda node: [target.get_node() for output in node.outputs() for target in output.get_target_inputs()],
        in_float[0],
    ) | _convolutions_near(
        model.get_results(), lambda node: [each.get_node() for each in node.input_values()], in_float[1]
    )
    # Gates and resizes hold few of the operations and much of the error.
    ignored = nncf.Scope(
        sorted(kept), types=["Multiply", "Subtract", "Sigmoid", "ReduceMean", "ReduceMax"], validate=False
    )
    with contextlib.redirect_stdout(io.StringIO()):  # NNCF draws its own progress bars there
        frames = nncf.Dataset(calibration, lambda pixels: pixels[None])
        # Asymmetric activations are a little slower and a little more exact.
        preset = nncf.QuantizationPreset.MIXED if any(in_float) else nncf.QuantizationPreset.PERFORMANCE
        quantised = nncf.quantize(model, frames, preset=preset, subset_size=len(calibration), ignored_scope=ignored)
    with contextlib.chdir(folder):
        openvino.save_model(quantised, f"{INT8}.xml", compress_to_fp16=False)
