"""The right picture is found, whole and upright."""

import base64
import json
import re

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image
from paddlemine.data.importer import import_dataset
from tests.data import sets
from tests.data.sets import H, W, frames, labelme_file, put, samples_of, shape

SHAPES = [shape("a", [[8, 8], [23, 15]], "rectangle")]


def shows(sample, seed):
    return np.abs(sample.read()[0][..., ::-1].astype(int) - sets.pixels(seed)).mean() < 12


@pytest.mark.parametrize(
    "written", ["..\\pics\\Real.jpg", "../pics/Real.jpg", "D:\\old\\Real.jpg", "../PICS/real.JPG", "Real.png"]
)
def test_an_image_path_as_tools_write_it(src, load, written):
    put(src / "pics/Real.jpg", sets.pixels(1))
    put(src / "pics/other.jpg", sets.pixels(2))
    put(src / "jsons/a.json", labelme_file(SHAPES, written))
    assert shows(samples_of(load("seg"))["Real"], 1)


def test_pictures_outside_the_given_folder(src, tmp_path):
    put(src / "pics/a.jpg", sets.pixels(1))
    put(src / "jsons/a.json", labelme_file(SHAPES, "..\\pics\\a.jpg"))
    assert shows(samples_of(import_dataset(src / "jsons", tmp_path / "out", "seg"))["a"], 1)


def test_image_data_alone_outranks_a_stale_name(src, load):
    embedded = base64.b64encode(put(src / "1.jpg", sets.pixels(1)).read_bytes()).decode()
    put(src / "1.jpg", sets.pixels(2))
    put(src / "a.json", labelme_file(SHAPES, "1.jpg", imageData=embedded))
    assert shows(samples_of(load("seg"))["a"], 1)


def test_a_copied_annotation_labels_the_picture_of_its_own_name(src, load):
    for seed in (1, 2):
        put(src / f"{seed}.jpg", sets.pixels(seed))
        put(src / f"{seed}.json", labelme_file(SHAPES, "1.jpg"))
    assert shows(samples_of(load("seg"))["2"], 2)


@pytest.mark.parametrize(("task", "form"), [("seg", sets.labelme), ("det", sets.voc), ("seg", sets.masks)])
def test_a_missing_picture_is_not_replaced_by_its_namesake_from_another_camera(src, load, said, task, form):
    form(src / "cam1", frames(3), task=task)
    form(src / "cam2", frames(3), task=task)
    next((src / "cam1").rglob("f001.jpg")).unlink()
    next(path for path in (src / "cam2").rglob("f001.*") if path.suffix != ".jpg").unlink()
    assert "f001" not in samples_of(load(task))
    assert re.search(r"picture is missing.*cam1.*f001", said())


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("jpg", lambda data: data[: -len(data) // 4]),
        ("jpg", lambda data: data[: -len(data) // 4] + data[-2:]),
        ("jpg", lambda data: data[:-500] + data[-200:]),
        ("png", lambda data: data[: len(data) // 2]),
        ("bmp", lambda data: data[:-100]),
        ("jpg", lambda data: b""),
        ("jpg", lambda data: b"<html>"),
    ],
)
def test_a_damaged_picture_is_named_and_nothing_is_left_behind(src, load, suffix, damage):
    path = put(sets.folders(src, frames()) / f"belt/bad.{suffix}", sets.pixels(0))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"bad.{suffix}: it is truncated"):
        load("cls")
    assert list(src.parent.iterdir()) == [src]


@pytest.mark.parametrize("name", ["L.png", "RGBA.png", "P.png", "I;16.png", "RGB.tif", "RGB.bmp", "CMYK.jpg", "48.png"])
def test_any_picture_becomes_8_bit_colour_for_every_reader(src, load, name):
    grey, mode = sets.pixels(0)[..., 0], name.split(".")[0]
    if mode in ("I;16", "48"):
        wide = grey.astype(np.uint16) * 257
        picture = cv2.imencode(".png", np.dstack([wide] * 3) if mode == "48" else wide)[1].tobytes()
    else:
        picture = Image.fromarray(grey).convert(mode)
    put(sets.folders(src, frames()) / f"belt/x.{name.split('.')[1]}", picture)
    path = samples_of(load("cls"))["x"].image
    raw = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    assert raw.dtype == np.uint8 and np.abs(raw.astype(int) - grey[..., None]).mean() < 3
    assert np.abs(np.asarray(Image.open(path))[..., ::-1].astype(int) - raw).max() <= 2


def tagged(src, tag):
    """A dark photograph with a bright patch where `SHAPES` lies on its stored pixels. Returns it upright."""
    stored, exif = np.zeros((H, W, 3), np.uint8), Image.Exif()
    stored[8:16, 8:24], exif[0x0112] = 255, tag
    return np.asarray(ImageOps.exif_transpose(Image.open(put(src / "a.jpg", stored, exif=exif))))[..., 0] > 128


@pytest.mark.parametrize(
    ("tag", "tool_turns"), [*((tag, True) for tag in range(1, 9)), *((t, False) for t in (5, 6, 7, 8))]
)
def test_labels_match_a_rotated_photograph(src, load, tag, tool_turns):
    patch = tagged(src, tag)
    x, y, width, height = cv2.boundingRect(patch.view(np.uint8))
    content = labelme_file(SHAPES, "a.jpg")
    if tool_turns:
        shapes = [shape("a", [[x, y], [x + width - 1, y + height - 1]], "rectangle")]
        content = labelme_file(shapes, "a.jpg", imageHeight=patch.shape[0], imageWidth=patch.shape[1])
    put(src / "a.json", json.dumps(content))
    sample = samples_of(load("seg"))["a"]
    assert (sample.read()[1] == patch).all()
    assert ((np.asarray(Image.open(sample.image))[..., 0] > 128) == patch).all()
    assert ((read_image(src / "a.jpg")[..., 0] > 128) == patch).all()  # as prediction sees it
    np.testing.assert_allclose(samples_of(load("det"))["a"].label.xyxy, [[x, y, x + width, y + height]], atol=1)


def test_a_tool_that_shows_a_photograph_upright_but_records_its_stored_size(src, load):
    tagged(src, 6)
    put(src / "a.xml", sets.voc_file([("a", 4, 40, 20, 62)]))
    assert samples_of(load("det"))["a"].label.xyxy.tolist() == [[4, 40, 20, 62]]
