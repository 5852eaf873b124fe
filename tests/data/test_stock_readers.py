"""The toolkits' own readers take what we write, and all of it works under a GBK locale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from paddlemine.data.dataset import Dataset
from tests.data import sets

NAMES = ["皮带", "矿工"]


def test_paddleseg(src, load):
    from paddleseg.datasets import Dataset as StockDataset

    sets.labelme(src, sets.frames(), NAMES)
    dataset = load("seg")
    stock = StockDataset("val", str(dataset.root), [], 3, val_path=str(dataset.split_file("train")))
    for row, sample in enumerate(dataset.samples("train")):
        frame, labels = sample.read()
        assert (stock[row]["label"] == labels).all()
        assert (stock[row]["img"] == frame[..., ::-1].transpose(2, 0, 1)).all()


def test_paddledetection(src, load):
    from ppdet.data.source.coco import COCODataSet

    sets.voc(src, [*sets.frames(), sets.Frame("f004", [], 4)], NAMES)
    dataset = load("det")
    fields = ["image", "gt_bbox", "gt_class", "is_crowd"]
    stock = COCODataSet(str(dataset.root), "", "train.json", fields, allow_empty=True)
    stock.parse_dataset()
    records = {Path(record["im_file"]): record for record in stock.roidbs}
    assert list(stock.cname2cid) == NAMES and len(records) == dataset.splits["train"]
    for sample in dataset.samples("train"):
        np.testing.assert_allclose(records[sample.image]["gt_bbox"], sample.label.xyxy)
        assert (records[sample.image]["gt_class"][:, 0] == sample.label.class_ids).all()


@pytest.mark.slow
@pytest.mark.skipif("PADDLECLAS_CHECKOUT" not in os.environ, reason="the wheel of PaddleClas has no reader")
def test_paddleclas(src, load):
    sets.folders(src, sets.frames(6), NAMES)
    dataset = load("cls")
    script = """
from ppcls.data.dataloader.imagenet_dataset import ImageNetDataset
print([(int(image.sum()), int(label)) for image, label in ImageNetDataset(".", "train.txt", [{"DecodeImage": {}}])])
"""
    environment = os.environ | {"PYTHONPATH": os.environ["PADDLECLAS_CHECKOUT"]}
    out = subprocess.check_output([sys.executable, "-c", script], cwd=dataset.root, env=environment, encoding="utf-8")
    assert str([(int(frame.sum()), label) for frame, label in dataset.labelled_frames("train", dataset.classes)]) in out


@pytest.mark.skipif(not shutil.which("localedef"), reason="needs glibc's localedef")
def test_import_and_check_under_a_gbk_locale(src, tmp_path):
    made = subprocess.run(["localedef", "-i", "C", "-f", "GBK", tmp_path / "zh_CN.GBK"], capture_output=True)
    if not (tmp_path / "zh_CN.GBK/LC_CTYPE").exists():
        pytest.skip(f"no GBK locale can be built: {made.stderr!r}")
    script = f"""
import locale, pathlib
from paddlemine.data.check import Options, check
from paddlemine.data.importer import import_dataset
from tests.data import sets
assert locale.getencoding() == "GBK"
root = pathlib.Path({str(tmp_path)!a})
source = sets.labelme(root / {src.name!a}, sets.frames(prefix={NAMES[0]!a}), {NAMES!a})
assert not check(source, None, Options(), root / "sheet.jpg")["faults"]
import_dataset(source, root / "out", "seg")
"""
    locale = {"LOCPATH": str(tmp_path), "LC_ALL": "zh_CN.GBK", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | locale, cwd=Path(__file__).parents[2], check=True)
    sets.assert_holds(Dataset(tmp_path / "out"), sets.frames(prefix=NAMES[0]), NAMES)
