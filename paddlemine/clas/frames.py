"""The training frames, for both trainers."""

from collections.abc import Callable, Sequence

import numpy as np
import paddle

from paddlemine.common.console import track
from paddlemine.data.dataset import Sample
from paddlemine.runtime.spec import Preprocess

CACHE_BYTES = 1 << 30


class TrainingFrames(paddle.io.Dataset):
    """Normalised RGB (3, H, W) and the class id, scaled by the runtime's own rule.

    PaddleClas's reader decodes every frame in every epoch, and swaps an unreadable one for another. This one decodes
    once, as far as `CACHE_BYTES` reach, which is what keeps a card busy on Windows, where Paddle has no workers.
    """

    def __init__(
        self,
        samples: Sequence[Sample],
        preprocess: Preprocess,
        augmentations: Sequence[Callable[[np.ndarray], np.ndarray]],
    ) -> None:
        super().__init__()
        self.samples, self.preprocess, self.augmentations = samples, preprocess, augmentations
        self.mean, self.std = 255 * np.array([preprocess.mean, preprocess.std], np.float32)[:, :, None, None]
        cached = samples[: CACHE_BYTES // (3 * preprocess.size_hw[0] * preprocess.size_hw[1])]
        self.cache = [self._read(sample) for sample in track(cached, "Reading frames", len(cached))]

    def _read(self, sample: Sample) -> np.ndarray:
        return self.preprocess(sample.read()[0])

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.int64]:
        bgr = self.cache[index] if index < len(self.cache) else self._read(self.samples[index])
        rgb = bgr[:, :, ::-1].copy()
        for augment in self.augmentations:
            rgb = augment(rgb)
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1), np.float32)
        return (planes - self.mean) / self.std, np.int64(self.samples[index].label)
