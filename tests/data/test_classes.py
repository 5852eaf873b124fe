"""Class ids, and how they meet a model's."""

import numpy as np
import pytest

from paddlemine.common.errors import InputError
from paddlemine.data.importer import open_dataset
from paddlemine.data.names import match_classes
from tests.data import sets
from tests.data.sets import assert_holds, frames, mask_of, put, truths

SWAPPED = [frame._replace(objects=[(1 - i, *box) for i, *box in frame.objects]) for frame in frames()]


@pytest.mark.parametrize(("task", "form"), [row for row in sets.FORMS if row[0] != "cls"])
def test_classes_option_sets_the_order_by_name(src, load, task, form):
    form(src, frames(), task=task)
    order = ["miner", "belt"]
    assert_holds(load(task, classes=["background", *order] if task == "seg" else order), SWAPPED, order)


@pytest.mark.parametrize("task", ["seg", "det"])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("labels.txt", "__ignore__\n_background_\nminer\nbelt\n"),
        ("classes.txt", "miner\n\nbelt"),
        ("data.yaml", "names: [miner, belt]"),
    ],
)
def test_the_sets_own_list_sets_the_order(src, load, task, file, text):
    put(sets.labelme(src, frames(), task=task) / file, text)
    assert_holds(load(task), SWAPPED, ["miner", "belt"])


@pytest.mark.parametrize("task", ["seg", "det"])
def test_yolo_ids_without_names(src, load, task):
    sets.yolo(src, frames(), None, task)
    assert_holds(load(task), frames(), ["0", "1"])
    assert_holds(load(task, classes=["z", "y"]), frames(), ["z", "y"])


def test_spellings_of_one_name_are_one_class(src, load, said):
    for frame, name in zip(frames(), ["Person", "person", "person ", "ＰＥＲＳＯＮ"], strict=True):
        sets.labelme(src, [frame], ["belt", name])
    assert_holds(load("seg"), frames(), ["belt", "person"])
    assert "`Person` as `person`" in said()


def test_rename_merges_and_ignores(src, load):
    sets.masks(src, frames())
    merged = load("seg", rename={"belt": "background"})
    assert merged.classes == ["background", "miner"]
    assert (truths(merged)["f000"] == (mask_of(frames()[0]) == 2)).all()
    ignored = load("seg", rename={"belt": "__ignore__"})
    assert (truths(ignored)["f000"] == np.uint8([0, 255, 1])[mask_of(frames()[0])]).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"classes": ["belt"]}, "`miner` is not in --classes"),
        ({"rename": {"minor": "x"}}, "no class is called `minor`"),
    ],
)
def test_a_slip_in_the_options_drops_nothing(src, load, options, words):
    sets.voc(src, frames())
    with pytest.raises(InputError, match=words):
        load("det", **options)


def test_class_lists_that_disagree_are_refused(src, load):
    for split, text in (("train", "belt\nminer"), ("val", "miner\nbelt")):
        put(sets.yolo(src / split, frames(2), None) / "labels/classes.txt", text)
    with pytest.raises(InputError, match="numbers the classes otherwise"):
        load("det")


def test_gbk_that_is_also_utf_8(src, load, said):
    put(sets.yolo(src, frames(), None) / "classes.txt", "煤\nrock".encode("gbk"))
    load("det")
    assert "--encoding gbk [1]: ú (煤)" in said()
    assert load("det", encoding="gbk").classes == ["煤", "rock"]


def test_one_gbk_name_read_two_ways_is_refused(src, load):
    sets.voc(src, frames(2), ["煤", "矿工"])
    sets.voc(src, frames(1), ["煤", "煤"])
    for path in src.rglob("*.xml"):
        path.write_bytes(path.read_text(encoding="utf-8").encode("gbk"))
    with pytest.raises(InputError, match="--encoding gbk"):
        load("det")


@pytest.mark.parametrize(("task", "form"), [("seg", sets.labelme), ("det", sets.voc), ("cls", sets.folders)])
def test_truth_takes_the_models_ids_by_name(src, load, said, task, form):
    form(src, frames(), task=task)
    dataset = load(task)

    def ids(*model):
        found = [truth for _, truth in dataset.labelled_frames("all", model)]
        return {int(n) for truth in found for n in np.ravel(truth.class_ids if task == "det" else truth)}

    rest = {0} if task == "seg" else set()
    assert ids("background", "x", "Miner", "y", "belt") == {2, 4} | rest
    assert ids("background", "x", "miner") == {2} | rest | ({255} if task == "seg" else set())
    assert "the model has no class belt" in said()
    with pytest.raises(InputError, match="not the model's"):
        ids("background", "rock")


def test_nameless_mask_ids_take_the_models_names(src, load, tmp_path):
    (sets.masks(src, frames(), folders=("val/images", "val/masks")) / "labels.txt").unlink()
    model = ["sky", "road", "car", "tree"]
    raw = open_dataset(src, "seg", tmp_path / "scratch", split="val", model_classes=model)
    assert raw.classes == model
    for dataset in (raw, load("seg")):
        assert (next(dataset.labelled_frames("val", model))[1] == mask_of(frames()[0])).all()


@pytest.mark.parametrize(
    ("classes", "model", "ids"),
    [
        (["background", "0", "1"], ["background", "belt", "miner"], [0, 1, 2]),
        (["0", "2"], ["0", "1", "2"], [0, 2]),
        (["background", "1"], ["0", "1"], [0, 1]),
        (["0", "1"], ["background", "1"], [0, 1]),
        (["背景", "Miner"], ["background", "belt", "miner"], [0, 2]),
    ],
)
def test_matching_where_names_are_missing_or_spelt_otherwise(classes, model, ids):
    assert match_classes(classes, model) == ids
