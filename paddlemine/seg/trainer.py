"""Runs PaddleSeg's own loop. It has no callbacks, so we stand in for three names that it looks up in its module."""

import contextlib
import math
import sys
from types import SimpleNamespace
from typing import Any
from unittest import mock

import paddle
from paddleseg.utils import logger
from visualdl import LogWriter

from paddlemine.common.machine import cores
from paddlemine.seg.compat import loop
from paddlemine.seg.config import preprocess
from paddlemine.seg.dataset import TrainingSet
from paddlemine.seg.parts import training_parts
from paddlemine.toolkit.checkpoints import WEIGHTS
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import load_exactly, read_state

OPTIMIZER = "model.pdopt"
LOG_STEPS = 10
SCORE_TAGS = {"miou": "mIoU", "accuracy": "Acc"}


def checkpoint_interval(steps: int) -> int:
    return min(max(20, math.ceil(steps / 10)), 500)


class _Finished(Exception):
    """Leaves the loop after our last checkpoint, before its own unguarded save."""


class _Hooks:
    def __init__(self, job: Job, optimizer: Any, log: Any) -> None:
        self.job, self.optimizer, self.log = job, optimizer, log
        self.steps = job.config["iters"]
        self.interval = checkpoint_interval(self.steps)
        self.step, self.loss = 0, 0.0
        self.stock_losses = loop.loss_computation

    def resume(self, *_: Any) -> int:
        if checkpoint := self.job.resume:
            load_exactly(self.job.network, checkpoint.folder / WEIGHTS)
            self.optimizer.set_state_dict(read_state(checkpoint.folder / OPTIMIZER))
            self.step = checkpoint.step
        return self.step

    def losses(self, **arguments: Any) -> list[paddle.Tensor]:
        parts = self.stock_losses(**arguments)
        self.loss = sum(part.item() for part in parts)
        return parts

    def after_step(self, *_: Any) -> None:
        self.step += 1
        self.job.step(self.step, self.loss)
        scalars = {}
        if self.step % LOG_STEPS == 0:
            scalars = {"Train/loss": self.loss, "Train/lr": self.optimizer.get_lr()}
        if self.step % self.interval == 0 or self.step == self.steps:
            scores = self.job.checkpoint(self.step, self.job.network, {OPTIMIZER: self.optimizer.state_dict()})
            scalars |= {f"Evaluate/{SCORE_TAGS.get(name, name)}": score for name, score in scores.items()}
            self.job.network.train()
        for tag, value in scalars.items() if self.log else ():
            self.log.add_scalar(tag, value, self.step)
        if self.step == self.steps:
            raise _Finished


def train(job: Job) -> None:
    if job.resume and job.resume.step >= job.config["iters"]:
        return  # the loop crashes when it has no step to take
    processes = paddle.distributed.get_world_size()
    if processes > 1 and job.device == "gpu":
        job.network = paddle.nn.SyncBatchNorm.convert_sync_batchnorm(job.network)
    with contextlib.ExitStack() as stack:
        stack.enter_context(paddle.utils.unique_name.guard())  # as in `build`, for the optimiser's own tensors
        stack.enter_context(mock.patch.object(logger, "log_level", 0))
        parts = training_parts(job.config, job.network)
        batch = job.config["batch_size"]
        dataset = TrainingSet(
            job.data.samples("train"), preprocess(job.config, ""), parts.transforms, batch * processes
        )
        log = None if job.rank else stack.enter_context(LogWriter(str(job.checkpoints.folder)))
        hooks = _Hooks(job, parts.optimizer, log)
        profiler = SimpleNamespace(add_profiler_step=hooks.after_step)  # called once after each optimiser step
        stack.enter_context(
            mock.patch.multiple(loop, resume=hooks.resume, loss_computation=hooks.losses, train_profiler=profiler)
        )
        stack.enter_context(job.running(hooks.steps))
        stack.enter_context(contextlib.suppress(_Finished))
        loop.train(
            job.network,
            dataset,
            optimizer=parts.optimizer,
            losses=parts.losses,
            save_dir=str(job.checkpoints.folder),
            resume_model=job.resume,
            iters=hooks.steps,
            batch_size=batch,
            save_interval=hooks.steps,
            log_iters=hooks.steps,
            num_workers=min(4, cores() // processes) if job.device == "gpu" and sys.platform == "linux" else 0,
            precision="fp16" if job.device == "gpu" else "fp32",
        )
