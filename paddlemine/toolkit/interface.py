"""The one interface through which the workflow sees a toolkit. Each `adapter` module has these names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from paddlemine.data.dataset import Dataset
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.toolkit.evidence import Heat

if TYPE_CHECKING:
    from paddle.nn import Layer

    from paddlemine.toolkit.job import Job

Config = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    """The options of `train` that each toolkit spells in its own way. None keeps the config's value."""

    epochs: int | None = None
    size_hw: Size | None = None
    batch_size: int | None = None
    pretrained: str | None = None  # an absolute path, a URL, or "none"
    processes: int = 1


@dataclass(frozen=True)
class Schedule:
    epochs: int | None  # None where the toolkit counts steps
    checkpoints: int  # each of which scores the validation split


class Toolkit(Protocol):
    heat: Heat  # what `explain` asks of the task

    def fill(self, config: Config, data: Dataset, settings: Settings, where: str) -> Config:
        """The flat config of a run, which the stock tools accept: with the dataset, its classes and `settings` in it.

        Raises `InputError`, naming `where`, for an unknown key or a value that cannot work.
        """

    def spec(self, config: Config, classes: list[str], size_hw: Size | None, where: str) -> ModelSpec:
        """Pre- and post-processing as the config states them, at `size_hw` or else the training size.

        Raises `InputError` for a size that the network cannot take, or transforms that the runtime cannot repeat.
        """

    def build(self, config: Config) -> Layer:
        """The network with random weights. Downloads nothing, and leaves nothing behind for the next config."""

    def pretrained(self, config: Config) -> str | None:
        """The file or URL that the config starts from."""

    def transfer(self, network: Layer, config: Config, source: str) -> None:
        """Load the part of the network that transfers, through `toolkit.weights.transfer`."""

    def train(self, job: Job) -> None:
        """Train `job.network` on the toolkit's own loop, reporting to the job."""

    def schedule(self, config: Config) -> Schedule:
        """How long `train` goes on, for an estimate of its time."""

    def raw_outputs(self, network: Layer) -> Callable[[Any], list[Any]]:
        """The function from normalised RGB (N, 3, H, W) to the tensors that the runtime's task decodes."""

    def fold(self, network: Layer) -> None:
        """Simplify a trained network in place for export, without changing what it computes."""

    def save_stock(self, network: Layer, config: Config, spec: ModelSpec, folder: Path) -> None:
        """Write `model.json`, `model.pdiparams` and the deploy YAML that the toolkit's own deployments read."""

    def stock_agreement(self, folder: Path, network: Layer, spec: ModelSpec, normalised: Any) -> float:
        """Run what `save_stock` wrote on a float32 array (1, 3, H, W): from 0 to 1, how far it equals the network."""
