"""PaddleDetection's own detectors, cut down until they train in seconds."""

import json
import shutil

import numpy as np
import paddle
import pytest

from paddlemine.common.errors import InputError
from paddlemine.det import adapter
from paddlemine.det.compat import SSDLoss
from paddlemine.runtime.det import decode
from paddlemine.toolkit.weights import write_state
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run
from paddlemine.workflow.train import train

BODY = "EdgeResNet={stem: [8, 16], widths: [24, 32, 32], depths: [1, 1, 1]}"
SIZES = {"min_sizes": [10, 20, 40], "max_sizes": [20, 40, 80], "steps": [0] * 3, "aspect_ratios": [[2]] * 3}
SMALL = {
    "ssd": [BODY, "SSD.backbone=EdgeResNet", f"SSDHead.anchor_generator={SIZES}", "paddlemine={}"],
    "retinanet": [
        *(BODY, "RetinaNet.backbone=EdgeResNet", "FPN.out_channel=32"),
        *("RetinaFeat={feat_in: 32, feat_out: 32, num_convs: 1}", "RetinaAnchorGenerator={octave_base_scale: 2}"),
    ],
    "faster_rcnn": [
        *(BODY, "FasterRCNN.backbone=EdgeResNet", "FPN.out_channel=16", "TwoFCHead={out_channel: 64, resolution: 4}"),
        "RPNHead.anchor_generator={anchor_sizes: [[16], [32], [64], [128]], strides: [8, 16, 32, 64]}",
        "BBoxHead.roi_extractor={resolution: 4, aligned: true, end_level: 2}",
        *("RPNHead.train_proposal.post_nms_top_n=32", "RPNHead.test_proposal.post_nms_top_n=32"),
    ],
    "yolox_tiny": ["CSPDarkNet.width_mult=0.125", "YOLOXHead.width_mult=0.125"],
}
QUICK = [
    "TrainReader.sample_transforms.0.ScaledMosaic={size: [96, 160], scale: [1, 1], mosaic: 0, flip: 0}",
    "TrainReader.sample_transforms.1.JitterHSV={hue: 0, saturation: 0, value: 0}",
    *("OptimizerBuilder={optimizer: {type: AdamW, weight_decay: 0.0}, regularizer: null}", "LearningRate.base_lr=0.01"),
]


def small(name, data, out, epochs, batch_size=8, **more):
    options = {"size_hw": (96, 160), "pretrained": "none", "overrides": [*SMALL[name], *QUICK], **more}
    return train(f"obstacle/baselines/{name}", data, out, epochs=epochs, batch_size=batch_size, **options)


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
def test_it_learns_eight_frames_so_its_boxes_are_read_rightly(name, eight, tmp_path):
    run = small(name, eight, tmp_path / "run", 80)
    score = evaluate(run, None)["map50"]
    assert score > 0.2  # boxes at a wrong scale or in a wrong order score about 0
    assert score == pytest.approx(max(Run(run).checkpoints.latest().scores.values()))


@pytest.mark.parametrize(
    "name", ["faster_rcnn", *(pytest.param(name, marks=pytest.mark.slow) for name in SMALL if name != "faster_rcnn")]
)
def test_it_trains_on_batches_without_objects(name, eight, tmp_path):
    data = shutil.copytree(eight, tmp_path / "data")
    coco = json.loads((data / "train.json").read_bytes())
    (data / "train.json").write_text(json.dumps(coco | {"annotations": coco["annotations"][:1]}))
    assert Run(small(name, data, tmp_path / "run", 1, 2)).checkpoints.latest().step == 4


def test_finished_boxes_come_back_in_the_frames_pixels(eight, tmp_path):
    spec = Run(small("ssd", eight, tmp_path / "run", 1, dry_run=True)).spec()
    rows = np.array([[1, 0.9, 10, 20, 30, 40], [-1, 0.8, 0, 0, 5, 5], [0, 0.1, 0, 0, 9, 9]], np.float32)
    found = decode([rows.T[None]], (192, 320), spec)
    assert (found.class_ids.tolist(), found.xyxy.round().tolist()) == ([1], [[20, 40, 60, 80]])


def test_only_the_backbone_transfers(shipped, tmp_path):
    config = shipped("baselines/yolox_tiny", *SMALL["yolox_tiny"])
    source, network = adapter.build(config), adapter.build(config)
    write_state(tmp_path / "w.pdparams", source.state_dict())
    adapter.transfer(network, config, str(tmp_path / "w.pdparams"))
    own = network.state_dict()
    same = {key: bool((own[key] == value).all()) for key, value in source.state_dict().items() if "conv.weight" in key}
    assert all(equal == key.startswith("backbone.") for key, equal in same.items())


def test_ssd_refuses_an_input_that_its_layers_would_use_up(eight, tmp_path):
    with pytest.raises(InputError, match="sides from 288"):
        train("obstacle/baselines/ssd", eight, tmp_path / "run", size_hw=(256, 640), pretrained="none")


def test_ssd_mines_the_worst_negatives():
    losses, labels = paddle.to_tensor([[9.0, 1, 5, 4, 3, 2]] * 2), paddle.to_tensor([[0, 7, 7, 7, 7, 7], [7] * 6])
    assert SSDLoss()._mine_hard_example(losses, labels, 7).astype("int32").tolist() == [
        [1, 0, 1, 1, 1, 0],
        [1, 0, 0, 0, 0, 0],
    ]
