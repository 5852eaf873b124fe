"""The `cls` task: logits to one class for the frame, and its scores."""

from paddlemine.runtime.cls.metrics import ClassificationScorer as scorer
from paddlemine.runtime.cls.result import decode, draw_truth

HEADLINE = "accuracy"
__all__ = ["HEADLINE", "decode", "draw_truth", "scorer"]
