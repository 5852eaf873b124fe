"""Scoring a run or a bundle on a labelled split."""

from pathlib import Path

from paddlemine.runtime.model import Model
from paddlemine.runtime.task import Scores
from paddlemine.workflow.trial import open_source, open_trial


def open_model(source: Path, weights: Path | None, backend: str, precision: str, device: str) -> Model:
    """A bundle, or the trained network of a run."""
    return open_source(source, weights, backend, precision, device)[0]


def evaluate(
    source: str | Path,
    data: str | Path | None,
    split: str = "val",
    *,
    weights: Path | None = None,
    backend: str = "auto",
    precision: str = "auto",
    device: str = "auto",
) -> Scores:
    """Scores as fractions, at the frames' own size, with what was scored and how."""
    model, run = open_source(Path(source), weights, backend, precision, device)
    with open_trial(Path(source), model, run, Path(data) if data else None, split) as trial:
        scores = model.score(trial.frames()).scores()
        frames = len(trial.samples)
    return {**scores, "split": split, "frames": frames, "backend": model.backend, "precision": model.precision}
