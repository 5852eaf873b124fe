"""Detection in the runtime: boxes from raw outputs, and their scores."""

from typing import TYPE_CHECKING

from paddlemine.runtime.det.result import Detections, decode, draw_truth
from paddlemine.runtime.spec import ModelSpec

if TYPE_CHECKING:
    from paddlemine.runtime.det.scoring import BoxScorer

__all__ = ["HEADLINE", "Detections", "decode", "draw_truth", "scorer"]
HEADLINE = "map50"


def scorer(spec: ModelSpec) -> "BoxScorer":
    from paddlemine.runtime.det.scoring import BoxScorer  # a prediction should not wait for pycocotools

    return BoxScorer(spec)
