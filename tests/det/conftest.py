import shutil

import pytest

from paddlemine.common.text import read_yaml, write_yaml
from paddlemine.data.importer import import_dataset
from paddlemine.data.scenes import write_scenes
from paddlemine.toolkit.config import find_config, override, read_config
from paddlemine.workflow.export import export
from paddlemine.workflow.train import train

PLAIN_FRAMES = [
    "TrainReader.sample_transforms.0.ScaledMosaic={size: [96, 160], scale: [1, 1], mosaic: 0, flip: 0}",
    "TrainReader.sample_transforms.1.JitterHSV={hue: 0, saturation: 0, value: 0}",
]


@pytest.fixture
def shipped():
    """`shipped("edge", "a.b=1")` is a flat config with overrides."""

    def read(name, *overrides):
        config = read_config(find_config(f"obstacle/{name}"))
        override(config, overrides)
        return config

    return read


@pytest.fixture(scope="session")
def eight(tmp_path_factory):
    """A dataset whose two splits are the same eight frames."""
    folder = tmp_path_factory.mktemp("eight")
    root = import_dataset(write_scenes("obstacle", folder / "raw", {"train": 8, "val": 1}), folder / "data", "det").root
    shutil.copyfile(root / "train.json", root / "val.json")
    write_yaml(root / "dataset.yml", read_yaml(root / "dataset.yml") | {"splits": {"train": 8, "val": 8}})
    return root


@pytest.fixture(scope="session")
def overfit_run(eight):
    settings = {"epochs": 100, "size_hw": (96, 160), "pretrained": "none", "device": "cpu"}
    return train(
        "obstacle/edge", eight, eight.parent / "run", overrides=[*PLAIN_FRAMES, "snapshot_epoch=50"], **settings
    )


@pytest.fixture(scope="session")
def overfit_bundle(overfit_run):
    export(overfit_run, overfit_run.parent / "bundle")
    return overfit_run.parent / "bundle"
