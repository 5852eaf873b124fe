"""PaddleDetection's COCO reader, made safe and fast."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ppdet.core.workspace import register
from ppdet.data import source

from paddlemine.common.console import track
from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image
from paddlemine.runtime.spec import Preprocess

Record = dict[str, Any]


def letterbox(size_hw: Sequence[int], fill: int = 114) -> Preprocess:
    return Preprocess(size_hw=(size_hw[0], size_hw[1]), pad=fill, mean=(0, 0, 0), std=(1, 1, 1))


def fitted(record: Record, size_hw: Sequence[int]) -> Record:
    """The record with its RGB `image` and its boxes at the scale at which the runtime would see them."""
    image = (
        record["image"] if "image" in record else cv2.cvtColor(read_image(Path(record["im_file"])), cv2.COLOR_BGR2RGB)
    )
    height, width = letterbox(size_hw).content_hw(image.shape[:2])
    scale = np.array([width / image.shape[1], height / image.shape[0]] * 2, np.float32)
    return record | {"image": cv2.resize(image, (width, height)), "gt_bbox": record["gt_bbox"] * scale}


@register
class ObstacleDataSet(source.COCODataSet):
    """Keeps frames without objects, and never downloads.

    With `cache_size`, frames are decoded once and kept at that size, as far as `cache_mb` reaches.
    """

    def __init__(
        self,
        dataset_dir: str = "",
        anno_path: str = "",
        image_dir: str = "",
        data_fields: Sequence[str] = ("image", "gt_bbox", "gt_class"),
        cache_size: Sequence[int] | None = None,
        cache_mb: int = 2048,
    ) -> None:
        super().__init__(dataset_dir, image_dir, anno_path, list(data_fields), allow_empty=True)
        self.cache_size, self.cache_mb = cache_size, cache_mb

    def check_or_download_dataset(self) -> None:
        if not Path(self.get_anno()).is_file():
            raise InputError(self.get_anno(), "there is no such annotation file.", "Check dataset_dir and anno_path.")

    def parse_dataset(self) -> None:
        super().parse_dataset()
        if self.cache_size:
            count = min(len(self.roidbs), (self.cache_mb << 20) // (3 * self.cache_size[0] * self.cache_size[1]))
            for index in track(range(count), "Reading frames", count):
                self.roidbs[index] = fitted(self.roidbs[index], self.cache_size)


source.ObstacleDataSet = ObstacleDataSet  # where `TrainDataset` and `EvalDataset` look up their `name`
