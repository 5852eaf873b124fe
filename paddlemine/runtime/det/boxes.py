"""Geometry of boxes given as corners: x1, y1, x2, y2."""

import cv2
import numpy as np


def areas(xyxy: np.ndarray) -> np.ndarray:
    return (xyxy[..., 2] - xyxy[..., 0]).clip(0) * (xyxy[..., 3] - xyxy[..., 1]).clip(0)


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The shared area of boxes (..., 4) that broadcast against each other."""
    width = np.minimum(first[..., 2], second[..., 2]) - np.maximum(first[..., 0], second[..., 0])
    height = np.minimum(first[..., 3], second[..., 3]) - np.maximum(first[..., 1], second[..., 1])
    return width.clip(0) * height.clip(0)


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shared = intersections(first, second)
    return shared / (areas(first) + areas(second) - shared + 1e-9)


def to_xywh(xyxy: np.ndarray) -> np.ndarray:
    return np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]])


def nms(xyxy: np.ndarray, scores: np.ndarray, max_iou: float, candidates: int) -> np.ndarray:
    """The rows that no better box overlaps by more than `max_iou`, among the best `candidates`."""
    return np.asarray(cv2.dnn.NMSBoxes(to_xywh(xyxy), scores, 0, max_iou, top_k=candidates), np.int64)
