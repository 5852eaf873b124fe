"""A model's result survives the way through a Labelme file."""

import json

import cv2
import numpy as np
import pytest

import paddlemine
from paddlemine.data.dataset import Boxes, Dataset
from paddlemine.data.labelme_writer import write_labelme
from tests.data.sets import put, truths

CLASSES = ["background", "皮带", "矿工"]
SIZE = 240, 320


def blobs(seed, grain):
    noise = np.random.default_rng(seed).random((*SIZE, 3), np.float32)
    return (cv2.GaussianBlur(noise, (0, 0), grain) if grain else noise).argmax(2).astype(np.uint8)


def rings_and_wires():
    labels = np.zeros(SIZE, np.uint8)
    for radius, class_id in ((100, 1), (80, 0), (50, 1), (20, 2), (8, 0)):
        cv2.circle(labels, (120, 120), radius, class_id, -1)
    cv2.polylines(labels, [np.int32([[230, 0], [319, 60], [240, 130], [240, 239]])], False, 2)
    labels[5, 5] = labels[9, 5:7] = 2
    return labels


def assert_same(labels, back):
    for index in np.union1d(labels, back):
        assert ((back == index) & (labels == index)).sum() >= 0.97 * ((back == index) | (labels == index)).sum()


def write(src, name, truth):
    image = put(src / f"{name}.jpg", np.zeros((*SIZE, 3), np.uint8))
    assert write_labelme(image, SIZE, CLASSES, truth, image.with_suffix(".json"))
    return json.loads(image.with_suffix(".json").read_bytes())


@pytest.mark.parametrize(
    ("labels", "kind"),
    [(rings_and_wires(), "polygon"), (blobs(0, 20), "polygon"), (blobs(1, 5), "polygon"), (blobs(2, 0), "mask")],
)
def test_masks_come_back_with_their_holes_and_thin_parts(src, load, said, labels, kind):
    content = write(src, "a", labels)
    assert_same(labels, truths(load("seg"))["a"])
    assert {shape["shape_type"] for shape in content["shapes"]} == {kind}
    assert "model-labelled" in said()


def test_a_large_smooth_shape_has_few_points_to_drag(src):
    labels = cv2.circle(np.zeros(SIZE, np.uint8), (160, 120), 110, 1, -1)
    assert len(write(src, "a", labels)["shapes"][0]["points"]) < 80


def test_boxes_and_classes_come_back(src, load):
    write(src, "a", Boxes.from_rows([[1.5, 2, 30, 40.25, 2, 0]]))
    write(src, "b", Boxes.from_rows([]))
    found = truths(load("det", classes=CLASSES))
    assert (found["a"].tolist(), found["b"].tolist()) == ([[2, 1.5, 2, 30, 40.25]], [])
    write(src, "c", 2)
    write(src, "d", np.int64(1))
    assert truths(load("cls", classes=CLASSES)) == {"c": 2, "d": 1}


def test_an_annotation_is_never_overwritten(src):
    path = put(src / "a.json", "corrected")
    assert not write_labelme(src / "a.jpg", SIZE, CLASSES, 1, path)
    assert path.read_bytes() == b"corrected"


def test_predict_then_import_gives_back_the_predicted_masks(belt_bundle, scenes, command, tmp_path):
    pictures = next(scenes("belt").rglob("val/**/*.jpg")).parent
    assert command("predict", belt_bundle, pictures, "--out", tmp_path / "out", "--labelme").status == 0
    assert command("data", "import", tmp_path / "out/labelme", "--task", "seg", "--out", tmp_path / "data").status == 0
    dataset, model = Dataset(tmp_path / "data"), paddlemine.load(belt_bundle)
    pairs = [(model(frame).labels, truth) for frame, truth in dataset.labelled_frames("all", model.classes)]
    assert len(pairs) == 6
    for predicted, back in pairs:
        assert_same(predicted, back)
