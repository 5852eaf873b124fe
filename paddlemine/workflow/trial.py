"""A model and the labelled frames that it is judged on, each opened once."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from paddlemine.common.console import track
from paddlemine.common.errors import InputError
from paddlemine.data.dataset import Dataset, Sample
from paddlemine.data.importer import open_dataset
from paddlemine.data.names import BACKGROUND
from paddlemine.runtime.loading import load
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import ModelSpec
from paddlemine.runtime.task import Scores, task_for
from paddlemine.workflow.intervals import Bootstrap, neighbour_order
from paddlemine.workflow.run import MARKER, Run
from paddlemine.workflow.toolkits import use_device


def open_source(
    source: Path, weights: Path | None, backend: str, precision: str, device: str
) -> tuple[Model, Run | None]:
    """A bundle and None, or the trained network of a run and that run."""
    if not (source / MARKER).is_file():
        if weights:
            raise InputError("--weights", f"it applies to a run, and {source} is not one.", "Leave it out.")
        return load(source, backend, precision, device, None), None
    if (backend, precision) != ("auto", "auto"):
        raise InputError(source, "a run has no back ends or precisions.", "Export it, and evaluate the bundle.")
    run = Run(source)
    device = use_device(device)
    return run.model(run.trained_network(weights), run.spec(), device), run


@dataclass
class Outcome:
    scores: Scores  # what `eval --json` prints
    bootstrap: Bootstrap
    spec: ModelSpec  # the model's, with the thresholds that the scores were taken at
    samples: list[Sample]  # those scored, in the order of the evidence
    names: list[str]  # and what the user calls them


@dataclass
class Trial:
    source: Path
    model: Model
    run: Run | None  # None for a bundle
    data: Path  # as the user gave it; `dataset` may be a temporary import of it
    dataset: Dataset
    split: str

    @cached_property
    def samples(self) -> list[Sample]:
        return self.dataset.samples(self.split)

    def score(self, see: Callable[[np.ndarray], None] | None = None) -> Outcome:
        """One pass over the frames, each of which is also shown to `see`."""
        model, scored = self.model, []

        def frames() -> Iterator[tuple[np.ndarray, Any]]:
            for sample, frame, truth in self.dataset.labelled_samples(self.samples, model.classes):
                scored.append(sample)
                if see:
                    see(frame)
                yield frame, truth

        scorer = model.score(track(frames(), "Scoring", len(self.samples)))
        if not scored:
            cause = f"no picture of its `{self.split}` split has one of the model's classes."
            raise InputError(self.data, cause, "Give another --split.")
        names = self.dataset.original_names(scored)
        bootstrap = Bootstrap.of(scorer.evidence(), neighbour_order(names))
        scores = {
            **scorer.scores(),
            "split": self.split,
            "frames": len(scored),
            "backend": model.backend,
            "precision": model.precision,
            "intervals": bootstrap.to_json(task_for(model.task).HEADLINE, model.classes),
        }
        spec = model.spec.model_copy(update={"postprocess": scorer.postprocess()})
        return Outcome(scores, bootstrap, spec, scored, names)

    def stress(self) -> Scores:
        """Each effect also gets `hardest_hit`: the classes of which it loses objects, by the share that it loses;
        and `invented`: those that the model reports under it, though they are in no label and no clean result."""
        from paddlemine.workflow.stress import stress

        classes = self.model.classes
        scores = stress(self.model, lambda: self.dataset.labelled_frames(self.split, classes), len(self.samples))
        clean = {name: share for name, share in scores["clean"]["found"].items() if share and name != BACKGROUND}
        rows = scores["clean"]["per_class"].items()
        unseen = [name for name, row in rows if row["recall"] is None and row["precision"] is None]
        for row in scores["effects"].values():
            row["invented"] = [name for name in unseen if row["per_class"][name]["precision"] is not None]
            changes = sorted((row["found"][name] - share, name) for name, share in clean.items())
            row["hardest_hit"] = [name for change, name in changes if change < 0]
        return scores


@contextmanager
def open_trial(source: Path, model: Model, run: Run | None, data: Path | None, split: str) -> Iterator[Trial]:
    """Without `data`, a run is judged on its own dataset."""
    if data is None:
        if run is None:
            raise InputError(source, "only a run knows its dataset.", "Pass --data with labelled frames.")
        data = run.data
    with tempfile.TemporaryDirectory() as scratch:
        dataset = open_dataset(data, model.task, Path(scratch, "data"), split=split, model_classes=model.classes)
        yield Trial(source, model, run, data, dataset, split)
