"""Shapes become the pixels and boxes that the labeller saw."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

from paddlemine.common.errors import InputError
from paddlemine.data.findings import Findings
from paddlemine.data.geometry import paint
from paddlemine.data.source import Shape
from tests.data import sets
from tests.data.sets import H, W, labelme_file, put, shape, truths

Y, X = np.mgrid[:H, :W]


@pytest.fixture
def draw(src, load):
    def run(*shapes, task="seg"):
        put(src / "a.jpg", sets.pixels(0))
        put(src / "a.json", labelme_file(list(shapes), "a.jpg"))
        return truths(load(task))["a"]

    return run


def box(label, x1, y1, x2, y2):
    return shape(label, [[x1, y1], [x2, y2]], "rectangle")


@pytest.mark.parametrize(
    "points",
    [[[10, 5], [30, 25]], [[30, 25], [10, 5]], [[10, 25], [30, 5]], [[30, 5], [10, 5], [10, 25], [30, 25]]],
)
def test_a_rectangle_by_any_corners(draw, points):
    assert (draw(shape("a", points, "rectangle")) == ((abs(X - 20) <= 10) & (abs(Y - 15) <= 10))).all()
    assert draw(shape("a", points, "rectangle"), task="det").tolist() == [[0, 10, 5, 30, 25]]


@pytest.mark.parametrize(
    ("kind", "points", "reference"),
    [
        ("polygon", [[-4.5, 9.2], [70, 3], [30.7, 60.1]], lambda pen, xy: pen.polygon(xy, 1, 1)),
        ("rotation", [[30, 8], [50, 20], [40, 36], [20, 24]], lambda pen, xy: pen.polygon(xy, 1, 1)),
        ("circle", [[40, 30], [43, 34]], lambda pen, xy: pen.ellipse([35, 25, 45, 35], 1, 1)),
        ("linestrip", [[12, 12], [30, 35], [60, 20]], lambda pen, xy: pen.line(xy, 1, 10)),
        ("line", [[20, 20], [50, 30]], lambda pen, xy: pen.line(xy, 1, 10)),
    ],
)
def test_shapes_are_drawn_with_pillow_as_labelme_does(draw, kind, points, reference):
    expected = Image.new("L", (W, H))
    reference(ImageDraw.Draw(expected), [tuple(point) for point in points])
    assert (draw(shape("a", points, kind)) == np.asarray(expected)).all()


def test_a_mask_shape(draw):
    bitmap, file = np.tri(8, 12, dtype=np.uint8), io.BytesIO()
    Image.fromarray(bitmap).save(file, "PNG")
    entry = shape("a", [[20, 10], [31, 17]], "mask", mask=base64.b64encode(file.getvalue()).decode())
    assert (draw(entry) == np.pad(bitmap, ((10, H - 18), (20, W - 32)))).all()
    assert draw(entry, task="det").tolist() == [[0, 20, 10, 28, 18]]


def test_shapes_without_area_are_reported(draw, said):
    labels = draw(box("a", 0, 0, 9, 9), shape("dot", [[30, 30]], "point"), shape("stub", [[20, 20], [40, 40]]))
    assert np.count_nonzero(labels) == 100
    assert re.search(r"a.json \(dot\), a.json \(stub\)", said())


@pytest.mark.parametrize(
    "points", [[[1, 2], [3]], "12", [[1, None], [3, 4], [5, 9]], [[0, 0], [1e12, 5], [5, 9]], None]
)
def test_impossible_points_are_a_message(draw, points):
    with pytest.raises(InputError, match=r"a\.json"):
        draw(shape("a", points))


def test_a_later_shape_lies_on_top(draw):
    labels = draw(box("a", 0, 0, 20, 20), box("b", 10, 0, 60, 40))
    assert (labels[5, 5], labels[5, 15], labels[45, 5]) == (1, 2, 0)


@pytest.mark.parametrize("belt", [[(0, 0, 60, 40)], [(0, 0, 25, 47), (26, 0, 63, 47)], [(0, 11, 63, 47)]])
def test_a_miner_stays_visible_under_the_belt_drawn_after_him(draw, said, belt):
    labels = draw(box("miner", 20, 10, 30, 30), box("helmet", 23, 12, 26, 14), *(box("belt", *part) for part in belt))
    assert np.bincount(labels.ravel())[2:].tolist() == [12, 11 * 21 - 12]
    assert re.search(r"Kept visible.*miner", said())


def test_a_belt_covered_by_rocks_does_not_rise_above_them(draw):
    labels = draw(box("belt", 0, 0, 39, 20), *(box("rock", x, 0, x + 9, 19) for x in range(0, 40, 10)))
    assert (labels[:20, :40] == 2).all()


def test_hundreds_of_shapes(draw):
    dots = [box("ab"[n % 2], n % 30 * 2, n // 30 * 2, n % 30 * 2 + 1, n // 30 * 2 + 1) for n in range(300)]
    assert np.bincount(draw(*dots).ravel())[1:].tolist() == [600, 600]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    drawn=st.lists(
        st.tuples(
            st.sampled_from(["polygon", "rectangle", "circle", "line", "region"]),
            st.lists(st.tuples(st.integers(-80, 140), st.integers(-80, 140)), min_size=3, max_size=4),
        ),
        max_size=5,
    ),
    padding=st.sampled_from([0, 260]),
)
def test_a_pixel_has_the_class_of_a_shape_over_it_or_is_background(drawn, padding):
    shapes = [Shape(row, kind, np.array(points, float)) for row, (kind, points) in enumerate(drawn, 1)]
    outside = [Shape(0, "rectangle", np.full((2, 2), -9.0))] * padding

    def painted(shapes):
        return paint(shapes, {row: row for row in range(6)}, (H, W), Path(), Findings(Path()))

    labels, alone = painted(shapes + outside), [painted([one]) for one in shapes]
    assert ((labels > 0) == np.any(alone, 0)).all()
    assert all((alone[row - 1][labels == row] == row).all() for row in range(1, len(shapes) + 1))


def test_labelmes_special_labels(draw):
    labels = draw(box("a", 0, 0, 40, 40), box("__ignore__", 0, 0, 5, 5), box("_background_", 10, 10, 15, 15))
    assert (labels[2, 2], labels[12, 12], labels[30, 30]) == (255, 0, 1)


@pytest.mark.parametrize("coding", ["polygons", "string", "list"])
def test_coco_masks_equal_those_of_pycocotools(src, load, coding):
    outline = (np.random.default_rng(1).random((2, 7, 2)) * [W + 8, H + 8] - 4).reshape(2, -1).tolist()
    runs = coco_mask.merge(coco_mask.frPyObjects(outline, H, W))
    expected = coco_mask.decode(runs)
    changes = np.flatnonzero(np.diff(expected.ravel("F"), prepend=0, append=9))
    counts = {"string": runs["counts"].decode(), "list": np.diff(changes, prepend=0).tolist()}
    entry = {"image_id": 1, "category_id": 1, "segmentation": outline}
    if coding in counts:
        entry["segmentation"] = {"size": [H, W], "counts": counts[coding]}
    content = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": "a"}]}
    put(src / "a.jpg", sets.pixels(0))
    put(src / "coco.json", content | {"annotations": [entry]})
    assert (truths(load("seg"))["a"] == expected).all()
    if coding in counts:
        entry["segmentation"]["counts"] = counts[coding][:-3]
        put(src / "coco.json", content | {"annotations": [entry]})
        with pytest.raises(InputError, match="does not fit"):
            load("seg")


def test_voc_without_a_size_with_decimals_and_past_the_edge(src, load, said):
    put(src / "a.jpg", sets.pixels(0), format="PNG")
    put(src / "a.xml", sets.voc_file([("a", -3, 2.5, 70.25, 30), ("a", 70, 0, 80, 9)], size=(0, 0)))
    assert truths(load("det"))["a"].tolist() == [[0, 0, 2.5, W, 30]]
    assert re.search(r"(?s)clipped.*no area", said())


def test_labels_made_for_another_size_are_refused(src, load):
    put(src / "a.jpg", sets.pixels(0))
    put(src / "a.xml", sets.voc_file([("a", 3, 2, 20, 30)], size=(128, 96)))
    with pytest.raises(InputError, match=r"128×96.*64×48"):
        load("det")


@pytest.mark.parametrize("line", ["0 32 24 10 10", "0 0,5 0,5 0,1 0,1", "0 .5 .5 .1", "-1 .5 .5 .1 .1", "0 nan 0 0 0"])
def test_a_wrong_yolo_line_is_a_message(src, load, line):
    put(sets.yolo(src, sets.frames()) / "labels/f001.txt", line)
    with pytest.raises(InputError, match=r"f001\.txt"):
        load("det")
