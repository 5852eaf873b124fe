"""The report's numbers, all drawn from the scorer's scores and evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paddlemine.runtime.spec import ModelSpec
from paddlemine.runtime.task import Scores, task_for
from paddlemine.workflow.intervals import Bootstrap, Estimate
from paddlemine.workflow.report.conditions import Conditions, frame_bands, size_bands


@dataclass
class Tally:
    """Of some labelled objects."""

    objects: int
    missed: int
    found: Estimate


@dataclass
class ClassRow:
    id: int
    name: str
    frames: int  # that have it in their label
    score: Estimate
    tally: Tally | None  # None for the background
    scores: Scores  # its entry of `per_class`
    taken_for: int | None  # the confusion matrix's column that has most of its errors

    @property
    def standing(self) -> float:
        """Both count: a belt whose slivers are missed must not rank below a miner who is missed whole."""
        return (self.tally.found.value or 0) * (self.score.value or 0) if self.tally else 1


class Analysis:
    def __init__(self, spec: ModelSpec, scores: Scores, whole: Bootstrap, conditions: Sequence[Conditions]) -> None:
        self.spec, self.scores, self.whole, self.evidence = spec, scores, whole, whole.evidence
        self.headline, self.frames = task_for(spec.task).HEADLINE, len(conditions)
        objects = self.evidence.objects
        self.objects = objects[objects["class_id"] != self.evidence.background]
        self.classes = [self._class_row(index, name) for index, name in enumerate(spec.classes)]
        self.weakest_first = sorted(self.classes, key=lambda row: row.standing)
        self.brightness = frame_bands([each.brightness for each in conditions], whole)
        self.sharpness = frame_bands([each.sharpness for each in conditions], whole)
        self.sizes = size_bands(self.objects, conditions, spec.preprocess)

    def tally(self, objects: np.ndarray, frames: np.ndarray | None = None) -> Tally:
        """Of `objects`, or of those among them in some frames."""
        objects = objects if frames is None else objects[frames[objects["frame"]]]
        return Tally(len(objects), int((~objects["found"]).sum()), self.whole.found(objects))

    def _class_row(self, index: int, name: str) -> ClassRow:
        evidence = self.evidence
        errors = evidence.confusion[index] * (np.arange(len(evidence.confusion)) != index)
        return ClassRow(
            id=index,
            name=name,
            frames=int(evidence.labelled[:, index].sum()),
            score=self.whole.score(index),
            tally=None if index == evidence.background else self.tally(evidence.objects_of(index)),
            scores=self.scores["per_class"][name],
            taken_for=int(errors.argmax()) if errors.any() else None,
        )
