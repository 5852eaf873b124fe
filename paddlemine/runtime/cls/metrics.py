"""Classification scores, from a confusion matrix over frames."""

from typing import Any

import numpy as np

from paddlemine.runtime.cls.result import decode
from paddlemine.runtime.evidence import OBJECT, Curves, Evidence, weighted
from paddlemine.runtime.seg.metrics import accuracy, class_scores, confusion_scores
from paddlemine.runtime.spec import ModelSpec, Size
from paddlemine.runtime.task import Scores


class ClassificationScorer:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.confusion = np.zeros((len(spec.classes),) * 2, np.int64)
        self._curves = Curves(len(spec.classes))
        self._frames: list[tuple[int, int, float]] = []  # the truth, the answer, and the answer's probability

    def add(self, outputs: list[np.ndarray], frame_hw: Size, truth: int) -> None:
        result = decode(outputs, frame_hw, self.spec)
        self.confusion[truth, result.class_id] += 1
        self._frames.append((truth, result.class_id, float(result.probabilities.max())))
        self._curves.add(outputs[0].T, np.array([truth]))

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

    def evidence(self) -> Evidence:
        """The worst frames are the wrong answers given with most confidence."""
        truth, answers, confidence = np.array(self._frames).reshape(-1, 3).T
        objects, ids = np.zeros(len(truth), OBJECT), np.arange(len(self.spec.classes))
        objects["frame"], objects["class_id"], objects["found"] = np.arange(len(truth)), truth, truth == answers
        labelled, predicted = truth[:, None] == ids, answers[:, None] == ids
        counts = np.stack([labelled & predicted, labelled, predicted], 1)

        def rescore(groups: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            sums = weighted(counts, groups, weights)
            return accuracy(sums), class_scores(sums)["recall"]

        return Evidence(
            score_key="recall",
            found_key="recall",
            unit="frames",
            labelled=labelled,
            objects=objects,
            errors=confidence * (truth != answers),
            confusion=self.confusion,
            curves=self._curves.points(),
            rescore=rescore,
        )

    def guarded(self) -> dict[str, float]:
        rows = self.scores()["per_class"].items()
        return {f"{name} recall": row["recall"] for name, row in rows if row["recall"] is not None}

    def postprocess(self) -> dict[str, Any]:
        return self.spec.postprocess
