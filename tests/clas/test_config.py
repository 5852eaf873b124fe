import copy
import shutil

import numpy as np
import pytest
from paddleclas.deploy.python.preprocess import create_operators

from paddlemine import InputError
from paddlemine.clas import adapter, frames
from paddlemine.common.text import read_yaml, write_yaml
from paddlemine.data.dataset import Dataset
from paddlemine.toolkit.config import find_config, override, read_config
from paddlemine.toolkit.interface import Settings

TRAIN_OPS, EVAL_OPS = "DataLoader.Train.dataset.transform_ops", "DataLoader.Eval.dataset.transform_ops"


def fill(data, *overrides, **settings):
    config = read_config(find_config("flow/edge"))
    override(config, overrides)
    return adapter.fill(config, data, Settings(**settings), "edge.yml")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("Globel={}", "Globel: unknown key"),
        ("Global.epoch=3", "Global.epoch: unknown key"),
        ("Global.epochs=0", "greater than 0"),
        ("Global.pretrained_model=a.pdparams", "--pretrained"),
        ("Global.image_shape=[3, 64, 64]", "image_shape"),
        ("AMP.level=O2", "AMP.level"),
        ("EMA={decay: 0.99}", "cannot honour EMA"),
        ("Arch.name=FlowNt", "no network FlowNt"),
        ("Arch.width=2", "'width'"),
        ("Arch={name: PPLCNet_x0_25, dropout: 0.1}", "Arch"),
        ("Arch={name: ResNet18, dropout: 0.1}", "Arch.dropout: unknown key"),
        ("Arch.attention=CFAC", "choose from"),
        ("Arch.attention=SE", "kernels"),
        ("Arch.kernels=[3, 4]", "odd"),
        ("Arch.positions=[0]", "from 1 to 4"),
        ("Arch.widths=[8, 8]", "cannot be built"),
        ("Arch.pretrained=true", "Arch.pretrained"),
        ("Optimizer.name=RMSProp", "no RMSProp.*\n.*checkout"),
        ("Optimizer.clip_norm=1", "clip_norm: unknown key.*\n.*checkout"),
        ("Optimizer.lr.learning_rate=-1", "greater than 0"),
        ("Optimizer.lr.by_epoch=true", "by_epoch"),
        ("Loss.Train=[CELoss: {weight: 2}]", "weight"),
        ("Loss.Train=[CELoss: {weight: 1}, CELoss: {weight: 1}]", "second entry"),
        ("DataLoader.Train.dataset.batch_transform_ops=[MixupOperator: {}]", "batch_transform_ops"),
        (f"{TRAIN_OPS}.2={{RandCropImage: {{size: 224}}}}", "apparent load"),
        (f"{TRAIN_OPS}.2={{RandomErasing: null}}", "apparent load"),
        (f"{TRAIN_OPS}.1={{RandCropImage: {{size: 224}}}}", "never cropped"),
        (f"{TRAIN_OPS}.1={{ResizeImage: {{size: 128}}}}", "differently"),
        (f"{TRAIN_OPS}.2={{MineEffects: {{fog: 1}}}}", "fog: unknown key"),
        (f"{TRAIN_OPS}=[]", "cannot repeat"),
        (f"{EVAL_OPS}.1={{ResizeImage: {{resize_short: 256}}}}", "resize_short"),
        (f"{EVAL_OPS}.0.DecodeImage.to_rgb=false", "to_rgb"),
        (f"{EVAL_OPS}.2.NormalizeImage.scale=print(1)", "scale"),
    ],
)
def test_what_cannot_be_honoured_is_refused(loads, assignment, message):
    with pytest.raises(InputError, match=message):
        fill(loads, assignment)


@pytest.mark.parametrize("size_hw", [(32, 32), (224, 63), (64, 5000)])
def test_a_size_that_the_network_cannot_take(loads, size_hw):
    with pytest.raises(InputError, match="Give --size"):
        fill(loads, size_hw=size_hw)
    with pytest.raises(InputError, match="Give --size"):
        adapter.spec(fill(loads), loads.classes, size_hw, "config.yml")


@pytest.mark.parametrize(("classes", "message"), [(["a"], "single class a"), (["a", "b", "c", "d"], "no image of d")])
def test_classes_that_cannot_be_learnt(loads, tmp_path, classes, message):
    root = shutil.copytree(loads.root, tmp_path / "data")
    write_yaml(root / "dataset.yml", read_yaml(root / "dataset.yml") | {"classes": classes})
    with pytest.raises(InputError, match=message):
        fill(Dataset(root))


def test_a_run_config_fills_to_itself(loads):
    config = fill(loads, epochs=1, size_hw=(64, 96), batch_size=5, pretrained="none")
    assert (config["Global"]["image_shape"], config["Optimizer"]["lr"]["warmup_epoch"]) == ([3, 64, 96], 0)
    assert adapter.pretrained(config) is None
    assert adapter.fill(copy.deepcopy(config), loads, Settings(), "config.yml") == config


@pytest.mark.parametrize(("processes", "batch_size"), [(1, 12), (2, 6), (16, 1)])
def test_a_batch_is_no_larger_than_the_frames_of_a_process(loads, processes, batch_size):
    assert fill(loads, processes=processes)["DataLoader"]["Train"]["sampler"]["batch_size"] == batch_size


@pytest.mark.parametrize("cache_bytes", [0, 1 << 20])
def test_training_reads_a_frame_as_the_stock_validation_does(loads, monkeypatch, cache_bytes):
    monkeypatch.setattr(frames, "CACHE_BYTES", cache_bytes)
    config, samples = fill(loads, size_hw=(64, 96)), loads.samples("val")
    stock = samples[-1].read()[0][:, :, ::-1]
    for operator in create_operators(config["Infer"]["transforms"][1:]):
        stock = operator(stock)
    pixels, label = frames.TrainingFrames(samples, adapter.spec(config, [], None, "").preprocess, [])[len(samples) - 1]
    assert (pixels.shape, label) == ((3, 64, 96), samples[-1].label)
    np.testing.assert_allclose(pixels, stock, atol=1e-5)


def test_a_null_option_of_the_network_survives_filling(loads):
    """Dropped, it would bring back the default, CFCA."""
    network = adapter.build(fill(loads, "Arch.attention=null"))
    assert not any("attention" in name for name in network.state_dict())
