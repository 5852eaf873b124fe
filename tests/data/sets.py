"""One small labelled set, and a writer of it in each form."""

import json
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask

from paddlemine.data.dataset import ORIGINS

H, W = 48, 64
NAMES = ["belt", "miner"]


class Frame(NamedTuple):
    stem: str
    objects: list  # of (index into the names, x1, y1, x2, y2), the far corner excluded
    seed: int


def frames(count=4, prefix="f", start=0):
    """The miner comes first, so that order of appearance is not sorted order."""
    return [
        Frame(f"{prefix}{n:03}", [(1, 4 + n % 5, 4, 20, 28), (0, 32, 8 + n % 7, 60, 40)], n)
        for n in range(start, start + count)
    ]


def pixels(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(coarse, (W, H), interpolation=cv2.INTER_CUBIC)


def mask_of(frame):
    mask = np.zeros((H, W), np.uint8)
    for index, x1, y1, x2, y2 in frame.objects:
        mask[y1:y2, x1:x2] = index + 1
    return mask


def put(path, content, **options):
    """Write text, bytes, JSON, or a picture (RGB where it has colour)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray | Image.Image):
        (Image.fromarray(content) if isinstance(content, np.ndarray) else content).save(path, **options)
    elif isinstance(content, bytes):
        path.write_bytes(content)
    else:
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1)
        path.write_text(text, encoding="utf-8")
    return path


def shape(label, points, kind="polygon", **more):
    return {"label": label, "points": points, "shape_type": kind, "group_id": None, "flags": {}, **more}


def labelme_file(shapes, image_path, **more):
    return {"shapes": shapes, "imagePath": image_path, "imageData": None, "imageHeight": H, "imageWidth": W, **more}


def _corners(x1, y1, x2, y2):
    return [[x1, y1], [x2, y1], [x2, y2], [x1, y2]]


def labelme(root, frames, names=NAMES, task="seg"):
    for frame in frames:
        put(root / f"{frame.stem}.jpg", pixels(frame.seed))
        shapes = [
            shape(names[i], _corners(x1, y1, x2 - 1, y2 - 1))
            if task == "seg"
            else shape(names[i], [[x2, y1], [x1, y2]], "rectangle")
            for i, x1, y1, x2, y2 in frame.objects
        ]
        put(root / f"{frame.stem}.json", labelme_file(shapes, f"{frame.stem}.jpg"))
    return root


def anylabeling(root, frames, names=NAMES, task="seg"):
    extra, edge = {"score": None, "difficult": False, "attributes": {}, "kie_linking": []}, task == "seg"
    for frame in frames:
        put(root / "images" / f"{frame.stem}.jpg", pixels(frame.seed))
        shapes = [
            shape(names[i], _corners(x1, y1, x2 - edge, y2 - edge), "rectangle", **extra)
            for i, x1, y1, x2, y2 in frame.objects
        ]
        put(root / "labels" / f"{frame.stem}.json", labelme_file(shapes, f"{frame.stem}.jpg", checked=False))
    return root


def masks(root, frames, names=NAMES, task="seg", folders=("images", "masks")):
    for frame in frames:
        put(root / folders[0] / f"{frame.stem}.jpg", pixels(frame.seed))
        put(root / folders[1] / f"{frame.stem}.png", mask_of(frame))
    put(root / "labels.txt", "\n".join(["background", *names]))
    return root


def paddleseg(root, frames, names=NAMES, task="seg"):
    masks(root, frames, names, folders=("a b", "c d"))
    for split, part in (("train", frames[1:]), ("val", frames[:1])):
        put(root / f"{split}_list.txt", "".join(f"a b/{f.stem}.jpg c d/{f.stem}.png\n" for f in part))
    return root


def coco(root, frames, names=NAMES, task="seg", runs=False, file="annotations/all.json", folder="images"):
    images, annotations = [], []
    for number, frame in enumerate(frames):
        put(root / folder / f"{frame.stem}.jpg", pixels(frame.seed))
        images.append({"id": number, "file_name": f"{frame.stem}.jpg", "height": H, "width": W})
        for index, x1, y1, x2, y2 in frame.objects:
            outline = [np.ravel(_corners(x1, y1, x2, y2)).tolist()]
            if runs:
                outline = {"size": [H, W], "counts": coco_mask.frPyObjects(outline, H, W)[0]["counts"].decode()}
            entry = {"id": len(annotations), "image_id": number, "category_id": 7 - 7 * index, "iscrowd": 0}
            annotations.append(entry | {"bbox": [x1, y1, x2 - x1, y2 - y1], "segmentation": outline})
    categories = [{"id": 0, "name": names[1]}, {"id": 3, "name": "roboflow-parent"}, {"id": 7, "name": names[0]}]
    put(root / file, {"images": images, "annotations": annotations, "categories": categories})
    return root


def coco_runs(root, frames, names=NAMES, task="seg"):
    return coco(root, frames, names, runs=True)


def roboflow_coco(root, frames, names=NAMES, task="seg"):
    for split, part in (("train", frames[1:]), ("valid", frames[:1])):
        coco(root, part, names, file=f"{split}/_annotations.coco.json", folder=split)
    return put(root / "README.roboflow.txt", "Exported").parent


def yolo(root, frames, names=NAMES, task="det"):
    for frame in frames:
        put(root / "images" / f"{frame.stem}.jpg", pixels(frame.seed))
        lines = []
        for index, x1, y1, x2, y2 in frame.objects:
            points = _corners(x1, y1, x2, y2) if task == "seg" else [[(x1 + x2) / 2, (y1 + y2) / 2], [x2 - x1, y2 - y1]]
            lines.append(" ".join([str(index), *(f"{v:.6f}" for v in (np.array(points) / [W, H]).ravel())]) + "\n")
        put(root / "labels" / f"{frame.stem}.txt", "".join(lines))
    if names:
        put(root / "data.yaml", f"nc: {len(names)}\nnames: {json.dumps(names, ensure_ascii=False)}\n")
    return root


def voc_file(objects, size=(W, H), filename="stale.jpg"):
    boxes = "".join(
        f"<object>\n<name>{name}</name><bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin><xmax>{x2}</xmax><ymax>{y2}</ymax>"
        "</bndbox></object>\n"
        for name, x1, y1, x2, y2 in objects
    )
    head = f"<filename>{filename}</filename>\n<size><width>{size[0]}</width><height>{size[1]}</height></size>\n"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotation>\n{head}{boxes}</annotation>\n'


def voc(root, frames, names=NAMES, task="det"):
    for frame in frames:
        put(root / "JPEGImages" / f"{frame.stem}.jpg", pixels(frame.seed))
        put(root / "Annotations" / f"{frame.stem}.xml", voc_file([(names[i], *box) for i, *box in frame.objects]))
    return root


def folders(root, frames, names=NAMES, task="cls"):
    for frame in frames:
        put(root / names[frame.seed % 2] / f"{frame.stem}.jpg", pixels(frame.seed))
    return root


def paddleclas(root, frames, names=NAMES, task="cls"):
    for frame in frames:
        put(root / "jpg 1" / f"{frame.stem}.jpg", pixels(frame.seed))
    for split, part in (("train", frames[1:]), ("val", frames[:1])):
        put(root / f"{split}_list.txt", "".join(f"jpg 1/{f.stem}.jpg {f.seed % 2}\n" for f in part))
    return put(root / "label_list.txt", "".join(f"{index} {name}\n" for index, name in enumerate(names))).parent


FORMS = [
    *(("seg", form) for form in (labelme, anylabeling, masks, paddleseg, coco, coco_runs, roboflow_coco, yolo)),
    *(("det", form) for form in (labelme, anylabeling, voc, coco, roboflow_coco, yolo)),
    *(("cls", form) for form in (folders, paddleclas)),
]


def origins(dataset):
    return [json.loads(line) for line in (dataset.root / ORIGINS).read_text(encoding="utf-8").splitlines()]


def splits_of(dataset):
    return {Path(row["source"]).stem: row["split"] for row in origins(dataset)}


def samples_of(dataset):
    stems = {dataset.root / row["image"]: Path(row["source"]).stem for row in origins(dataset)}
    return {stems[sample.image]: sample for sample in dataset.samples("all")}


def truths(dataset):
    """By the source's stem: the mask, the rows of class id and corners, or the class id."""
    found = {stem: sample.read()[1] for stem, sample in samples_of(dataset).items()}
    if dataset.task == "det":
        return {stem: np.column_stack([boxes.class_ids, boxes.xyxy]) for stem, boxes in found.items()}
    return found


def assert_holds(dataset, frames, names=NAMES):
    assert dataset.classes == (["background", *names] if dataset.task == "seg" else names)
    found = truths(dataset)
    assert sorted(found) == sorted(frame.stem for frame in frames)
    for frame in frames:
        expected = {"seg": mask_of(frame), "det": np.reshape(frame.objects, (-1, 5)), "cls": frame.seed % 2}
        np.testing.assert_allclose(found[frame.stem], expected[dataset.task], atol=0.011, strict=False)
