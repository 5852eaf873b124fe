"""Every shipped baseline trains and is scored; `export` makes a bundle of it, or says that it cannot."""

import shutil

import pytest

from paddlemine.common.errors import InputError
from paddlemine.data.scenes import write_scenes
from paddlemine.toolkit.config import shipped_names
from paddlemine.workflow import export as exporting
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run
from paddlemine.workflow.train import train

pytestmark = pytest.mark.slow
BASELINES = [name for name in shipped_names() if "/baselines/" in name]
NO_BUNDLE = {
    *("shufflenet", "enet", "segnet", "sfnet", "bisenetv1", "stdcseg"),
    *("ssd", "faster_rcnn", "retinanet", "yolox_m", "yolox_tiny"),
}


def one_step(name, folder):
    recipe, side = name.partition("/")[0], 288 if name.endswith("/ssd") else 64
    frames = 3 if recipe == "flow" else 2
    data = write_scenes(recipe, folder / "raw", {"train": frames, "val": frames})
    return train(name, data, folder / "run", epochs=1, size_hw=(side, side), pretrained="none", device="cpu")


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_trains_a_step_and_is_scored(name, tmp_path):
    run = one_step(name, tmp_path)
    last = Run(run).checkpoints.latest()
    assert last.step == 1 and next(iter(evaluate(run, None).values())) == pytest.approx(last.scores[1])
    if name.rpartition("/")[2] in NO_BUNDLE:
        with pytest.raises(InputError, match="cannot be made into a bundle"):
            exporting.export(run, tmp_path / "bundle")
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("name", [name for name in BASELINES if name.rpartition("/")[2] not in NO_BUNDLE])
def test_the_other_baselines_export(name, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "CHOICES", ())
    assert exporting.export(one_step(name, tmp_path), tmp_path / "bundle").precisions["fp32"].admitted
    shutil.rmtree(tmp_path)
