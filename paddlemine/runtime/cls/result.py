"""What a classifier says of one frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from paddlemine.runtime.drawing import caption, class_caption, colour
from paddlemine.runtime.spec import ModelSpec, Size


@dataclass(eq=False)
class Classification:
    probabilities: np.ndarray  # float32 (classes,), in id order
    classes: list[str]

    @property
    def class_id(self) -> int:
        return int(self.probabilities.argmax())

    def draw(self, frame: np.ndarray) -> np.ndarray:
        return draw_truth(frame, self.class_id, self.classes, f" {self.probabilities[self.class_id]:.2f}")

    def to_json(self) -> dict[str, Any]:
        shares = {name: round(share, 6) for name, share in zip(self.classes, self.probabilities.tolist(), strict=True)}
        return {"class": self.classes[self.class_id], "class_id": self.class_id, "probabilities": shares}

    def to_png(self) -> None:
        return None

    def as_truth(self) -> int:
        return self.class_id

    def agreement(self, other: "Classification") -> float:
        """The probability that both give to the same classes. Unlike the winning class, it does not jump at a tie."""
        return float(np.minimum(self.probabilities, other.probabilities).sum())


def draw_truth(frame: np.ndarray, truth: int, classes: list[str], note: str = "") -> np.ndarray:
    canvas = frame.copy()
    caption(canvas, class_caption(classes, truth) + note, (0, 0), colour(truth + 1))
    return canvas


def decode(outputs: list[np.ndarray], frame_hw: Size, spec: ModelSpec) -> Classification:
    logits = outputs[0][0].astype(np.float32)
    weights = np.exp(logits - logits.max())
    return Classification(weights / weights.sum(), spec.classes)
