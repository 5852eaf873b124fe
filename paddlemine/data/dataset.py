"""An imported dataset: the toolkit's native layout, described by `dataset.yml`."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from paddlemine.common.console import warn
from paddlemine.common.errors import InputError
from paddlemine.common.images import open_image, read_image, read_labels
from paddlemine.common.text import Schema, read_text, read_versioned
from paddlemine.data.names import match_classes, without_background
from paddlemine.runtime.drawing import count_labels
from paddlemine.runtime.spec import TaskName

FORMAT = 1
MARKER = "dataset.yml"
IGNORE = 255
MAX_SPLIT_BYTES = 1 << 30
ORIGINS = "origins.jsonl"
SPLITS = ("train", "val", "test")
ALL = "all"  # as a split's name: every picture
VERIFIED_MASKS = 500
REIMPORT = "Correct the labels in their source folder, not here, and import them again."


def is_imported(folder: Path) -> bool:
    """Whether we wrote this folder: a YOLO set may have a `dataset.yml` too."""
    try:
        with (folder / MARKER).open("rb") as file:
            content = file.read(1 << 20)
    except OSError:
        return False
    return all(re.search(rb"(?m)^\W*" + key, content) for key in (b"task:", b"classes:", b"splits:"))


class DatasetFile(Schema):
    format: int
    task: TaskName
    classes: list[str]
    splits: dict[str, int]


class Boxes(NamedTuple):
    xyxy: np.ndarray  # float32 (N, 4), in the frame's pixels
    class_ids: np.ndarray  # int64 (N,)
    crowd: np.ndarray  # bool (N,): COCO's regions of many objects, neither a hit nor a miss

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Any]]) -> "Boxes":
        """From rows of x1, y1, x2, y2, class id, crowd."""
        table = np.array(rows, np.float32).reshape(-1, 6)
        return cls(table[:, :4], table[:, 4].astype(np.int64), table[:, 5] > 0)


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
        self.notes: list[str] = []  # what its import printed, where that has just happened
        self._warned: set[tuple[str, ...]] = set()

    def split_file(self, split: str) -> Path:
        if not self.splits.get(split):
            raise InputError(self.root, f"it has no `{split}` split.", f"It has: {', '.join(self.splits)}.")
        return self.root / f"{split}.{'json' if self.task == 'det' else 'txt'}"

    def samples(self, split: str) -> list[Sample]:
        if split == ALL and ALL not in self.splits:
            return [sample for name, count in self.splits.items() if count for sample in self.samples(name)]
        path = self.split_file(split)
        text = read_text(path, MAX_SPLIT_BYTES, "utf_8")
        try:
            if self.task == "det":
                return list(self._coco_samples(json.loads(text)))
            rows = (line.split() for line in text.splitlines() if line.strip())
            return [
                Sample(self.root / image, self.root / label if self.task == "seg" else int(label))
                for image, label in rows
            ]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(path, "it is no longer as the import wrote it.", REIMPORT) from None

    def _coco_samples(self, coco: dict[str, Any]) -> Iterator[Sample]:
        """Category ids are the class ids plus one; file names are relative to the root."""
        rows: dict[int, list[list[float]]] = {image["id"]: [] for image in coco["images"]}
        for box in coco["annotations"]:
            x, y, width, height = box["bbox"]
            rows[box["image_id"]].append([x, y, x + width, y + height, box["category_id"] - 1, box["iscrowd"]])
        for image in coco["images"]:
            yield Sample(self.root / image["file_name"], Boxes.from_rows(rows[image["id"]]))

    def original_names(self, samples: Sequence[Sample]) -> list[str]:
        """Each picture's path in the folder that it was imported from, or else its name here."""
        with suppress(OSError, ValueError, KeyError, TypeError), (self.root / ORIGINS).open(encoding="utf-8") as file:
            origins = {row["image"].rpartition("/")[2]: str(row["source"]) for row in map(json.loads, file)}
            return [origins[sample.image.name] for sample in samples]
        return [sample.image.name for sample in samples]

    def verify(self, split: str) -> None:
        """A quick check for files lost or edited since the import. Of a large set, it opens only some of the masks."""
        samples = self.samples(split)
        if not samples:
            raise InputError(self.split_file(split), "it lists no pictures.", REIMPORT)
        imported, stride = (self.root / MARKER).stat().st_mtime, 1 + len(samples) // VERIFIED_MASKS
        for row, sample in enumerate(samples):
            for path in (sample.image, sample.label):
                if isinstance(path, Path) and not path.is_file():
                    raise InputError(path, "it is missing.", REIMPORT)
            if not isinstance(sample.label, Path):
                self._check_truth(sample, sample.label, None)
            elif row % stride == 0 or max(sample.image.stat().st_mtime, sample.label.stat().st_mtime) > imported:
                with open_image(sample.image, sample.image) as header:
                    self._check_truth(sample, read_labels(sample.label), (header.height, header.width))

    def _check_truth(self, sample: Sample, truth: Any, size_hw: tuple[int, ...] | None) -> None:
        if self.task == "seg":
            if truth.shape != size_hw or truth.dtype != np.uint8:
                cause = f"it is {truth.dtype} of shape {truth.shape}, not one 8-bit channel of its picture's {size_hw}."
                raise InputError(sample.label, cause, REIMPORT)
            ids = np.flatnonzero(count_labels(truth)[:IGNORE]).tolist()
        else:
            ids = truth.class_ids.tolist() if self.task == "det" else [truth]
        if beyond := sorted({index for index in ids if not 0 <= index < len(self.classes)}):
            cause = (
                f"it has the class id {', '.join(map(str, beyond[:12]))}, but there are {len(self.classes)} classes."
            )
            raise InputError(sample.label if self.task == "seg" else sample.image, cause, REIMPORT)

    def model_ids(self, classes: Sequence[str]) -> list[int | None]:
        """The id among a model's `classes` for each of ours, matched by name. None where the model lacks it."""
        ids = match_classes(self.classes, classes)
        lacking = [name for name, index in zip(self.classes, ids, strict=True) if index is None]
        if lacking and set(without_background(self.classes)) <= set(lacking):
            cause = f"its classes ({', '.join(self.classes)}) are not the model's ({', '.join(classes)})."
            raise InputError(self.root, cause, "Give them the model's names with `data import --rename OLD=NEW`.")
        if lacking and (key := tuple(classes)) not in self._warned:
            self._warned.add(key)
            warn(f"the model has no class {', '.join(lacking)}. The scores leave out what is labelled so.")
        return ids

    def labelled_frames(self, split: str, classes: Sequence[str]) -> Iterator[tuple[np.ndarray, Any]]:
        """Each frame of a split with its truth in the ids of `classes`, a model's, matched by name."""
        return ((frame, truth) for _, frame, truth in self.labelled_samples(self.samples(split), classes))

    def labelled_samples(
        self, samples: Sequence[Sample], classes: Sequence[str]
    ) -> Iterator[tuple[Sample, np.ndarray, Any]]:
        """As `labelled_frames`, each after its sample. A frame that is all of a class the model lacks is left out."""
        ids = np.array([-1 if index is None else index for index in self.model_ids(classes)], np.int64)
        table = np.full(256, IGNORE, np.uint8)
        if self.task == "seg":
            table[: len(ids)] = np.where(ids < 0, IGNORE, ids)
        for sample in samples:
            frame, truth = sample.read()
            self._check_truth(sample, truth, frame.shape[:2])
            if self.task == "seg":
                yield sample, frame, cv2.LUT(truth, table)
            elif self.task == "det":
                known = ids[truth.class_ids] >= 0
                yield sample, frame, Boxes(truth.xyxy[known], ids[truth.class_ids[known]], truth.crowd[known])
            elif ids[truth] >= 0:
                yield sample, frame, int(ids[truth])
