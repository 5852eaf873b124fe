"""A few steps of a row, which find its faults before the long work, and tell how long that will take."""

import contextlib
import statistics
import time
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.data.dataset import Dataset
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import write_state
from paddlemine.workflow.ablate.cost import count, learned, seconds, total
from paddlemine.workflow.ablate.folder import SAVED_COPIES, Rehearsal
from paddlemine.workflow.run import Run

MIN_STEPS, MAX_STEPS, ENOUGH_S = 3, 12, 0.5
SCORED_FRAMES = 3


class _Enough(Exception):
    pass


@dataclass
class _FewSteps(Job):
    total: int = 0
    times: list[float] = field(default_factory=list)

    def running(self, steps: int) -> contextlib.ExitStack:
        self.total = steps
        return contextlib.ExitStack()

    def step(self, step: int, loss: float) -> None:
        super().step(step, loss)
        self.times.append(time.perf_counter())
        if step >= MAX_STEPS or (step >= MIN_STEPS and self.times[-1] - self.times[0] > ENOUGH_S):
            raise _Enough

    def checkpoint(self, *_: Any, **__: Any) -> dict[str, float]:
        return {}


def _transfer(run: Run, network: Any) -> float:
    if not (source := run.toolkit.pretrained(run.config)):
        return 0.0
    tensors = list(learned(network).values())
    before = [tensor.numpy() for tensor in tensors]
    run.toolkit.transfer(network, run.config, source)
    changed = [not np.array_equal(old, new.numpy()) for old, new in zip(before, tensors, strict=True)]
    return float(np.average(changed, weights=[old.size for old in before]))


def rehearse(folder: Path, data: Dataset, split: str, device: str) -> Rehearsal:
    """`folder` is a dry run, which may be written to. `split` is the one that will be scored."""
    began, run = time.perf_counter(), Run(folder)
    spec, network = run.spec(), run.toolkit.build(run.config)
    transferred = _transfer(run, network)
    run.toolkit.fold(folded := run.toolkit.build(run.config))
    model, frames = run.model(folded, spec, device), data.labelled_frames("val", spec.classes)
    frame, _ = data.samples("val")[0].read()
    counts = count(folded, lambda: model(frame))
    scoring = seconds(lambda: model.score(islice(frames, SCORED_FRAMES))) / min(SCORED_FRAMES, data.splits["val"])
    saving = SAVED_COPIES * seconds(lambda: write_state(folder / "trial.pdparams", network.state_dict()))

    job = _FewSteps(run.config, data, network, device, 0, run.checkpoints, None, lambda _: {})
    with contextlib.suppress(_Enough):
        run.toolkit.train(job)
    step = statistics.median(np.diff(job.times)) if job.times[1:] else 0  # the first one is part of the start
    checkpoints = run.toolkit.schedule(run.config).checkpoints * (scoring * data.splits["val"] + saving)
    expected = job.times[0] - began + step * (job.total - 1) + checkpoints + scoring * data.splits[split]
    return Rehearsal(
        size_hw=spec.preprocess.size_hw,
        steps=job.total,
        seconds=expected,
        transferred=transferred,
        training_parameters=total(learned(network)),
        **counts._asdict(),
    )
