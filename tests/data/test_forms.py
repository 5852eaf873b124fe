"""Every form gives the same labels, however its files were named and saved."""

import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from paddlemine.common.errors import InputError
from paddlemine.data.importer import import_dataset
from tests.data import sets
from tests.data.sets import FORMS, assert_holds, frames, put, splits_of, truths

every_form = pytest.mark.parametrize(("task", "form"), FORMS, ids=lambda value: getattr(value, "__name__", value))
TEXT = (".json", ".xml", ".txt", ".yaml")


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


@every_form
def test_each_form_gives_the_same_labels_and_is_left_unchanged(src, load, task, form):
    before = contents(form(src, frames(), task=task))
    dataset = load(task)
    assert_holds(dataset, frames())
    assert contents(src) == before
    assert all(re.fullmatch(r"[\w.]+", path.name, re.ASCII) for path in dataset.root.rglob("*"))
    again = import_dataset(dataset.root, src.parent / "again", task)
    assert (again.classes, again.splits) == (dataset.classes, dataset.splits)


def respell(text, suffix):
    if suffix in (".yaml", ".xml"):
        return text.replace("\n", " \n\n")
    return "\n" + "".join(f"{line}\t \n\n" for line in text.splitlines())


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    task_form=st.sampled_from(FORMS),
    names=st.sampled_from([sets.NAMES, ["皮带", "矿工"], ["a belt (1)", "no"], ["2", "10"]]),
    prefix=st.sampled_from(["f", "井下 [1] (", "a.b c"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    habits=st.sets(st.sampled_from(["crlf", "spacing", "upper", "junk", "wrapped", "exif", "png", "negative"])),
)
def test_combinations_of_habits_change_nothing(task_form, names, prefix, encoding, habits):
    (task, form), scene = task_form, frames(4, prefix)
    if "negative" in habits:
        scene[2] = scene[2]._replace(objects=[])
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "源 (1)")
        root = form(source / "export" if "wrapped" in habits else source, scene, names, task)
        for path in [path for path in root.rglob("*") if path.is_file()]:
            if path.suffix in TEXT:
                text = path.read_text(encoding="utf-8")
                text = respell(text, path.suffix) if "spacing" in habits else text
                path.write_bytes((text.replace("\n", "\r\n") if "crlf" in habits else text).encode(encoding))
            elif path.suffix == ".jpg":
                picture, exif = Image.fromarray(np.array(Image.open(path))), Image.Exif()
                if "exif" in habits:
                    picture, exif[0x0112] = picture.transpose(Image.Transpose.ROTATE_90), 6
                picture.save(path, "PNG" if "png" in habits else "JPEG", exif=exif)
            if "upper" in habits:
                path = path.rename(path.with_suffix(path.suffix.upper()))
            if "junk" in habits:
                for name in ("Thumbs.db", ".DS_Store", "desktop.ini", f"._{path.name}", f"__MACOSX/{path.name}"):
                    put(path.parent / name, b"\0\1")
        assert_holds(import_dataset(source, Path(folder, "out"), task), scene, names)


@pytest.mark.parametrize(
    ("images", "masks"),
    [
        ("images/{}", "annotations/{}"),
        ("{}/images", "{}/labels"),
        ("JPEGImages/{}", "SegmentationClass/{}"),
        ("{}_images", "{}_masks"),
        ("mask set/img_dir/{}", "mask set/ann_dir/{}"),
    ],
)
def test_splits_above_or_below_the_folders_are_kept(src, load, images, masks):
    for split, frame in zip(("Training", "validation", "test"), frames(3), strict=True):
        sets.masks(src, [frame], folders=(images.format(split), masks.format(split)))
    dataset = load("seg")
    assert_holds(dataset, frames(3))
    assert splits_of(dataset) == {"f000": "train", "f001": "val", "f002": "test"}


def test_roboflow_masks(src, load):
    for frame in frames():
        put(src / "train" / f"{frame.stem}.jpg", sets.pixels(0))
        put(src / "train" / f"{frame.stem}_mask.png", sets.mask_of(frame))
    put(src / "train/_classes.csv", "Pixel Value, Class\n0, background\n1, belt\n2, miner")
    assert_holds(load("seg"), frames())


def test_voc_image_sets_give_the_splits(src, load):
    sets.voc(src, frames())
    lists = {"trainval": "f000\nf001\nf002", "train": "f001\nf002", "val": "f000", "test": "f003", "belt_val": "f001 1"}
    for name, text in lists.items():
        put(src / f"ImageSets/Main/{name}.txt", text)
    assert splits_of(load("det")) == {"f000": "val", "f001": "train", "f002": "train", "f003": "test"}


