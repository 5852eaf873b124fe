import json
import shutil
from types import SimpleNamespace

import pytest

import paddlemine
from paddlemine.common.errors import PaddlemineError
from paddlemine.data.scenes import RECIPES
from paddlemine.data.scenes.belt import scene
from paddlemine.runtime.backends.openvino_cpu import read_model
from paddlemine.runtime.bundle import read_manifest
from paddlemine.toolkit.config import shipped_names
from paddlemine.workflow import export as exporting
from paddlemine.workflow.admission import refusal
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.train import train

PRESETS = [f"{recipe}/{preset}" for recipe in RECIPES for preset in ("paper", "edge")]
FIXTURES = ("belt/edge", "obstacle/edge", "flow/edge")  # other tests train and export these already


@pytest.fixture
def float_only(monkeypatch):
    monkeypatch.setattr(exporting, "CHOICES", ())


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in PRESETS and name not in FIXTURES else pytest.mark.slow)
        for name in shipped_names()
        if name in PRESETS or "/ablation/" in name
    ],
)
def test_every_shipped_config_trains_exports_and_equals_its_network(name, scenes, tmp_path, float_only, capsys):
    data = scenes(name.partition("/")[0])
    # After one step, STDC's normalisation can still magnify float32 rounding past the export's limit.
    epochs = 30 if name.startswith("track/ablation") else 1
    run = train(
        name, data, tmp_path / "run", epochs=epochs, batch_size=8, size_hw=(64, 64), pretrained="none", device="cpu"
    )
    manifest = exporting.export(run, tmp_path / "bundle")
    assert capsys.readouterr().err.count("agrees on") == 3
    assert manifest.precisions["fp32"].score == pytest.approx(evaluate(run, data)[manifest.metric] or 0, abs=2e-3)
    shutil.rmtree(tmp_path)  # a paper network's files take up to 1 GB


@pytest.mark.parametrize(
    "size_hw", [(384, 640), *(pytest.param(size, marks=pytest.mark.slow) for size in [(736, 1280), (1088, 1920)])]
)
def test_float_back_ends_agree_at_camera_sizes(belt_run, tmp_path, float_only, size_hw, capfd):
    assert exporting.export(belt_run, tmp_path / "bundle", size_hw=size_hw).preprocess.size_hw == size_hw
    model = paddlemine.load(tmp_path / "bundle", "paddle", device="cpu")
    model.lanes(2)[1](scene(0)[0])
    out, err = capfd.readouterr()
    assert err.count("agrees on") == 3 and "ReduceMean" not in out + err  # a line that Paddle's C++ prints


def test_a_conversion_with_wrong_values_fails_the_export(belt_run, tmp_path, monkeypatch):
    """With Paddle's own adaptive pooling, paddle2onnx gives wrong values and no error."""
    import paddle

    monkeypatch.setattr("paddlemine.nn.fapp.adaptive_avg_pool", paddle.nn.functional.adaptive_avg_pool2d)
    with pytest.raises(PaddlemineError, match="off by"):
        exporting.export(belt_run, tmp_path / "bundle", size_hw=(352, 640))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_bundle_scores_what_it_records(belt_bundle, scenes, command, precision):
    done = command("eval", belt_bundle, "--data", scenes("belt"), "--precision", precision, "--device", "cpu", "--json")
    assert json.loads(done.out)["miou"] == pytest.approx(
        read_manifest(belt_bundle).precisions[precision].score, abs=1e-4
    )


@pytest.mark.parametrize(
    ("miou", "miner", "reason"),
    [(0.895, 0.79, ""), (0.88, 0.8, "2.0 points of miou"), (0.9, 0.77, "3.0 points of miner found")],
)
def test_admission(miou, miner, reason):
    def scorer(miou, miner):
        return SimpleNamespace(scores=lambda: {"miou": miou}, guarded=lambda: {"belt iou": 0.9, "miner found": miner})

    assert refusal("miou", scorer(0.9, 0.8), scorer(miou, miner)).removeprefix("it costs ") == reason


def test_export_never_takes_random_weights_or_an_existing_folder(command, scenes, belt_run, belt_bundle, tmp_path):
    run = train("belt/edge", scenes("belt"), tmp_path / "run", dry_run=True)
    for arguments, cause in [
        ([run, "--out", tmp_path / "b"], "no trained weights"),
        ([belt_run, "--out", belt_bundle], "--force"),
        ([belt_run, "--out", belt_run, "--force"], "not ours to replace"),
        ([belt_run, "--out", tmp_path / "b", "--size", "1080x1920"], "--size 1088x1920"),
    ]:
        done = command("export", *arguments)
        assert done.status == 2 and cause in done.err


def test_a_bundle_whose_graph_takes_one_frame_takes_a_batch_frame_by_frame(belt_run, tmp_path, float_only, monkeypatch):
    """As 0.1.0 wrote them."""
    from paddle import static

    spec = static.InputSpec
    monkeypatch.setattr(exporting, "_pixels_spec", lambda size_hw: spec([1, *size_hw, 3], "uint8", "pixels"))
    exporting.export(belt_run, tmp_path / "bundle")
    frames = [scene(seed)[0] for seed in range(3)]
    for backend in ("paddle", "onnxruntime", "openvino"):
        model = paddlemine.load(tmp_path / "bundle", backend, device="cpu")
        assert [result.agreement(model(frame)) for result, frame in zip(model.batch(frames), frames, strict=True)] == [
            1
        ] * 3


def test_int8_rounds_no_convolution_before_its_normalisation_and_reads_the_pixels_directly(belt_bundle):
    nodes = read_model(belt_bundle, "int8").get_ordered_ops()
    assert "BatchNormInference" not in {node.get_type_name() for node in nodes}
    first = next(node for node in nodes if node.get_type_name() == "Convolution")
    assert first.input_value(0).get_node().get_type_name() == "Transpose"
    assert read_manifest(belt_bundle).precisions["int8"].probe_error < 0.08  # swapped colours are far further off
