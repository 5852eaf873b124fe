"""The track paper's detail loss: BCE, Dice and SSIM against the edges of the label map."""

import cv2
import numpy as np
import paddle
from paddle import Tensor, nn

LAPLACIAN = np.array([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], np.float32)
WINDOW, SIGMA, C1, C2 = 11, 1.5, 1e-4, 9e-4


def detail_target(labels: np.ndarray, ignore_index: int = 255) -> tuple[np.ndarray, np.ndarray]:
    """STDC's edge map of one label map (H, W), and where it is known. Both bool (H, W).

    STDC mixes the edges at strides 1, 2 and 4 by 0.6, 0.3 and 0.1 and keeps what exceeds 0.1: the union of the first
    two. PaddleSeg draws those weights at random, and takes unlabelled pixels for a class.
    """

    def with_stride_two(fine: np.ndarray) -> np.ndarray:
        return fine | fine[::2, ::2].repeat(2, 0).repeat(2, 1)[: fine.shape[0], : fine.shape[1]]

    edges = cv2.filter2D(labels.astype(np.float32), -1, LAPLACIAN, borderType=cv2.BORDER_CONSTANT) > 0.1
    near_unlabelled = cv2.dilate((labels == ignore_index).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    known = ~with_stride_two(near_unlabelled)
    return with_stride_two(edges) & known, known


def _window_rows(size: int) -> Tensor:
    """(size - WINDOW + 1, size): a Gaussian blur without padding, as a matrix, whose gradient is fast on a CPU."""
    kernel = cv2.getGaussianKernel(WINDOW, SIGMA)[:, 0]
    rows = sum(weight * np.eye(size - WINDOW + 1, size, shift, np.float32) for shift, weight in enumerate(kernel))
    return paddle.to_tensor(rows, "float32")


def ssim(a: Tensor, b: Tensor) -> Tensor:
    """The mean structural similarity of maps (..., H, W) with values from 0 to 1."""
    down, across = _window_rows(a.shape[-2]), _window_rows(a.shape[-1]).t()

    def mean(x: Tensor) -> Tensor:
        return paddle.matmul(down, paddle.matmul(x, across))

    # Moments about the overall mean lose less to float32 rounding.
    centre_a, centre_b = a.detach().mean(), b.detach().mean()
    a, b = a - centre_a, b - centre_b
    mean_a, mean_b = mean(a), mean(b)
    covariance, variances = mean(a * b) - mean_a * mean_b, mean(a * a + b * b) - mean_a * mean_a - mean_b * mean_b
    mean_a, mean_b = mean_a + centre_a, mean_b + centre_b
    luminance = (2 * mean_a * mean_b + C1) / (mean_a * mean_a + mean_b * mean_b + C1)
    return (luminance * (2 * covariance + C2) / (variances + C2)).mean()


class DetailLoss(nn.Layer):
    """Takes the detail head's logits (N, 1, h, w). `step` thins the label map first, to save time."""

    def __init__(self, ssim_weight: float = 1.0, step: int = 1, ignore_index: int = 255) -> None:
        super().__init__()
        self.ssim_weight, self.step, self.ignore_index = ssim_weight, step, ignore_index

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        middle = slice(self.step // 2, None, self.step)
        maps = labels.numpy().reshape(-1, *labels.shape[-2:])[:, middle, middle]
        pairs = np.array([detail_target(each, self.ignore_index) for each in maps], np.float32)
        target, known = paddle.to_tensor(pairs[:, :1]), paddle.to_tensor(pairs[:, 1:])
        with paddle.amp.auto_cast(enable=False):
            logits = nn.functional.interpolate(logits.astype("float32"), maps.shape[1:], mode="bilinear")
            bce = nn.functional.binary_cross_entropy_with_logits(logits, target, known, "sum") / known.sum().clip(1)
            p = nn.functional.sigmoid(logits) * known
            dice = (2 * (p * target).flatten(1).sum(1) + 1) / ((p + target).flatten(1).sum(1) + 1)
            loss = bce + 1 - dice.mean()
            if self.ssim_weight and min(maps.shape[1:]) >= WINDOW:
                loss = loss + self.ssim_weight * (1 - ssim(p, target))
            return loss
