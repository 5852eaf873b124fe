"""One training in progress: what an adapter needs from the run, and where it reports steps and checkpoints."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from paddlemine.common.console import progress, say
from paddlemine.common.errors import PaddlemineError
from paddlemine.data.dataset import Dataset
from paddlemine.toolkit.checkpoints import Checkpoint, Checkpoints
from paddlemine.toolkit.interface import Config
from paddlemine.toolkit.weights import is_finite

if TYPE_CHECKING:
    from paddle.nn import Layer


@dataclass
class Job:
    config: Config
    data: Dataset
    network: Layer  # with the pretrained weights in it, for a new run
    device: str  # cpu or gpu; a GPU trains in mixed precision
    rank: int
    checkpoints: Checkpoints  # its `folder` is the run's, where VisualDL logs go too
    resume: Checkpoint | None  # the adapter restores its files, and goes on from its step
    validate: Callable[[Layer], dict[str, float]]  # the headline score comes first
    _update: Callable[..., None] = field(default=lambda *_: None, init=False)
    _loss: float = field(default=math.nan, init=False)

    def running(self, steps: int) -> ExitStack:
        """Wrap the toolkit's loop of `steps` optimiser steps in this, for the progress bar."""
        stack = ExitStack()
        if self.rank == 0:
            self._update = stack.enter_context(progress("Training", steps, self.resume.step if self.resume else 0))
        return stack

    def step(self, step: int, loss: float) -> None:
        """Report each optimiser step, counted from 1 over the whole run."""
        if not math.isfinite(loss):
            raise self._diverged(f"the loss became {loss} at step {step}")
        self._loss = loss if math.isnan(self._loss) else 0.9 * self._loss + 0.1 * loss
        self._update(step, f"loss {self._loss:.3f}")

    def checkpoint(self, step: int, network: Layer, files: dict[str, dict[str, Any]]) -> dict[str, float]:
        """Score `network` and save it as `model.pdparams`, beside the state dicts in `files`, by file name.

        With EMA, `network` is the average, and the live weights go into `files`. Other ranks than 0 do nothing.
        """
        if self.rank:
            return {}
        if not is_finite(network.state_dict()):
            raise self._diverged(f"the weights are no longer finite at step {step}")
        scores = self.validate(network)
        name, score = next(iter(scores.items()))
        best = self.checkpoints.save(step, network.state_dict(), files, score)
        say(f"Step {step}: loss {self._loss:.3f}, validation {name} {score:.4f}{' (best)' if best else ''}")
        return scores

    def _diverged(self, what: str) -> PaddlemineError:
        last = self.checkpoints.latest()
        kept = f"The best model and the checkpoint of step {last.step} are kept." if last else "Nothing was saved yet."
        return PaddlemineError(self.checkpoints.folder, f"{what}. {kept}", "Train again with a lower learning rate.")
