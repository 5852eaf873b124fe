"""Writes a dataset in its toolkit's native layout, with ASCII names."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

import cv2
import numpy as np

from paddlemine.common.images import encode_image
from paddlemine.common.text import write_yaml
from paddlemine.data.dataset import ALL, FORMAT, MARKER, ORIGINS, SPLITS, Boxes
from paddlemine.data.pictures import Picture
from paddlemine.runtime.spec import Size, TaskName

# Rows of one value need no filter: this is a quarter faster than the default, and smaller.
MASK_PNG = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]


class Stored(NamedTuple):
    image: str
    size_hw: Size
    label: Any  # seg: the mask's name; det: Boxes; cls: the class id


class DatasetWriter(ExitStack):
    """`store` may run on any thread. `add` lists what it stored, in order."""

    def __init__(self, folder: Path, task: TaskName, classes: Sequence[str]) -> None:
        super().__init__()
        self._folder, self._task, self._classes = folder, task, list(classes)
        self._counts: Counter[str] = Counter()
        self._files: dict[str, IO[str]] = {}
        self._images: dict[str, list[str]] = {}
        self._boxes: Counter[str] = Counter()
        for name in ("images", "masks") if task == "seg" else ("images",):
            (folder / name).mkdir()

    def store(self, number: int, stem: str, picture: Picture, truth: Any) -> Stored:
        name = "_".join([f"{number:06}", *re.findall(r"[A-Za-z0-9]+", stem)])[:48]
        image = f"images/{name}{picture.suffix}"
        (self._folder / image).write_bytes(picture.content)
        if isinstance(truth, np.ndarray):
            (self._folder / f"masks/{name}.png").write_bytes(encode_image(".png", truth, *MASK_PNG))
            truth = f"masks/{name}.png"
        return Stored(image, picture.size_hw, truth)

    def _file(self, name: str) -> IO[str]:
        if name not in self._files:
            # A file name that is not valid Unicode becomes a JSON escape.
            file = (self._folder / name).open("w", encoding="utf-8", errors="backslashreplace", newline="\n")
            self._files[name] = self.enter_context(file)
        return self._files[name]

    def add(self, split: str, stored: Stored, origin: str) -> None:
        self._counts[split] += 1
        line = json.dumps({"image": stored.image, "split": split, "source": origin}, ensure_ascii=False)
        self._file(ORIGINS).write(line + "\n")
        if isinstance(stored.label, Boxes):
            self._add_coco(split, stored)
        else:
            self._file(f"{split}.txt").write(f"{stored.image} {stored.label}\n")

    def _add_coco(self, split: str, stored: Stored) -> None:
        file, image_id = self._file(f"{split}.json"), self._counts[split]
        if image_id == 1:
            file.write('{"annotations": [')
        image = {"id": image_id, "file_name": stored.image, "height": stored.size_hw[0], "width": stored.size_hw[1]}
        self._images.setdefault(split, []).append(json.dumps(image))
        for (x1, y1, x2, y2), class_id, crowd in zip(*(column.tolist() for column in stored.label), strict=True):
            self._boxes[split] += 1
            box = [round(value, 2) for value in (x1, y1, x2 - x1, y2 - y1)]
            entry = {"id": self._boxes[split], "image_id": image_id, "category_id": class_id + 1, "bbox": box}
            entry |= {"area": round(box[2] * box[3], 4), "iscrowd": int(crowd)}
            file.write((",\n" if self._boxes[split] > 1 else "\n") + json.dumps(entry))

    def finish(self) -> None:
        categories = json.dumps([{"id": number, "name": name} for number, name in enumerate(self._classes, 1)])
        for split, images in self._images.items():
            rows = ",\n".join(images)
            self._file(f"{split}.json").write(
                f'],\n"images": [\n{rows}],\n"info": {{}}, "categories": {categories}}}\n'
            )
        self.close()
        splits = {name: self._counts[name] for name in sorted(self._counts, key=(*SPLITS, ALL).index)}
        content = {"format": FORMAT, "task": self._task, "classes": self._classes, "splits": splits}
        write_yaml(self._folder / MARKER, content)
