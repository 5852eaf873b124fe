import json
import shutil

import cv2
import numpy as np
import paddle
import pytest
from ppdet.core.workspace import create
from ppdet.data.reader import Compose

from paddlemine.common.errors import InputError
from paddlemine.data.dataset import Dataset
from paddlemine.det import adapter
from paddlemine.det.anchors import fit_anchors, unmatched
from paddlemine.det.transforms import ScaledMosaic
from paddlemine.det.workspace import applied
from paddlemine.toolkit.graph import normalise
from paddlemine.toolkit.interface import Settings


@pytest.fixture
def filled(shipped, eight):
    return lambda name, *overrides, **settings: adapter.fill(
        shipped(name, *overrides), Dataset(eight), Settings(**settings), "my.yml"
    )


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("epochs=3", "unknown keys: epochs"),
        ("WeightFreeBiFPN.shh=false", "WeightFreeBiFPN.shh"),
        ("TrainReader.batchsize=2", "TrainReader.batchsize"),
        ("TrainDataset.cache=2", "cache"),
        ("paddlemine.anchors=true", "anchors: unknown key"),
        ("TrainReader.sample_transforms.0.ScaledMosaic.zoom=2", "zoom"),
        ("TrainReader.sample_transforms.0.ScaledMosaic.scale=[0, 0]", "scale"),
        ("TrainReader.sample_transforms.1={MineEffects: {fog: 1}}", "fog: unknown key"),
        ("TrainReader.sample_transforms.-1={MineEffects: {}}", "after NormalizeImage"),
        ("OptimizerBuilder.optimizer.momentun=0.5", "momentun"),
        ("AttendedBackbone.attention=SimAN", "SimAN"),
        ("AnchorHead.anchors=[[[4, 4]]]", "levels"),
        ("WeightFreeBiFPN.widths=[8]", "3 widths"),
        ("TrainReader.batch_size=0", "batch_size is 0"),
        ("LearningRate.base_lr=fast", "base_lr"),
        ("EvalReader.sample_transforms.1={RandomFlip: {}}", "cannot repeat"),
        ("EvalReader.sample_transforms.2={NormalizeImage: {}}", "normalise differently"),
        ("EvalReader.sample_transforms.1.Letterbox.size=[100, 640]", "128x640"),
        ("architecture=PicoDet", "paddlemine stock"),
    ],
)
def test_a_fault_in_the_config_is_named(filled, override, expected):
    with pytest.raises(InputError, match=expected):
        filled("edge", override)


def test_a_set_without_boxes_is_refused(shipped, eight, tmp_path):
    root = shutil.copytree(eight, tmp_path / "data")
    (root / "train.json").write_text(
        json.dumps(json.loads((root / "train.json").read_bytes()) | {"annotations": []}), "ascii"
    )
    with pytest.raises(InputError, match="no boxes"):
        adapter.fill(shipped("edge"), Dataset(root), Settings(), "my.yml")


@pytest.mark.parametrize(
    ("overrides", "settings", "frozen"),
    [([], {"epochs": 30}, 2), (["epoch=30"], {}, 2), ([], {"epochs": 30, "pretrained": "none"}, 0)],
)
def test_each_stage_keeps_its_share_of_a_shorter_run(filled, overrides, settings, frozen):
    with paddle.LazyGuard():
        config = filled("paper", *overrides, **settings)
    (schedule,) = config["LearningRate"]["schedulers"]
    assert config["epoch"] == schedule["epochs"] == config["TrainReader"]["mosaic_epoch"] == 30
    assert config["ObstacleYOLO"]["frozen_epochs"] == schedule["frozen_epochs"] == frozen
    assert config["TrainReader"]["batch_size"] == 8 and config["num_classes"] == 3


def test_anchors_fit_the_boxes():
    sizes = np.exp(np.random.default_rng(0).normal(np.log([200, 5]), 0.3, (200, 2)))  # cracks across a road
    default = [[[10, 13], [16, 30]], [[62, 45], [59, 119]]]
    fitted = fit_anchors(sizes, default)
    assert unmatched(sizes, default) > 190 and unmatched(sizes, fitted) == 0
    assert (np.diff(np.concatenate(fitted).prod(1)) > 0).all() and fit_anchors(sizes[:3], default) == default


def test_a_mistyped_path_starts_no_download(filled, tmp_path, monkeypatch):
    monkeypatch.setattr("ppdet.utils.download.get_path", lambda *_: pytest.fail("a download began"))
    config = filled("edge")
    config["TrainDataset"]["dataset_dir"] = str(tmp_path / "coco")
    with applied(config), pytest.raises(InputError, match="no such annotation file"):
        create("TrainReader")(create("TrainDataset")(), 0)


@pytest.mark.parametrize("frame_hw", [(360, 640), (641, 333)])
@pytest.mark.parametrize(
    "norm", ["{mean: [0, 0, 0], std: [1, 1, 1]}", "{mean: [120, 110, 100], std: [50, 60, 70], is_scale: false}"]
)
def test_the_toolkit_and_the_runtime_see_the_same_input(shipped, frame_hw, norm):
    config = shipped(
        "edge",
        f"EvalReader.sample_transforms.2.NormalizeImage={norm}",
        "EvalReader.sample_transforms.1.Letterbox.size=[96, 160]",
    )
    frame = np.random.default_rng(0).integers(0, 256, (*frame_hw, 3), np.uint8)
    theirs = Compose(config["EvalReader"]["sample_transforms"])({"image": cv2.imencode(".png", frame)[1].tobytes()})
    preprocess = adapter.spec(config, ["a"], None, "my.yml").preprocess
    np.testing.assert_allclose(
        normalise(paddle.to_tensor(preprocess(frame)[None]), preprocess)[0], theirs["image"], atol=1e-5
    )


@pytest.mark.parametrize("frames", [1, 5])
def test_boxes_follow_their_pixels_through_the_mosaic(frames):
    np.random.seed(0)
    image = np.zeros((300, 200, 3), np.uint8)
    image[120:200, 20:110] = 255
    record = {"image": image, "gt_bbox": np.array([[20, 120, 110, 200]], np.float32), "gt_class": np.array([[3]])}
    for _ in range(20):
        out = ScaledMosaic((96, 128), aspect=1.5, min_visible=0, fill=0)([record] * frames)
        inside, near = np.zeros((2, 96, 128), bool)
        for x1, y1, x2, y2 in out["gt_bbox"].round().astype(int):
            inside[y1 + 1 : max(0, y2 - 1), x1 + 1 : max(0, x2 - 1)] = near[
                max(0, y1 - 1) : y2 + 1, max(0, x1 - 1) : x2 + 1
            ] = True
        white = out["image"][..., 0] > 127
        assert white[inside].all() and not white[~near].any() and out["gt_class"].shape == (len(out["gt_bbox"]), 1)


def test_the_readers_find_mine_effects():
    steps = Compose([{"MineEffects": {"dust": 1, "glare": 0, "darkness": 0}}])
    red, _, blue = steps({"image": np.zeros((64, 64, 3), np.uint8)})["image"].mean((0, 1))
    assert red > blue > 0
