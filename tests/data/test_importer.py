"""Limits, files that are only data, and imports that are whole or absent."""

import io
import json
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from paddlemine.common.errors import InputError
from paddlemine.data import tree, writer
from paddlemine.data.importer import import_dataset, open_dataset
from paddlemine.data.readers.files import MAX_ANNOTATION_BYTES, MAX_NESTING, MAX_PLAIN_BYTES, MAX_SET_BYTES
from paddlemine.data.source import MAX_POINTS, MAX_SHAPES
from tests.data import sets
from tests.data.sets import frames, labelme_file, put, shape


def huge_png():
    file = io.BytesIO()
    Image.new("L", (1, 1)).save(file, "PNG")
    header = b"IHDR" + struct.pack(">II", 10_000, 9_000) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


def drawn(shapes):
    return json.dumps(labelme_file(shapes, "f001.jpg"))


DEEP = MAX_NESTING + 1
PAST_LIMITS = {
    "picture": ("seg", sets.labelme, "f001.jpg", huge_png, "pixels"),
    "mask": ("seg", sets.masks, "masks/f001.png", huge_png, "pixels"),
    "points": ("seg", sets.labelme, "f001.json", lambda: drawn([shape("a", [[1, 2]] * (MAX_POINTS + 1))]), "points"),
    "file points": ("seg", sets.labelme, "f001.json", lambda: '{"shapes": [' + "[1, 2]," * 2_000_000, "points"),
    "voc shapes": (
        "det",
        sets.voc,
        "Annotations/f001.xml",
        lambda: sets.voc_file([("a", 1, 1, 2, 2)] * 30_000),
        "shapes",
    ),
    "yolo points": ("seg", sets.yolo, "labels/f001.txt", lambda: "0" + " .1 .2" * 2 * MAX_POINTS, "points"),
    "shapes": ("det", sets.yolo, "labels/f001.txt", lambda: "0 .5 .5 .1 .1\n" * (MAX_SHAPES + 1), "shapes"),
    "json depth": ("seg", sets.labelme, "f001.json", lambda: "[" * DEEP + "]" * DEEP, "nested"),
    "xml depth": ("det", sets.voc, "Annotations/f001.xml", lambda: "<a>" * DEEP + "</a>" * DEEP, "nested"),
    "yaml depth": ("det", sets.yolo, "data.yaml", lambda: "names: " + "[" * 100_000, "nested"),
    "json size": ("seg", sets.labelme, "f001.json", lambda: MAX_ANNOTATION_BYTES, "larger than"),
    "xml size": ("det", sets.voc, "Annotations/f001.xml", lambda: MAX_PLAIN_BYTES, "larger than"),
    "coco size": ("det", sets.coco, "annotations/all.json", lambda: MAX_SET_BYTES, "larger than"),
}


def write_past_limit(root, name):
    task, form, file, make, _ = PAST_LIMITS[name]
    path, content = form(root, frames(), task=task) / file, make()
    os.truncate(path, content + 1) if isinstance(content, int) else put(path, content)
    return task


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused(src, load, name):
    with pytest.raises(InputError, match=f"{PAST_LIMITS[name][2].split('/')[-1]}: .*{PAST_LIMITS[name][4]}"):
        load(write_past_limit(src, name))


def test_a_folder_of_too_many_files_is_refused(src, load, monkeypatch):
    monkeypatch.setattr(tree, "MAX_FILES", 5)
    sets.labelme(src, frames())
    with pytest.raises(InputError, match="more than 5 files"):
        load("seg")


def test_brackets_in_names_are_not_nesting(src, load):
    sets.labelme(src, frames(), ["[" * 99 + '\\"[', "x\\"])
    assert len(load("seg").classes) == 3


def test_an_xml_entity_is_not_expanded(src, load):
    text = '<!DOCTYPE a [<!ENTITY e "belt">]>' + sets.voc_file([("&e;", 1, 1, 9, 9)]).split("?>")[1]
    put(sets.voc(src, frames()) / "Annotations/f001.xml", text)
    with pytest.raises(InputError, match="entity"):
        load("det")


def test_a_yaml_tag_runs_nothing(src, load, tmp_path):
    put(sets.yolo(src, frames()) / "data.yaml", f"names: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']")
    with pytest.raises(InputError, match=r"data\.yaml"):
        load("det")
    assert not (tmp_path / "made").exists()


def test_no_name_in_an_annotation_decides_where_we_write(src, load, tmp_path):
    sets.labelme(src, frames(), ["../../up", str(tmp_path / "absolute")])
    dataset = load("seg")
    assert sorted(tmp_path.iterdir()) == sorted([src, dataset.root])


def test_an_interrupted_import_keeps_the_old_dataset_and_leaves_no_other(src, tmp_path, monkeypatch):
    old = import_dataset(sets.labelme(src, frames()), tmp_path / "out", "seg")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(writer.DatasetWriter, "finish", interrupt)
    with pytest.raises(KeyboardInterrupt):
        import_dataset(sets.labelme(src, frames(6)), old.root, "seg", force=True)
    sets.assert_holds(old, frames())
    assert sorted(tmp_path.iterdir()) == sorted([src, old.root])


def test_only_our_own_dataset_is_replaced_and_only_by_force(src, load, tmp_path):
    sets.labelme(src, frames())
    theirs = put(tmp_path / "theirs/dataset.yml", "names: [a]").parent
    for out, force in ((load("seg").root, False), (theirs, True), (src / "out", True), (src, True)):
        with pytest.raises(InputError):
            import_dataset(src, out, "seg", force=force)


def test_a_yolo_set_with_a_dataset_yml_is_raw(src, tmp_path):
    (sets.yolo(src, frames()) / "data.yaml").rename(src / "dataset.yml")
    sets.assert_holds(open_dataset(src, "det", tmp_path / "scratch"), frames())


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda sample: sample.image.unlink(), "missing"),
        (lambda sample: put(sample.label, np.zeros((9, 9), np.uint8)), r"shape \(9, 9\)"),
        (lambda sample: put(sample.label, np.full((sets.H, sets.W), 7, np.uint8)), "class id 7"),
        (lambda sample: put(sample.image.parents[1] / "train.txt", "a b c"), "no longer"),
    ],
)
def test_an_edited_dataset_is_refused(src, load, tmp_path, edit, words):
    sets.labelme(src, frames())
    dataset = load("seg")
    assert open_dataset(dataset.root, "seg", tmp_path / "scratch").root == dataset.root
    with pytest.raises(InputError, match="imported for seg"):
        open_dataset(dataset.root, "det", tmp_path / "scratch")
    edit(dataset.samples("train")[1])
    with pytest.raises(InputError, match=words):
        open_dataset(dataset.root, "seg", tmp_path / "scratch")
