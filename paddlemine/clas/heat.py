"""Grad-CAM for a classifier: the class's logit, at the last feature map."""

from paddle import Tensor, nn

from paddlemine.runtime.cls.result import Classification
from paddlemine.toolkit.evidence import Box, Finding, Look, margin

LOCAL = False


def layer(network: nn.Layer) -> str | None:
    """In FlowNet, the last feature map is the last attention block's."""
    return None


def found(result: Classification) -> list[int]:
    return [result.class_id]


def evidence(look: Look, class_id: int, box: Box | None) -> tuple[Finding, Tensor]:
    score, chosen = float(look.result.probabilities[class_id]), look.result.class_id
    instead = None if chosen == class_id else chosen
    finding = Finding(class_id, instead is None, score, f"probability {score:.2f}", instead=instead)
    return finding, margin(look.output, class_id)
