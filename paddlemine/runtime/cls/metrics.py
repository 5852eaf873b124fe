"""Classification scores, from a confusion matrix over frames."""

from typing import Any

import numpy as np

from paddlemine.runtime.seg.metrics import confusion_scores
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import Scores


class ClassificationScorer:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.confusion = np.zeros((len(spec.classes),) * 2, np.int64)

    def add(self, outputs: list[np.ndarray], frame_hw: Size, truth: int) -> None:
        self.confusion[truth, outputs[0][0].argmax()] += 1

    def scores(self) -> Scores:
        """`majority` is the share of the commonest class, and `confusion[true][predicted]` counts frames."""
        classes, frames = self.spec.classes, self.confusion.sum(1)
        shared = confusion_scores(self.confusion, classes)
        return {
            "accuracy": shared["accuracy"],
            "majority": float(frames.max() / frames.sum()) if frames.any() else None,
            "kappa": shared["kappa"],
            "per_class": {
                name: {"precision": row["precision"], "recall": row["recall"], "f1": row["dice"]}
                for name, row in shared["per_class"].items()
            },
            "confusion": {
                name: dict(zip(classes, row, strict=True))
                for name, row in zip(classes, self.confusion.tolist(), strict=True)
            },
        }

    def guarded(self) -> dict[str, float]:
        rows = self.scores()["per_class"].items()
        return {f"{name} recall": row["recall"] for name, row in rows if row["recall"] is not None}

    def postprocess(self) -> dict[str, Any]:
        return self.spec.postprocess
