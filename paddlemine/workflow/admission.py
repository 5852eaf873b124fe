"""How a reduced precision earns its place in a bundle: by scoring nearly as FP32 does on the validation frames."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from paddlemine.common.console import say, track
from paddlemine.common.errors import PaddlemineError
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.backends import Choice, Engine
from paddlemine.runtime.bundle import PrecisionRecord
from paddlemine.runtime.model import Model
from paddlemine.runtime.probes import probe_error
from paddlemine.runtime.spec import ModelSpec
from paddlemine.runtime.task import Scorer, task_for
from paddlemine.workflow.convert import INT8_TRIES, write_int8

MAX_HEADLINE_LOSS, MAX_CLASS_LOSS = 0.01, 0.02
FP32 = Choice("openvino", "fp32", "cpu")


def refusal(metric: str, full: Scorer, reduced: Scorer) -> str:
    """Why a reduced precision is not admitted; empty if it is."""
    loss = (full.scores()[metric] or 0) - (reduced.scores()[metric] or 0)
    if loss > MAX_HEADLINE_LOSS:
        return f"it costs {100 * loss:.1f} points of {metric}"
    kept = reduced.guarded()
    losses = [(score - kept.get(name, 0), name) for name, score in full.guarded().items()]
    loss, name = max(losses, default=(0, ""))
    return f"it costs {100 * loss:.1f} points of {name}" if loss > MAX_CLASS_LOSS else ""


class Admission:
    """Making one scores FP32 and settles `spec.postprocess`, at which the reduced precisions are then judged."""

    def __init__(self, spec: ModelSpec, data: Dataset, folder: Path) -> None:
        self._spec, self._data, self._folder, self._metric = spec, data, folder, task_for(spec.task).HEADLINE
        engine = FP32.open(folder)
        self._full = self._scored(FP32, engine)
        if (settled := self._full.postprocess()) != spec.postprocess:
            spec.postprocess = settled
            self._full = self._scored(FP32, engine)
        self.full_score: float = self._full.scores()[self._metric] or 0.0
        say(f"fp32: {self._metric} {self.full_score:.4f} on {data.splits['val']} validation frames")

    def _scored(self, choice: Choice, engine: Engine) -> Scorer:
        frames = self._data.labelled_frames("val", self._spec.classes)
        shown = track(frames, f"Scoring {choice.precision}", self._data.splits["val"])
        return Model(self._spec, engine, choice).score(shown)

    def judge(self, choice: Choice) -> PrecisionRecord:
        metric, engine = self._metric, choice.open(self._folder)
        try:
            scorer = self._scored(choice, engine)
            score, reason = scorer.scores()[metric] or 0.0, refusal(metric, self._full, scorer)
        except PaddlemineError as error:  # half precision can overflow
            score, reason = 0.0, error.cause
        say(f"{choice.precision}: {metric} {score:.4f}, {f'not admitted: {reason}' if reason else 'admitted'}")
        off = min(probe_error(self._folder, engine), 1)
        return PrecisionRecord(score=score, admitted=not reason, reason=reason, probe_error=off)

    def quantise(self, choice: Choice, frames: Sequence[np.ndarray]) -> PrecisionRecord:
        """Write the INT8 model, each time more carefully, until it is admitted. `frames` are the network's inputs."""
        for attempt in INT8_TRIES:
            say(f"Calibrating INT8 on {len(frames)} training frames{attempt.description}")
            write_int8(self._folder, frames, attempt)
            if (record := self.judge(choice)).admitted:
                break
        return record
