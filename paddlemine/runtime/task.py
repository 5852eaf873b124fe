"""What the runtime needs from a task. Each task is a package beside this file, with the names of `Task`."""

import importlib
from typing import Any, Protocol, cast

import numpy as np

from paddlemine.runtime.evidence import Evidence
from paddlemine.runtime.spec import ModelSpec, Size, TaskName

Scores = dict[str, Any]


class Result(Protocol):
    """What a model found in one frame, in the frame's pixels."""

    def draw(self, frame: np.ndarray) -> np.ndarray:
        """An annotated copy of the frame."""

    def to_json(self) -> dict[str, Any]:
        """The frame's line in `results.jsonl`."""

    def to_png(self) -> bytes | None:
        """What JSON cannot hold, as a PNG file; None where JSON holds everything."""

    def as_truth(self) -> Any:
        """The result as a label, for `predict --labelme`. seg: the mask; det: (xyxy, class ids, crowd); cls: the id."""

    def agreement(self, other: Any) -> float:
        """From 0 to 1: how far another result for the same frame says the same."""


class Scorer(Protocol):
    """Accumulates predictions against truth, for a run and a bundle alike."""

    def add(self, outputs: list[np.ndarray], frame_hw: Size, truth: Any) -> None:
        """One frame: the network's raw outputs, and `Sample.truth` in the model's class ids."""

    def scores(self) -> Scores:
        """What `eval --json` prints: fractions, with `per_class` by name. A score without evidence is None."""

    def evidence(self) -> Evidence:
        """The frames one by one, in the order added, for intervals and the report."""

    def guarded(self) -> dict[str, float]:
        """Each class's score and share of objects found: a reduced precision may cost 2 points of any, at most."""

    def postprocess(self) -> dict[str, Any]:
        """The settings to store in the bundle, with any that the frames so far decide, such as thresholds."""


class Task(Protocol):
    HEADLINE: str  # the key of `Scorer.scores` that picks the best checkpoint

    def decode(self, outputs: list[np.ndarray], frame_hw: Size, spec: ModelSpec) -> Result:
        """`outputs` are the raw outputs for one frame, each with a batch axis of 1."""

    def scorer(self, spec: ModelSpec) -> Scorer: ...

    def draw_truth(self, frame: np.ndarray, truth: Any, classes: list[str]) -> np.ndarray:
        """A copy of the frame with its label, drawn as a result is."""


def task_for(name: TaskName) -> Task:
    return cast(Task, importlib.import_module(f"paddlemine.runtime.{name}"))
