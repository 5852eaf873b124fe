"""Training samples for PaddleSeg's loop, decoded once and kept at the training size."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import paddle
import psutil
from paddleseg.transforms import Compose

from paddlemine.common.console import track
from paddlemine.common.machine import cores
from paddlemine.data.dataset import Sample
from paddlemine.runtime.spec import Preprocess

CACHE_SHARE = 0.25  # of the free memory; samples past it are decoded each time


class TrainingSet(paddle.io.Dataset):
    """Scales frames with the runtime's own function. It repeats a set smaller than `batch`, which would never train."""

    def __init__(self, samples: list[Sample], preprocess: Preprocess, transforms: Compose, batch: int) -> None:
        self.samples, self.preprocess, self.transforms = samples, preprocess, transforms
        self.length = max(len(samples), batch)
        height, width = preprocess.size_hw
        cached = samples[: int(psutil.virtual_memory().available * CACHE_SHARE / (4 * height * width))]
        with ThreadPoolExecutor(cores()) as pool:
            self.cache = list(track(pool.map(self._read, cached), "Reading frames", len(cached)))

    def _read(self, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        frame, labels = sample.read()
        size_wh = self.preprocess.size_hw[::-1]
        return self.preprocess(frame), cv2.resize(labels, size_wh, interpolation=cv2.INTER_NEAREST_EXACT)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> dict[str, np.ndarray]:
        index %= len(self.samples)
        pixels, labels = self.cache[index] if index < len(self.cache) else self._read(self.samples[index])
        data = self.transforms({"img": pixels, "label": labels.copy(), "gt_fields": ["label"]})
        return {"img": data["img"], "label": np.ascontiguousarray(data["label"])}
