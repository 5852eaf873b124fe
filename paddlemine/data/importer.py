"""From a user's labelled folder to a dataset."""

import json
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from paddlemine.common.atomic import staged_folder
from paddlemine.common.images import list_images, read_image, read_labels, write_labels
from paddlemine.common.text import read_text, read_yaml, write_yaml
from paddlemine.data.dataset import FORMAT, MARKER, Dataset
from paddlemine.runtime.spec import TaskName

SPLITS = {"train": "train", "val": "val", "valid": "val", "test": "test"}


def _split(path: Path, source: Path, row: int) -> str:
    named = [SPLITS[part] for part in path.relative_to(source).with_suffix("").parts if part in SPLITS]
    return named[0] if named else "val" if row % 8 == 1 else "train"


def _lines(path: Path) -> list[str]:
    return [line for line in read_text(path, 1 << 28).splitlines() if line.strip()]


def _read(source: Path, task: TaskName) -> tuple[list[str], list[tuple]]:
    images = list_images(source)
    names = next((_lines(p) for p in (source / "classes.txt", source / "labels.txt") if p.exists()), [])
    rows: list[tuple] = []
    if task == "cls":
        names = sorted({path.parent.name for path in images})
        return names, [(p, _split(p, source, i), names.index(p.parent.name)) for i, p in enumerate(images)]
    if task == "det":
        for row, path in enumerate(images):
            text = Path(str(path).replace("/images/", "/labels/")).with_suffix(".txt")
            boxes = [[float(cell) for cell in line.split()] for line in _lines(text)] if text.exists() else []
            rows.append((path, _split(path, source, row), boxes))
        return names or list(read_yaml(source / "data.yaml")["names"]), rows
    for file in source.rglob("*.json"):
        coco = json.loads(read_text(file, 1 << 28))
        names = ["background", *(category["name"] for category in coco["categories"])]
        for row, image in enumerate(coco["images"]):
            mask = np.zeros((image["height"], image["width"]), np.uint8)
            for shape in sorted(
                (a for a in coco["annotations"] if a["image_id"] == image["id"]), key=lambda a: -a["area"]
            ):
                cv2.fillPoly(mask, [np.int32(p).reshape(-1, 2) for p in shape["segmentation"]], shape["category_id"])
            rows.append((file.parent / image["file_name"], _split(file, source, row), mask))
    for file in (source / f"{split}.txt" for split in SPLITS):
        for image, mask in (line.split() for line in (_lines(file) if file.exists() else [])):
            rows.append((source / image, SPLITS[file.stem], read_labels(source / mask)))
    for row, path in enumerate([] if rows else [p for p in images if "images" in p.relative_to(source).parts]):
        mask = read_labels(Path(str(path).replace("/images/", "/masks/")).with_suffix(".png"))
        rows.append((path, _split(path, source, row), mask))
    return names or [str(i) for i in range(max(int(m[m < 255].max()) for _, _, m in rows) + 1)], rows


def import_dataset(
    source: Path,
    out: Path,
    task: TaskName,
    *,
    classes: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    encoding: str | None = None,
    force: bool = False,
) -> Dataset:
    names, rows = _read(source, task)
    names = list(classes or names)
    if task == "seg" and rename:
        renamed = [rename.get(name, name) for name in names]
        names = list(dict.fromkeys(renamed))
        table = np.array([names.index(name) for name in renamed] + [255] * (256 - len(renamed)), np.uint8)
        rows = [(path, split, table[mask]) for path, split, mask in rows]
    lines: dict[str, list] = defaultdict(list)
    shapes: dict[str, list] = defaultdict(list)
    with staged_folder(out, MARKER, force, [source]) as folder:
        (folder / "images").mkdir()
        for row, (path, split, label) in enumerate(rows, 1):
            name = f"images/{row:06}{path.suffix}"
            shutil.copyfile(path, folder / name)
            if task == "seg":
                (folder / "masks").mkdir(exist_ok=True)
                write_labels(folder / f"masks/{row:06}.png", label)
                label = f"masks/{row:06}.png"
            if task != "det":
                lines[split].append(f"{name} {label}\n")
                continue
            height, width = read_image(path).shape[:2]
            lines[split].append({"id": row, "file_name": name, "height": height, "width": width})
            for index, x, y, w, h in label:
                box = [(x - w / 2) * width, (y - h / 2) * height, w * width, h * height]
                shape = {"image_id": row, "category_id": int(index) + 1, "bbox": box, "area": box[2] * box[3]}
                shapes[split].append({"id": len(shapes[split]) + 1, "iscrowd": 0, **shape})
        categories = [{"id": index, "name": name} for index, name in enumerate(names, 1)]
        for split, content in lines.items():
            coco = {"images": content, "annotations": shapes[split], "categories": categories}
            text = json.dumps(coco) if task == "det" else "".join(content)
            (folder / f"{split}.{'json' if task == 'det' else 'txt'}").write_text(text, encoding="ascii")
        splits = {split: len(content) for split, content in lines.items()}
        write_yaml(folder / MARKER, {"format": FORMAT, "task": task, "classes": names, "splits": splits})
    return Dataset(out)


def open_dataset(
    source: Path, task: TaskName, scratch: Path, *, split: str | None = None, model_classes: Sequence[str] | None = None
) -> Dataset:
    return Dataset(source) if (source / MARKER).is_file() else import_dataset(source, scratch, task)
