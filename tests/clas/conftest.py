import numpy as np
import pytest

from paddlemine.common.images import write_image
from paddlemine.data.importer import import_dataset
from paddlemine.workflow.train import train

LOADS = {"少": 10, "some coal": 60, "much": 110}


@pytest.fixture(scope="package")
def loads(tmp_path_factory):
    """An imported dataset of 12 + 6 frames, 72×120, in which the class is the width of a red band."""
    folder, rng = tmp_path_factory.mktemp("煤 流"), np.random.default_rng(0)
    for split, count in [("train", 4), ("val", 2)]:
        for name, width in LOADS.items():
            (folder / "raw" / split / name).mkdir(parents=True)
            for index in range(count):
                frame = rng.integers(0, 60, (72, 120, 3), np.uint8)
                frame[:, :width, 2] += 150
                write_image(folder / "raw" / split / name / f"{split}{width}_{index}.png", frame)
    return import_dataset(folder / "raw", folder / "data", "cls")


@pytest.fixture(scope="package")
def train_flow(loads):
    """`train` on `loads` with small defaults. Without augmentation, so that two runs can be compared."""
    plain = [f"DataLoader.Train.dataset.transform_ops.{row}={{ColorJitter: {{prob: 0}}}}" for row in (2, 3)]

    def run(out, *overrides, config="flow/edge", **options):
        options = {"epochs": 2, "size_hw": (64, 96), "batch_size": 4, "pretrained": "none", "device": "cpu"} | options
        return train(config, loads.root, out, overrides=[*plain, *overrides], **options)

    return run


@pytest.fixture(scope="package")
def flow_run(train_flow, tmp_path_factory):
    return train_flow(tmp_path_factory.mktemp("煤 流") / "run", epochs=12)
