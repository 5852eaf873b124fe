"""PaddleSeg's unmodified scripts. Set PADDLESEG_CHECKOUT to a clone to run these."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import paddlemine
from paddlemine.common.images import read_image
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export
from paddlemine.workflow.train import train

CHECKOUT = os.environ.get("PADDLESEG_CHECKOUT")


def stock(script, *arguments):
    command = [sys.executable, "-m", "paddlemine", "stock", Path(CHECKOUT, script), *arguments]
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


@pytest.mark.skipif(not CHECKOUT, reason="needs PADDLESEG_CHECKOUT")
@pytest.mark.parametrize(
    "name", [f"{recipe}/{preset}" for recipe in ("belt", "track", "coalrock") for preset in ("edge", "paper")]
)
def test_the_stock_scripts_train_score_export_and_deploy(name, scenes, tmp_path, monkeypatch):
    monkeypatch.setattr("paddlemine.workflow.export.CHOICES", ())
    data = scenes(name.partition("/")[0])
    options = {"size_hw": (64, 96), "epochs": 8 if "edge" in name else 1, "pretrained": "none", "dry_run": True}
    run = train(name, data, tmp_path / "run", **options)
    config, weights = ["--config", run / "config.yml"], tmp_path / "stock/best_model/model.pdparams"
    stock("tools/train.py", *config, "--save_dir", tmp_path / "stock", "--do_eval", "--device", "cpu", "--log_iters", 1)
    printed = stock("tools/val.py", *config, "--model_path", weights, "--device", "cpu")
    assert float(re.search(r"mIoU: ([\d.]+)", printed)[1]) == pytest.approx(
        evaluate(run, None, weights=weights)["miou"], abs=2e-3
    )

    stock("tools/export.py", *config, "--model_path", weights, "--save_dir", tmp_path / "free")
    export(run, tmp_path / "bundle", weights=weights)
    model, image = paddlemine.load(tmp_path / "bundle"), next(data.rglob("*.jpg"))
    for folder in (tmp_path / "free", tmp_path / "bundle"):
        stock(
            "deploy/python/infer.py",
            "--config",
            folder / "deploy.yaml",
            "--image_path",
            image,
            "--device",
            "cpu",
            "--save_dir",
            tmp_path,
        )
        labels = np.asarray(Image.open(tmp_path / f"{image.stem}.png"))
        assert (labels == model(model.spec.preprocess(read_image(image))).labels).mean() > 0.99

    files = [
        "--model_filename",
        "model.json",
        "--params_filename",
        "model.pdiparams",
        "--save_file",
        tmp_path / "a.onnx",
    ]
    converter = Path(sys.executable).with_name("paddle2onnx")
    subprocess.run([converter, "--model_dir", tmp_path / "bundle", *files, "--optimize_tool", "None"], check=True)
    assert (tmp_path / "a.onnx").stat().st_size > 100_000


def test_a_script_gets_its_arguments_and_our_components(tmp_path):
    import paddleseg

    (tmp_path / "paddleseg").symlink_to(Path(paddleseg.__file__).parent)
    script = "import sys, paddleseg.cvlibs as c; print(c.__file__, c.manager.MODELS['BeltSeg'].__name__, sys.argv[1:])"
    (tmp_path / "show.py").write_text(script, encoding="utf-8")
    printed = subprocess.check_output(
        [sys.executable, "-m", "paddlemine", "stock", tmp_path / "show.py", "--help", "-o", "a=1"], text=True
    )
    assert printed.startswith(str(tmp_path)) and printed.strip().endswith("BeltSeg ['--help', '-o', 'a=1']")
