"""Splits of 8:1:1 that keep neighbours together and never reshuffle."""

import hashlib
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paddlemine.common.errors import InputError
from paddlemine.data.findings import Findings
from paddlemine.data.importer import import_dataset, open_dataset
from paddlemine.data.source import Item
from paddlemine.data.splits import assign_splits
from tests.data import sets
from tests.data.sets import frames, splits_of

NAMINGS = {
    "every frame": lambda n: f"cam1_{n:04}",
    "no padding": lambda n: f"{n}",
    "a photo counter": lambda n: f"IMG_{4501 + n}",
    "every 25th": lambda n: f"belt_{n * 25:06}",
    "camera last": lambda n: f"{n * 300}_cam2",
    "a clock": lambda n: f"ch01_{datetime(2025, 3, 1, 8) + timedelta(seconds=20 * n):%Y%m%d_%H%M%S}",
}


def split(stems):
    items = [Item(Path(f"{stem}.jpg"), Path(), None) for stem in stems]
    assign_splits(items, SimpleNamespace(images=[]), {}, False, Findings(Path()))
    return {item.image.stem: item.split for item in items}


@pytest.mark.parametrize("count", [100, 300, 2000])
@pytest.mark.parametrize("naming", NAMINGS)
def test_blocks_of_about_8_1_1(naming, count):
    sides = list(split(map(NAMINGS[naming], range(count))).values())
    assert 0.04 <= sides.count("val") / count <= 0.2 and sides.count("train") / count >= 0.65
    assert sum(a != b for a, b in pairwise(sides)) <= 4 + count / 15 + 14 * (naming in ("every 25th", "camera last"))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(naming=st.sampled_from(list(NAMINGS)), count=st.integers(200, 400), more=st.integers(1, 300), data=st.data())
def test_adding_frames_moves_no_old_one(naming, count, more, data):
    later = data.draw(st.sets(st.integers(0, count), max_size=count // 4))
    old = split(NAMINGS[naming](n) for n in range(count) if n not in later)
    new = split([*map(NAMINGS[naming], range(count + more)), *(f"another_{n}" for n in range(more))])
    assert old.items() <= new.items()


def test_names_without_numbers_and_augmented_copies():
    digests = [hashlib.md5(bytes(n)).hexdigest() for n in range(500)]
    assert 30 < Counter(split(digests).values())["val"] < 70
    sides = split(f"a{n}_jpg.rf.{digest}" for n in range(100) for digest in digests[:3])
    assert len({(stem.split("_")[0], side) for stem, side in sides.items()}) == 100


@pytest.mark.parametrize("start", [0, 7, 31, 4501])
@pytest.mark.parametrize("count", range(2, 14))
def test_tiny_sets_get_train_and_val(count, start):
    sides = Counter(split(f"f{n}" for n in range(start, start + count)).values())
    assert sides["train"] >= count / 2 and sides["val"]


def test_importing_to_the_same_place_keeps_even_a_tiny_sets_splits(src, tmp_path):
    old = splits_of(import_dataset(sets.labelme(src, frames(3)), tmp_path / "out", "seg"))
    new = splits_of(import_dataset(sets.labelme(src, frames(20)), tmp_path / "out", "seg", force=True))
    assert old.items() <= new.items()


def test_each_class_is_validated(src, load):
    sets.folders(src, frames(6))
    assert {sample.label for sample in load("cls").samples("val")} == {0, 1}


def test_two_pictures_of_two_classes_get_both_splits(src, load):
    sets.folders(src, frames(2))
    assert load("cls").splits == {"train": 1, "val": 1}


def test_val_is_cut_from_train_where_only_train_and_test_exist(src, load):
    sets.labelme(src / "train", frames(5))
    sets.labelme(src / "test", frames(2, start=8))
    assert load("seg").splits == {"train": 4, "val": 1, "test": 2}


def test_scoring_a_folder_without_splits_never_takes_its_training_frames_unasked(src, tmp_path, said):
    sets.labelme(src, frames(20))
    trained = splits_of(open_dataset(src, "seg", tmp_path / "a"))
    scored = splits_of(open_dataset(src, "seg", tmp_path / "b", split="val"))
    assert scored == {stem: side for stem, side in trained.items() if side == "val"}
    assert "--split all" in said()
    assert open_dataset(src, "seg", tmp_path / "c", split="all").splits == {"all": 20}
    assert len(open_dataset(tmp_path / "a", "seg", tmp_path / "d", split="all").samples("all")) == 20


def test_scoring_needs_only_its_split_and_training_needs_both(src, tmp_path):
    sets.labelme(src / "val", frames(2))
    assert open_dataset(src, "seg", tmp_path / "a", split="val").splits == {"val": 2}
    with pytest.raises(InputError, match="no `test` split"):
        open_dataset(src, "seg", tmp_path / "b", split="test")
    with pytest.raises(InputError, match="`train` split"):
        open_dataset(src, "seg", tmp_path / "b")
    (src / "train").mkdir()
    assert open_dataset(src / "val", "seg", tmp_path / "b", split="val").splits == {"val": 2}
