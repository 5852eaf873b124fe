"""A dataset's training split, to read from and to add to."""

import json
from pathlib import Path

import numpy as np

from paddlemine.common.images import write_image
from paddlemine.data.balance.paste import Donor, donors
from paddlemine.data.dataset import Boxes, Dataset
from paddlemine.runtime.det.boxes import to_xywh

FOLDER = "balanced"


def count_objects(labels: list[Boxes], classes: int) -> np.ndarray:
    return np.bincount(np.concatenate([boxes.class_ids[~boxes.crowd] for boxes in labels]), minlength=classes)


class TrainingSplit:
    def __init__(self, data: Dataset) -> None:
        self.classes, self.samples = data.classes, data.samples("train")
        self.coco = json.loads(data.split_file("train").read_bytes())
        self.counts = count_objects([sample.label for sample in self.samples], len(data.classes))
        self._last_image = max(image["id"] for image in self.coco["images"])
        self._last_box = max((box["id"] for box in self.coco["annotations"]), default=0)

    def donors(self) -> list[Donor]:
        sizes = ((image["height"], image["width"]) for image in self.coco["images"])
        return [donor for sample, size in zip(self.samples, sizes, strict=False) for donor in donors(sample, size)]

    def add(self, root: Path, frame: np.ndarray, boxes: Boxes) -> None:
        self._last_image += 1
        name = f"{FOLDER}/{self._last_image:07d}.jpg"
        write_image(root / name, frame)
        height, width = frame.shape[:2]
        self.coco["images"].append({"id": self._last_image, "file_name": name, "height": height, "width": width})
        for box, class_id, crowd in zip(to_xywh(boxes.xyxy).tolist(), boxes.class_ids, boxes.crowd, strict=True):
            self._last_box += 1
            self.coco["annotations"].append(
                {"id": self._last_box, "image_id": self._last_image, "category_id": int(class_id) + 1}
                | {"bbox": [round(value, 2) for value in box], "area": box[2] * box[3], "iscrowd": int(crowd)}
            )
        self.counts += count_objects([boxes], len(self.counts))
