import numpy as np
import pytest

from paddlemine.common.errors import InputError
from paddlemine.seg.parts import builder
from paddlemine.workflow.train import train


def test_mine_effects_change_the_picture_and_not_its_labels():
    effects = builder.build_component({"type": "MineEffects", "dust": 1, "glare": 0, "darkness": 0})
    labels = np.eye(64, dtype=np.uint8)
    out = effects({"img": np.zeros((64, 64, 3), np.float32), "label": labels.copy(), "gt_fields": ["label"]})
    red, _, blue = out["img"].mean((0, 1))
    assert red > blue > 0 and (out["label"] == labels).all()


def test_a_wrong_key_of_mine_effects_stops_before_training(scenes, tmp_path):
    wrong = "train_dataset.transforms.2={type: MineEffects, fog: 1}"
    with pytest.raises(InputError, match="MineEffects: fog: unknown key"):
        train("belt/edge", scenes("belt"), tmp_path / "run", overrides=[wrong], dry_run=True)
