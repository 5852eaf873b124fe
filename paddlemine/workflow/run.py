"""A run on disk: `run.yml`, the flat `config.yml`, the checkpoints, and the dataset if it was imported on the way."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from paddlemine.common.errors import InputError
from paddlemine.common.text import Schema, read_versioned
from paddlemine.data.dataset import MARKER as DATASET_MARKER
from paddlemine.runtime.backends import Choice
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import ModelSpec, Size, TaskName
from paddlemine.toolkit.config import read_config, relocate
from paddlemine.workflow.toolkits import toolkit_for

if TYPE_CHECKING:
    from paddle.nn import Layer

FORMAT = 1
MARKER = "run.yml"
CONFIG = "config.yml"
DATA = "data"


class RunFile(Schema):
    format: int
    task: TaskName
    classes: list[str]
    data: str  # the dataset's absolute path, as config.yml has it
    request: dict[str, Any]  # the options that started the run, which a resume must not contradict


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        if not (folder / MARKER).is_file():
            raise InputError(
                folder, f"it is not a run: it has no {MARKER}.", "Give a folder that `paddlemine train` wrote."
            )
        self.file = read_versioned(folder / MARKER, RunFile, FORMAT, "Restore the file, or train again.")
        self.toolkit = toolkit_for(self.file.task)
        from paddlemine.toolkit.checkpoints import Checkpoints  # needs the `train` extra, which is now known to be here

        self.checkpoints = Checkpoints(self.folder)
        # A run that holds its own dataset can be moved.
        self.data = self.folder / DATA if (self.folder / DATA / DATASET_MARKER).is_file() else Path(self.file.data)
        self.config = relocate(read_config(folder / CONFIG), Path(self.file.data), self.data)

    def spec(self, size_hw: Size | None = None) -> ModelSpec:
        return self.toolkit.spec(self.config, self.file.classes, size_hw, str(self.folder / CONFIG))

    def trained_network(self, weights: Path | None = None) -> Layer:
        """With the best model's weights, or those of a file. Never with random ones."""
        from paddlemine.toolkit.weights import load_exactly

        if weights is None and not self.checkpoints.best_weights.is_file():
            cause = "it has no trained weights yet."
            raise InputError(self.folder, cause, "Finish it with `train --resume`, or pass --weights FILE.")
        network = self.toolkit.build(self.config)
        load_exactly(network, weights or self.checkpoints.best_weights)
        network.eval()
        return network

    def model(self, network: Layer, spec: ModelSpec, device: str) -> Model:
        """The network behind the runtime's own pre- and post-processing, so that it is scored as a bundle is."""
        from paddlemine.toolkit.graph import FromPixels

        graph = FromPixels(network, self.toolkit.raw_outputs(network), spec.preprocess)
        return Model(spec, graph.engine, Choice("network", "fp32", device))
