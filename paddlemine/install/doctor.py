"""Versions, devices, known bad combinations, and a trial of the whole road."""

import platform
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from packaging.version import Version

import paddlemine
from paddlemine.common.machine import cores, nvidia_smi, processor, version_of
from paddlemine.install.setup import TOOLKITS, TRAIN_EXTRA

RIVALS = (  # distributions that write the same folder
    ("paddlepaddle", "paddlepaddle-gpu"),
    ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino"),
    ("opencv-python-headless", "opencv-python", "opencv-contrib-python", "opencv-contrib-python-headless"),
)
OTHERS = (*TOOLKITS, "paddle2onnx", "openvino", "nncf", "numpy", "protobuf", "setuptools")


def installed() -> dict[str, str]:
    names = [name for group in (*RIVALS, OTHERS) for name in group]
    return {name: version for name in names if (version := version_of(name))}


def facts() -> dict[str, str]:
    return {
        "paddlemine": paddlemine.__version__,
        "python": f"{platform.python_version()} on {platform.platform()}",
        **installed(),
        "processor": f"{processor()[0]}, {cores()} cores",
        "gpu": "; ".join(line.partition(" (UUID")[0] for line in nvidia_smi("-L").splitlines()) or "none",
    }


def can_train(versions: Mapping[str, str]) -> bool:
    return any(name in versions for name in RIVALS[0])


def problems(versions: Mapping[str, str], has_card: bool, system: str = sys.platform) -> list[str]:
    """Each known fault of this combination, with its remedy."""
    found = [
        f"{' and '.join(both)} overwrite each other. Uninstall them all, then install one."
        for group in RIVALS
        if len(both := [name for name in group if name in versions]) > 1
    ]
    if not can_train(versions):
        return found
    release = {name: Version(version).release for name, version in versions.items()}
    paddle = release.get("paddlepaddle-gpu") or release["paddlepaddle"]
    again = "Uninstall it, then run `paddlemine setup`."
    checks = [
        ((0, 0, 0) < paddle < (3,), f"Paddle 2 is not supported. {again}"),
        (paddle in ((3, 3, 0), (3, 3, 1)), f"Paddle 3.3.0 and 3.3.1 fail in CPU inference on these networks. {again}"),
        (system == "win32" and paddle[:2] == (3, 2), f"On Windows, paddle2onnx cannot load with Paddle 3.2. {again}"),
        (
            has_card and "paddlepaddle-gpu" not in versions,
            f"There is an NVIDIA card, but Paddle is the CPU build. {again}",
        ),
        (release.get("numpy", (0,)) >= (2, 4), 'Paddle\'s trainers fail with NumPy 2.4. Run: pip install "numpy<2.4"'),
        (
            release.get("setuptools", (99,)) >= (81,),
            'PaddleDetection needs pkg_resources. Run: pip install "setuptools<81"',
        ),
        (release.get("protobuf", (0,)) >= (7,), 'Several cards fail with protobuf 7. Run: pip install "protobuf<7"'),
        (release.get("paddleclas", (9,)) < (2, 6), f"paddleclas is older than 2.6, as a resolver leaves it. {again}"),
        ("paddle2onnx" not in versions, f"paddle2onnx is missing. {TRAIN_EXTRA}"),
        ("paddleseg" not in versions, "PaddleSeg is missing. Run `paddlemine setup`."),
    ]
    return found + [message for failed, message in checks if failed]


def self_test() -> None:
    """Train a few steps, export and run. Export raises unless each back end equals the network."""
    from paddlemine.install.demo import demo

    with tempfile.TemporaryDirectory() as scratch:
        tiny: dict = {"scenes": {"train": 8, "val": 2, "test": 2}, "size_hw": (64, 96), "epochs": 2}
        demo(Path(scratch, "demo"), announce=lambda _: None, **tiny)  # so tiny a model's alarms mean nothing
