"""Mine vision on PaddlePaddle. Importing this package loads no framework."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from paddlemine.common.errors import InputError

if TYPE_CHECKING:
    from paddlemine.runtime.model import Model

__version__ = "0.3.0"
__all__ = ["InputError", "__version__", "load"]


def load(
    bundle: str | os.PathLike[str],
    backend: str = "auto",
    precision: str = "auto",
    device: str = "auto",
    threads: int | None = None,
) -> Model:
    """Open a bundle, check its files, and prove it on this machine with its probe frames.

    `backend` is paddle, openvino, onnxruntime or tensorrt; `precision` is fp32, fp16, bf16 or int8; `device` is cpu
    or gpu. `threads` defaults to the processor's cores. Raises `InputError` for a bundle or a choice that cannot work.
    """
    from paddlemine.runtime.loading import load

    return load(bundle, backend, precision, device, threads)
