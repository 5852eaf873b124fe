"""The `seg` task: logits to a full-size mask, and its scores."""

from paddlemine.runtime.drawing import draw_labels as draw_truth
from paddlemine.runtime.seg.metrics import SegmentationScorer as scorer
from paddlemine.runtime.seg.result import decode

HEADLINE = "miou"
__all__ = ["HEADLINE", "decode", "draw_truth", "scorer"]
