"""The paper's four augmentations. Each takes a BGR frame and its corners (N, 4), and changes neither."""

import cv2
import numpy as np

from paddlemine.runtime.det.boxes import areas, intersections

Labelled = tuple[np.ndarray, np.ndarray]
MAX_HIDDEN = 0.4  # of any box, by erasing


def flip(frame: np.ndarray, xyxy: np.ndarray, random: np.random.Generator) -> Labelled:
    mirrored = xyxy.copy()
    mirrored[:, [2, 0]] = frame.shape[1] - xyxy[:, [0, 2]]
    return cv2.flip(frame, 1), mirrored


def contrast(frame: np.ndarray, xyxy: np.ndarray, random: np.random.Generator) -> Labelled:
    gain = random.uniform(1.2, 1.7) ** random.choice([-1, 1])
    return cv2.addWeighted(frame, gain, frame, 0, np.mean(cv2.mean(frame)[:3]) * (1 - gain)), xyxy


def noise(frame: np.ndarray, xyxy: np.ndarray, random: np.random.Generator) -> Labelled:
    grain = random.standard_normal(frame.shape, np.float32) * random.uniform(4, 14)
    return cv2.add(frame, grain, dtype=cv2.CV_8U), xyxy


def erase(frame: np.ndarray, xyxy: np.ndarray, random: np.random.Generator) -> Labelled:
    """One rectangle of noise, never so placed that a label would stand on nothing."""
    erased, sides = frame.copy(), np.array(frame.shape[1::-1])
    sizes = np.ceil(random.uniform(0.1, 0.35, (50, 2)) * sides)
    corners = random.random((50, 2)) * (sides - sizes)
    tries = np.hstack([corners, corners + sizes]).astype(int)
    harmless = (intersections(tries[:, None], xyxy) <= MAX_HIDDEN * areas(xyxy)).all(1)
    for x1, y1, x2, y2 in tries[harmless][:1]:
        erased[y1:y2, x1:x2] = random.integers(0, 256, (y2 - y1, x2 - x1, 3), np.uint8)
    return erased, xyxy


AUGMENTATIONS = (flip, contrast, noise, erase)
