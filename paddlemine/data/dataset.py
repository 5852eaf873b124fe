"""An imported dataset: the toolkit's native layout, described by `dataset.yml`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image, read_labels
from paddlemine.common.text import Schema, read_text, read_versioned
from paddlemine.runtime.spec import TaskName

FORMAT = 1
MARKER = "dataset.yml"
IGNORE = 255
MAX_SPLIT_BYTES = 1 << 30


class DatasetFile(Schema):
    format: int
    task: TaskName
    classes: list[str]
    splits: dict[str, int]


class Boxes(NamedTuple):
    xyxy: np.ndarray  # float32 (N, 4), in the frame's pixels
    class_ids: np.ndarray  # int64 (N,)
    crowd: np.ndarray  # bool (N,): COCO's regions of many objects, neither a hit nor a miss


@dataclass(frozen=True)
class Sample:
    image: Path
    label: Any  # seg: the mask's path; det: Boxes; cls: the class id

    def read(self) -> tuple[np.ndarray, Any]:
        """The BGR frame and its truth. seg: uint8 ids, `IGNORE` where unlabelled; det: `Boxes`; cls: the id."""
        return read_image(self.image), read_labels(self.label) if isinstance(self.label, Path) else self.label


class Dataset:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        file = read_versioned(root / MARKER, DatasetFile, FORMAT, "Import the dataset again.")
        self.task, self.classes, self.splits = file.task, file.classes, file.splits

    def split_file(self, split: str) -> Path:
        if not self.splits.get(split):
            raise InputError(self.root, f"it has no `{split}` split.", f"It has: {', '.join(self.splits)}.")
        return self.root / f"{split}.{'json' if self.task == 'det' else 'txt'}"

    def samples(self, split: str) -> list[Sample]:
        text = read_text(self.split_file(split), MAX_SPLIT_BYTES, "utf_8")
        if self.task == "det":
            return list(self._coco_samples(json.loads(text)))
        rows = (line.split() for line in text.splitlines() if line.strip())
        return [
            Sample(self.root / image, self.root / label if self.task == "seg" else int(label)) for image, label in rows
        ]

    def _coco_samples(self, coco: dict[str, Any]) -> Iterator[Sample]:
        """Category ids are the class ids plus one; file names are relative to the root."""
        rows: dict[int, list[list[float]]] = {image["id"]: [] for image in coco["images"]}
        for box in coco["annotations"]:
            x, y, width, height = box["bbox"]
            rows[box["image_id"]].append([x, y, x + width, y + height, box["category_id"] - 1, box["iscrowd"]])
        for image in coco["images"]:
            table = np.array(rows[image["id"]], np.float32).reshape(-1, 6)
            yield Sample(
                self.root / image["file_name"], Boxes(table[:, :4], table[:, 4].astype(np.int64), table[:, 5] > 0)
            )

    def labelled_frames(self, split: str, classes: Sequence[str]) -> Iterator[tuple[np.ndarray, Any]]:
        """Each frame of a split with its truth in the ids of `classes`, a model's, matched by name."""
        ids = np.array([list(classes).index(name) for name in self.classes])
        for sample in self.samples(split):
            frame, truth = sample.read()
            if self.task == "seg":
                yield frame, np.append(ids, [IGNORE] * (256 - len(ids))).astype(np.uint8)[truth]
            else:
                yield frame, truth._replace(class_ids=ids[truth.class_ids]) if self.task == "det" else int(ids[truth])
