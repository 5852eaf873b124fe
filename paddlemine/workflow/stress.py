"""A model's scores under each mine effect, against its scores on the same frames left clean."""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any

import numpy as np

from paddlemine.common.console import track
from paddlemine.data.effects import EFFECTS, HELD_OUT, stressed
from paddlemine.runtime.model import Model
from paddlemine.runtime.task import Scorer, Scores, task_for

GROUPS = {"trainable": [name for name in EFFECTS if name not in HELD_OUT], "held_out": list(HELD_OUT)}


def _summary(scorer: Scorer, headline: str) -> Scores:
    scores = scorer.scores()
    # A segmenter's recall counts pixels, so it counts objects apart. The other tasks' recall counts objects.
    found = {name: row.get("found", row["recall"]) for name, row in scores["per_class"].items()}
    return {"score": scores[headline], "found": found, "per_class": scores["per_class"]}


def stress(model: Model, frames: Callable[[], Iterable[tuple[np.ndarray, Any]]], count: int | None = None) -> Scores:
    """`frames()` gives the `count` frames with their truth, in the same order each time. Losses are clean less
    stressed, as fractions; a score without evidence is None."""
    task = task_for(model.task)
    scorer = model.score(track(frames(), "Scoring clean frames", count))
    clean = _summary(scorer, task.HEADLINE)
    # A deployed detector cannot choose new thresholds when the dust rises, so those for clean frames stay.
    spec = model.spec.model_copy(update={"postprocess": scorer.postprocess()})
    scorers = {name: task.scorer(spec) for names in GROUPS.values() for name in names}
    for index, (frame, truth) in enumerate(track(frames(), "Scoring under stress", count)):
        for name, scorer in scorers.items():
            scorer.add(model.outputs(stressed(frame, name, index)), frame.shape[:2], truth)

    effects = {name: _summary(scorer, task.HEADLINE) for name, scorer in scorers.items()}
    # One stray pixel of an unlabelled class would put a 0 into an effect's mIoU, so each keeps the clean one's classes.
    if meant := [name for name, row in clean["per_class"].items() if row.get("iou") is not None]:
        for row in effects.values():
            row["score"] = fmean(row["per_class"][name]["iou"] or 0 for name in meant)
    known = clean["score"] is not None  # the truth decides that, and the effects leave it alone
    for name, row in effects.items():
        row |= {"loss": clean["score"] - row["score"] if known else None, "held_out": name in HELD_OUT}
    mean_loss = {
        group: fmean(effects[name]["loss"] for name in names) if known else None
        for group, names in {"all": list(effects), **GROUPS}.items()
    }
    return {"headline": task.HEADLINE, "clean": clean, "effects": effects, "mean_loss": mean_loss}
