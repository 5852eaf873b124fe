"""Grad-CAM for a segmenter: the class's logit over the pixels that it won, at the finest decoder output."""

import cv2
import numpy as np
import paddle
from paddle import Tensor, nn

from paddlemine.data.names import BACKGROUND
from paddlemine.runtime.drawing import count_labels
from paddlemine.runtime.seg.result import Segmentation
from paddlemine.seg.models import BeltSeg, RCLUNet, TrackSeg
from paddlemine.toolkit.evidence import Box, Finding, Look, margin

LOCAL = True
DECODER_OUTPUTS = {BeltSeg: "decoder.steps.0", TrackSeg: "fusion", RCLUNet: "decoder.0"}


def layer(network: nn.Layer) -> str | None:
    return DECODER_OUTPUTS.get(type(network))


def found(result: Segmentation) -> list[int]:
    counts = count_labels(result.labels)
    return [int(i) for i in np.argsort(-counts, kind="stable") if counts[i] and result.classes[i] != BACKGROUND]


def _cells(mask: np.ndarray, cells_hw: tuple[int, ...]) -> np.ndarray:
    """The share of each of the network's cells that a mask of the frame covers."""
    sums, area = cv2.integral(mask.view(np.uint8)), 1  # several times faster than a resize by area
    for axis, (pixels, cells) in enumerate(zip(mask.shape, cells_hw, strict=True)):
        first, last = np.arange(cells) * pixels // cells, -(-np.arange(1, cells + 1) * pixels // cells)
        sums, area = sums.take(last, axis) - sums.take(first, axis), np.multiply.outer(area, last - first)
    return (sums / area).astype(np.float32)


def _closest(chances: np.ndarray, frame_hw: tuple[int, int]) -> tuple[np.ndarray, Box]:
    """The cells around the highest of `chances` that reach half of it, and their box in the frame."""
    _, regions, extents, _ = cv2.connectedComponentsWithStats((chances >= chances.max() / 2).view(np.uint8))
    region = regions.flat[chances.argmax()]
    corner, size = extents[region, :4].reshape(2, 2) * np.divide(frame_hw, chances.shape)[::-1]
    x1, y1, x2, y2 = map(int, [*corner, *np.minimum(np.ceil(corner + size), frame_hw[::-1])])
    return (regions == region).astype(np.float32), (x1, y1, x2, y2)


def evidence(look: Look, class_id: int, box: Box | None) -> tuple[Finding, Tensor]:
    x1, y1, x2, y2 = box or (0, 0, *look.frame_hw[::-1])
    labels, asked = look.result.labels, np.zeros(look.frame_hw, bool)
    asked[y1:y2, x1:x2] = True
    chances = nn.functional.softmax(look.output.detach(), 0)[class_id].numpy()
    won = asked & (labels == class_id)
    if pixels := np.count_nonzero(won):
        weights = _cells(won, chances.shape)
        score = float((chances * weights).sum() / weights.sum())
        share = 100 * pixels / ((x2 - x1) * (y2 - y1))
        note = f"{share:.3g}% of the {'box' if box else 'frame'}, mean probability {score:.2f}"
        finding = Finding(class_id, True, score, note)
    else:
        chances = chances * (_cells(asked, chances.shape) > 0)
        weights, closest = _closest(chances, look.frame_hw)
        x1, y1, x2, y2 = box or closest
        score, instead = float(chances.max()), int(count_labels(labels[y1:y2, x1:x2]).argmax())
        finding = Finding(class_id, False, score, f"best probability {score:.2f}", closest, instead)
    return finding, (margin(look.output, class_id) * paddle.to_tensor(weights)).sum()