def test_data_yaml_of_another_machine_means_the_folders_beside_it(src, load):
    sets.yolo(src / "day", frames(2), None)
    sets.yolo(src / "night", frames(2, start=2), None)
    put(src / "data.yaml", "Train: D:\\sets\\day\\images\nval: /mnt/x/night/images\nnames:\n  1: miner\n  0: belt\n")
    dataset = load("det")
    assert_holds(dataset, frames())
    assert splits_of(dataset) == {"f000": "train", "f001": "train", "f002": "val", "f003": "val"}


def test_coco_splits_whose_pictures_share_names(src, load):
    sets.coco(src, frames(2), file="annotations/instances_train2017.json", folder="train2017")
    sets.coco(src, frames(1), file="annotations/instances_val2017.json", folder="val2017")
    rows = {(Path(row["source"]).parent.name, row["split"]) for row in sets.origins(load("det"))}
    assert rows == {("train2017", "train"), ("val2017", "val")}


@pytest.mark.parametrize("layout", ["{split}/{name}", "{name}/{split}", "zip/{split}/{name}/camera 1"])
def test_class_folders_with_splits_and_a_class_called_train(src, load, layout):
    names = ["miner", "truck" if layout.startswith("{name}") else "train"]
    for frame in frames():
        folder = layout.format(split="valid" if frame.seed < 2 else "train", name=names[frame.seed % 2])
        put(src / folder / f"{frame.stem}.jpg", sets.pixels(0))
    dataset = load("cls")
    assert_holds(dataset, frames(), names)
    assert dataset.splits == {"train": 2, "val": 2}


def test_an_empty_class_folder_is_named(src, load):
    (sets.folders(src, frames()) / "rock").mkdir()
    with pytest.raises(InputError, match=r"rock: this class folder holds no pictures"):
        load("cls")


@pytest.mark.parametrize(("task", "form"), [("cls", sets.yolo), ("seg", sets.voc), ("det", sets.masks)])
def test_data_of_another_task_is_refused(src, load, task, form):
    form(src, frames())
    with pytest.raises(InputError, match=f"--task {task}"):
        load(task)


def test_boxes_do_not_train_a_segmenter(src, load):
    sets.yolo(src, frames())
    with pytest.raises(InputError, match="boxes only"):
        load("seg")


def test_of_two_forms_the_fuller_is_read_and_the_other_named(src, load, said):
    sets.yolo(src, frames())
    put(src / "images/f000.json", sets.labelme_file([sets.shape("x", [[1, 1], [9, 9]], "rectangle")], "f000.jpg"))
    assert_holds(load("det"), frames())
    assert re.search(r"another form.*labelme", said())
    assert load("det", form="labelme").classes[-1] == "x"


@pytest.mark.parametrize("form", [sets.labelme, sets.voc, sets.masks, sets.coco])
def test_a_picture_without_annotation_is_left_out_and_named(src, load, said, form):
    task = "det" if form is sets.voc else "seg"
    picture = next(form(src, frames(), task=task).rglob("*.jpg"))
    shutil.copy(picture, picture.with_name("new.jpg"))
    assert_holds(load(task), frames())
    assert re.search(r"no annotation.*new\.jpg", said())


def test_in_yolo_a_picture_without_label_file_is_a_negative_unless_its_whole_folder_has_none(src, load, said):
    sets.yolo(src, frames())
    put(src / "images/empty.jpg", sets.pixels(0))
    put(src / "test/images/later.jpg", sets.pixels(0))
    found = truths(load("det"))
    assert len(found["empty"]) == 0 and "later" not in found
    assert re.search(r"(?s)empty\.jpg.*later\.jpg", said())


@pytest.mark.parametrize(("form", "file"), [(sets.labelme, "f001.json"), (sets.voc, "Annotations/f001.xml")])
def test_an_empty_label_file_is_a_negative(src, load, form, file):
    put(form(src, frames(), task="det") / file, b"")
    assert len(truths(load("det"))["f001"]) == 0


def test_a_list_line_without_its_label_is_named(src, load):
    sets.paddleclas(src, frames())
    put(src / "train_list.txt", "jpg 1/f001.jpg 1\njpg 1/f002.jpg\n")
    with pytest.raises(InputError, match=r"train_list.txt: line 2"):
        load("cls")


def test_a_val_list_that_repeats_the_train_list_does_not_leak(src, load, said):
    sets.paddleseg(src, frames())
    shutil.copy(src / "train_list.txt", src / "val_list.txt")
    assert load("seg").splits == {"train": 2, "val": 1}
    assert "two splits" in said()
