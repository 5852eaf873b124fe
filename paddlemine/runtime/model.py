"""A model ready for frames: an engine between the task's pre- and post-processing."""

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.errors import InputError, PaddlemineError
from paddlemine.common.images import MAX_PIXELS, read_image
from paddlemine.runtime.backends import Choice, Engine
from paddlemine.runtime.spec import ModelSpec
from paddlemine.runtime.task import Scorer, task_for


def _checked(frame: object) -> np.ndarray:
    if isinstance(frame, str | os.PathLike):
        return read_image(Path(frame))
    if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape[2:] == (3,) and frame.size):
        got = f"{frame.dtype} of shape {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
        raise InputError("frame", f"it is {got}.", "Pass a path, or a BGR uint8 array of shape (height, width, 3).")
    if frame.size > 3 * MAX_PIXELS:
        raise InputError("frame", f"it has more than {MAX_PIXELS:,} pixels.", "Scale it down.")
    return frame


class Model:
    """Call it on a BGR uint8 array or a path. Threads may share it; they take turns in the engine."""

    def __init__(self, spec: ModelSpec, engine: Engine, choice: Choice, bundle: Path | None = None) -> None:
        self.spec, self.task, self.classes = spec, spec.task, spec.classes
        self.backend, self.precision, self.device = choice.backend, choice.precision, choice.device
        self.choice, self.engine, self._task = choice, engine, task_for(spec.task)
        self.batch_size: int = getattr(engine, "batch", 1)
        self._bundle, self._lock = bundle, threading.Lock()

    def lanes(self, count: int) -> list["Model"]:
        """A model for each of `count` threads. On a processor each gets an engine of one thread: they then never
        wait for each other, which gives more frames a second than one engine on all cores."""
        if self.device != "cpu" or self._bundle is None or count == 1:
            return [self] * count
        with ThreadPoolExecutor(count) as pool:
            engines = pool.map(self.choice.open, [self._bundle] * count, [1] * count)
            return [Model(self.spec, engine, self.choice) for engine in engines]

    def outputs(self, frame: np.ndarray) -> list[np.ndarray]:
        """The network's raw outputs for a frame of any size."""
        return self._infer(self.spec.preprocess(frame)[None])

    def batch_outputs(self, frames: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        """`outputs` for each frame, in as few passes as the engine allows."""
        results = []
        for start in range(0, len(frames), self.batch_size):
            pixels = np.stack([self.spec.preprocess(frame) for frame in frames[start : start + self.batch_size]])
            outputs = self._infer(pixels)
            results += [[output[row : row + 1] for output in outputs] for row in range(len(pixels))]
        return results

    def _infer(self, pixels: np.ndarray) -> list[np.ndarray]:
        with self._lock:
            outputs = self.engine(pixels)
        # NaN would decode as class 0, or as no boxes: all clear.
        if not all(np.isfinite(output).all() for output in outputs):
            raise PaddlemineError(self.choice, "the network gave values that are not finite.", "Use precision fp32.")
        return outputs

    def __call__(self, frame: np.ndarray | str | os.PathLike[str]) -> Any:
        frame = _checked(frame)
        return self._task.decode(self.outputs(frame), frame.shape[:2], self.spec)

    def batch(self, frames: Iterable[np.ndarray | str | os.PathLike[str]]) -> list[Any]:
        """The result for each frame. They may differ in size. A graphics card does them faster together."""
        checked = [_checked(frame) for frame in frames]
        pairs = zip(self.batch_outputs(checked), checked, strict=True)
        return [self._task.decode(outputs, frame.shape[:2], self.spec) for outputs, frame in pairs]

    def score(self, labelled_frames: Iterable[tuple[np.ndarray, Any]]) -> Scorer:
        scorer = self._task.scorer(self.spec)
        for frame, truth in labelled_frames:
            scorer.add(self.outputs(frame), frame.shape[:2], truth)
        return scorer
