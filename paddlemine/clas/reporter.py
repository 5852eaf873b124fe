"""What both trainers tell the job and VisualDL, and what they take back from a checkpoint."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from paddle.nn import Layer
from visualdl import LogWriter

from paddlemine.clas.schema import Global
from paddlemine.toolkit.checkpoints import WEIGHTS
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import load_exactly, read_state

OPTIMIZER, LIVE_WEIGHTS = "model.pdopt", "model.pdema"


class Reporter:
    """`average` is the EMA of the job's network, if there is one: it is then what is scored and exported."""

    def __init__(
        self, job: Job, settings: Global, steps_per_epoch: int, optimizer: Any, average: Layer | None = None
    ) -> None:
        self.job, self.settings, self.steps_per_epoch = job, settings, steps_per_epoch
        self.optimizer, self.average = optimizer, average
        self.steps = job.resume.step if job.resume else 0
        self.log: LogWriter | None = None

    @property
    def epochs_done(self) -> int:
        return self.steps // self.steps_per_epoch

    @contextmanager
    def running(self) -> Iterator[None]:
        """Restore the checkpoint, if the job has one, and show progress."""
        job = self.job
        if job.resume:
            load_exactly(self.average or job.network, job.resume.folder / WEIGHTS)
            if self.average:
                load_exactly(job.network, job.resume.folder / LIVE_WEIGHTS)
            self.optimizer.set_state_dict(read_state(job.resume.folder / OPTIMIZER))
        with job.running(self.settings.epochs * self.steps_per_epoch), ExitStack() as stack:
            if self.settings.use_visualdl and job.rank == 0:
                self.log = stack.enter_context(LogWriter(str(job.checkpoints.folder)))
            yield

    def step(self, loss: float) -> None:
        self.steps += 1
        self.job.step(self.steps, loss)
        if self.steps % self.settings.print_batch_step == 0:
            self._record("Train", {"loss": loss, "lr": self.optimizer.get_lr()})

    def epoch(self) -> None:
        """Every checkpoint is scored, so either interval brings both."""
        intervals = (self.settings.eval_interval, self.settings.save_interval, self.settings.epochs)
        if any(interval and self.epochs_done % interval == 0 for interval in intervals):
            files = {OPTIMIZER: self.optimizer.state_dict()}
            if self.average:
                files[LIVE_WEIGHTS] = self.job.network.state_dict()
            self._record("Evaluate", self.job.checkpoint(self.steps, self.average or self.job.network, files))
            self.job.network.train()

    def _record(self, group: str, values: dict[str, float]) -> None:
        if self.log:
            for name, value in values.items():
                self.log.add_scalar(f"{group}/{name}", value, self.steps)
