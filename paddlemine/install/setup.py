"""Installs Paddle and the three toolkits where they are absent. No extra can: their own pins contradict each other."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from paddlemine.common.console import say
from paddlemine.common.errors import InputError, PaddlemineError
from paddlemine.common.machine import nvidia_smi, version_of

# On Windows, paddle2onnx 2.1.0 needs symbols that Paddle 3.2 lacks. Paddle 3.3's CPU inference fails on PP-LiteSeg.
PADDLE = "3.1.1" if sys.platform == "win32" else "3.2.2"
TOOLKITS = {"paddleseg": "2.8.0", "paddledet": "2.6.0", "paddleclas": "2.6.0"}
MODULES = {"paddleseg": "paddleseg", "paddledet": "ppdet", "paddleclas": "paddleclas"}
GPU_INDEX = "https://www.paddlepaddle.org.cn/packages/stable"
CUDA_BUILDS = {(12, 9): "cu129", (12, 6): "cu126", (11, 8): "cu118"}
TRAIN_EXTRA = 'Install the `train` extra first: pip install ".[train]" in a clone, or "WHEEL[train]".'


def cuda_build() -> str:
    """The newest build of Paddle that the driver can run."""
    match = re.search(r"CUDA (?:UMD )?Version\s*:\s*(\d+)\.(\d+)", nvidia_smi())
    if not match:
        cause = "no NVIDIA driver answers here (nvidia-smi)."
        raise InputError("--device gpu", cause, "Install the card's driver, or pass --device cpu.")
    if re.search(r"^\d\d\.", nvidia_smi("--query-gpu=compute_cap", "--format=csv,noheader"), re.MULTILINE):
        return CUDA_BUILDS[12, 9]  # the RTX 50 series has no kernels in older builds
    for needs, build in CUDA_BUILDS.items():
        if needs <= (int(match[1]), int(match[2])):
            return build
    cause = f"the driver supports CUDA {match[1]}.{match[2]}, and Paddle needs 11.8 or later."
    raise InputError("--device gpu", cause, "Update the card's driver, or pass --device cpu.")


def plan(device: str, wheels: Path | None) -> list[list[str]]:
    """The arguments of each `pip install` that is needed."""
    if device not in ("auto", "cpu", "gpu"):
        raise InputError(f"--device {device}", "there is no such device.", "Choose cpu or gpu.")
    if wheels and not wheels.is_dir():
        raise InputError(wheels, "there is no such folder.", "Give --wheels a folder of .whl files.")
    offline = ["--no-index", "--find-links", str(wheels.resolve())] if wheels else []
    commands = []
    if version_of("paddlepaddle-gpu") or version_of("paddlepaddle"):
        if device == "gpu" and not version_of("paddlepaddle-gpu"):
            cause = "the CPU build of Paddle is installed, and the two builds cannot share an environment."
            raise InputError("--device gpu", cause, "Run `pip uninstall paddlepaddle`, then this command again.")
    elif device == "gpu" or (device == "auto" and nvidia_smi("-L")):
        index = os.environ.get("PADDLEMINE_PADDLE_INDEX", GPU_INDEX).rstrip("/")
        commands.append([f"paddlepaddle-gpu=={PADDLE}", *(offline or ["--index-url", f"{index}/{cuda_build()}/"])])
    else:
        commands.append([f"paddlepaddle=={PADDLE}", *offline])
    if absent := [f"{name}=={version}" for name, version in TOOLKITS.items() if not find_spec(MODULES[name])]:
        commands.append(["--no-deps", *absent, *offline])
    return commands


def pip(arguments: Sequence[object], failure: str, remedy: str) -> None:
    if not find_spec("pip"):
        raise InputError(sys.executable, "this environment has no pip.", "Run `python -m ensurepip` first.")
    if subprocess.run([sys.executable, "-m", "pip", *map(str, arguments)], check=False).returncode:
        raise PaddlemineError(
            "pip", f"{failure}; its own message is above.", f"Check pip's connection or mirror. {remedy}"
        )


def setup(device: str = "auto", wheels: Path | None = None) -> None:
    """Leaves alone whatever is installed already, such as a newer checkout of a toolkit."""
    if sys.version_info >= (3, 13):
        cause = "training needs Python 3.11 or 3.12, the last with a paddle2onnx wheel."
        raise InputError(sys.executable, cause, "Make an environment with one of those. Bundles run here as it is.")
    commands = plan(device, wheels)
    if not version_of("paddle2onnx"):
        raise InputError(
            "paddlemine", "only its base is installed, which runs bundles and needs no setup.", TRAIN_EXTRA
        )
    for arguments in commands:
        say(f"pip install {' '.join(arguments)}")
        pip(["install", *arguments], "the installation failed", "Offline, pass --wheels DIR.")
    say(f"Paddle and the toolkits {'are installed' if commands else 'were already here'}. Next: paddlemine demo")
