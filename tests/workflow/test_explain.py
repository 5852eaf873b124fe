import json
from dataclasses import replace

import numpy as np
import paddle
import pytest
from scipy.stats import spearmanr

from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image, read_labels, write_image
from paddlemine.data.scenes import belt
from paddlemine.seg import heat
from paddlemine.toolkit.config import shipped_names
from paddlemine.toolkit.gradcam import grad_cam
from paddlemine.toolkit.weights import write_state
from paddlemine.workflow.explain import Explainer
from paddlemine.workflow.explain.sheet import draw_sheet
from paddlemine.workflow.run import Run
from paddlemine.workflow.train import train

SCENES = [belt.scene(seed) for seed in range(900, 910)]


@pytest.fixture(scope="module")
def explainer(belt_run):
    return Explainer(belt_run, device="cpu")


@pytest.fixture
def frames(tmp_path):
    (folder := tmp_path / "白班 [1]").mkdir()
    for name, (frame, _) in zip(["a.jpg", "a.png", "皮带 1.jpg"], SCENES, strict=False):
        write_image(folder / name, frame)
    return folder


def lines_in(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text(encoding="utf-8").splitlines()]


def random_weights(run, path):
    paddle.seed(0)
    opened = Run(run)
    write_state(path, opened.toolkit.build(opened.config).state_dict())
    return path


def test_peaks_lie_on_the_objects(explainer):
    hits = [
        labels[each.peak_xy[::-1]] == each.finding.class_id
        for frame, labels in SCENES
        for each in explainer(frame).maps
    ]
    assert sum(hits) >= 0.9 * 3 * len(SCENES)


def test_the_maps_change_with_random_weights(explainer, belt_run, tmp_path):
    other = Explainer(belt_run, weights=random_weights(belt_run, tmp_path / "random.pdparams"), device="cpu")
    correlations = []
    for frame, _ in SCENES[:4]:
        explanation, (look, taps) = explainer(frame), other.look(frame)
        for each in explanation.maps:
            _, scalar = heat.evidence(replace(look, result=explanation.result), each.finding.class_id, None)
            if (changed := other.heat(scalar, taps, look.frame_hw)[::8, ::8]).any():
                correlations.append(spearmanr(each.heat[::8, ::8], changed, axis=None).statistic)
    assert len(correlations) >= 4 and np.mean(np.abs(correlations)) < 0.5


def test_the_result_is_the_one_that_predict_gives(explainer, belt_run):
    run, frame = Run(belt_run), SCENES[0][0]
    assert (run.model(run.trained_network(), run.spec(), "cpu")(frame).labels == explainer(frame).result.labels).all()


def test_a_class_that_is_not_there_gets_no_map(belt_run):
    frame, labels = SCENES[0]
    y, x = np.argwhere(labels == belt.BELT).mean(0).astype(int).tolist()
    explanation = Explainer(belt_run, classes=["Guard  Rail"], box=(x - 9, y - 9, x + 9, y + 9), device="cpu")(frame)
    (entry,) = explanation.to_json()["maps"]
    assert entry | {"score": 0} == {
        "class": "guard rail",
        "found": False,
        "score": 0,
        "peak": None,
        "closest": None,
        "instead": "belt",
    }
    panel = draw_sheet(frame, explanation)[-360:, -640:]
    assert (panel == panel[..., :1]).all(), "something is tinted"


def test_a_near_miss_is_shown_where_it_is_and_is_no_finding(belt_run):
    frame, labels = SCENES[0]
    explainer = Explainer(belt_run, classes=["miner"], device="cpu")
    graph = explainer._graph.raw_outputs
    logits = explainer(frame).result.logits
    lead = float((logits[belt.MINER] - np.delete(logits, belt.MINER, 0).max(0)).max())
    shy = paddle.to_tensor(np.eye(4, dtype=np.float32)[belt.MINER, :, None, None] * (lead + 0.5))
    explainer._graph.raw_outputs = lambda pixels: [graph(pixels)[0] - shy]
    (each,) = explainer(frame).maps
    x1, y1, x2, y2 = each.finding.closest
    assert not each.finding.found and 0.1 < each.finding.score < 0.5
    assert (labels[y1:y2, x1:x2] == belt.MINER).mean() > 0.5 and labels[each.peak_xy[::-1]] == belt.MINER


def test_classes_past_the_limit_are_named(explainer, monkeypatch):
    monkeypatch.setattr("paddlemine.workflow.explain.explainer.MAX_MAPS", 1)
    line = explainer(SCENES[0][0]).to_json()
    assert [entry["class"] for entry in line["maps"]] == ["belt"] and set(line["left_out"]) == {"miner", "guard rail"}


def test_a_box_is_answered_within_the_box(belt_run):
    frame, labels = SCENES[0]
    (each,) = Explainer(belt_run, classes=["belt"], box=(-5, 0, 9999, 100), device="cpu")(frame).maps
    assert each.finding.found and labels[each.peak_xy[::-1]] == belt.BELT
    assert each.heat[:100].any() and not each.heat[100:].any()


@pytest.mark.parametrize("frame_hw", [(1, 1), (3, 2000), (2000, 3), (1500, 700)])
def test_frames_of_any_shape(belt_run, frame_hw):
    frame = np.random.default_rng(0).integers(0, 255, (*frame_hw, 3), np.uint8)
    explanation = Explainer(belt_run, classes=belt.CLASSES, device="cpu")(frame)
    assert all(each.heat is None or each.heat.shape == frame_hw for each in explanation.maps)
    assert any(each.finding.found for each in explanation.maps) and draw_sheet(frame, explanation).shape[1] >= 3 * 640


def test_a_folder_with_a_broken_picture_and_then_force(belt_run, frames, command, tmp_path):
    (frames / "cut.jpg").write_bytes((frames / "a.jpg").read_bytes()[:40])
    out = tmp_path / "热图"
    done = command("explain", belt_run, frames, "--out", out, "--maps")
    assert done.status == 2 and "cut.jpg" in done.err and "1 of 4 pictures" in done.err
    lines = lines_in(out)
    assert [line.get("overlay") for line in lines] == [
        "overlays/a.jpg.jpg",
        "overlays/a.png.jpg",
        None,
        "overlays/皮带 1.jpg",
    ]
    assert read_image(out / lines[0]["overlay"]).shape[1] > 2 * 640 and "error" in lines[2]
    for entry in lines[1]["maps"]:
        grey = read_labels(out / entry["mask"])
        assert grey.shape == (360, 640) and grey[tuple(entry["peak"][::-1])] == 255

    assert "--force" in command("explain", belt_run, frames / "a.png", "--out", out).err
    (out / "overlays" / "mine.txt").write_text("kept", encoding="utf-8")
    assert command("explain", belt_run, frames / "a.png", "--out", out, "--force", "--layer", "backbone").status == 0
    assert sorted(path.name for path in out.rglob("*")) == ["a.jpg", "mine.txt", "overlays", "results.jsonl"]
    assert lines_in(out)[0]["layer"] == "backbone"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--class", "矿工"], "background, miner, guard rail, belt"),
        (["--layer", "decoder.step.0"], "decoder.steps.0"),
        (["--layer", "heads.1"], "backbone.layer4"),  # only training runs it
        (["--box", "1,2,30,40"], "Add --class"),
        (["--class", "miner", "--box", "1,2,3"], "X1,Y1,X2,Y2"),
        (["--class", "miner", "--box", "700,0,900,50"], "640 wide"),
        (["--device", "tpu"], "cpu or gpu"),
        (["--weights", "absent.pdparams"], "absent.pdparams"),
    ],
)
def test_a_wrong_option_writes_nothing(belt_run, frames, command, tmp_path, options, message):
    done = command("explain", belt_run, frames, "--out", tmp_path / "out", *options)
    assert done.status == 2 and message in done.err and not (tmp_path / "out").exists()


def test_a_box_outside_some_pictures_skips_those(belt_run, frames, command, tmp_path):
    for name in ("0.jpg", "b.jpg"):
        write_image(frames / name, SCENES[0][0][:90, :160])
    done = command("explain", belt_run, frames, "--out", tmp_path / "out", "--class", "miner", "--box", "200,0,600,300")
    assert done.status == 0 and "b.jpg is skipped" in done.err and "3 of 5" in done.err
    assert ["skipped" in line for line in lines_in(tmp_path / "out")] == [True, False, False, True, False]


def test_an_out_that_cannot_be_made(belt_run, frames, command):
    done = command("explain", belt_run, frames, "--out", frames / "a.jpg" / "out")
    assert done.status == 2 and "cannot be created" in done.err


def test_what_is_no_run_or_no_picture(belt_run, frames, command, tmp_path):
    for name in ("bundle.yml", "clip.mp4"):
        (tmp_path / name).touch()
    for run, source, message in [
        (tmp_path, frames, "Give the run that it was exported from"),
        (frames, frames, "it is not a run"),
        (belt_run, tmp_path / "clip.mp4", "data frames"),
        (belt_run, tmp_path / "absent.jpg", "no such file"),
    ]:
        done = command("explain", run, source, "--out", tmp_path / "out")
        assert done.status == 2 and message in done.err


@pytest.mark.parametrize(
    "name",
    [name if name.endswith("/edge") else pytest.param(name, marks=pytest.mark.slow) for name in shipped_names()],
)
def test_a_gradient_reaches_the_default_layer_of_every_shipped_config(name, scenes, tmp_path):
    data = scenes(name.partition("/")[0])
    size_hw = (320, 320) if name.endswith("ssd") else (128, 160)
    run = train(name, data, tmp_path / "run", size_hw=size_hw, pretrained="none", device="cpu", dry_run=True)
    weights = random_weights(run, tmp_path / "random.pdparams")
    if Run(run).config.get("architecture", "ObstacleYOLO") != "ObstacleYOLO":
        with pytest.raises(InputError, match="end in NMS"):
            Explainer(run, weights=weights, device="cpu")
        return
    explainer = Explainer(run, weights=weights, device="cpu")
    look, taps = explainer.look(SCENES[0][0])
    maps = grad_cam(look.output.sum(), taps)
    assert maps and all(np.isfinite(each).all() and min(each.shape) > 1 for each in maps)
    assert draw_sheet(SCENES[0][0], explainer(SCENES[0][0])).any()


@pytest.mark.gpu
def test_a_card_gives_the_same_maps(explainer, belt_run):
    expected = explainer(SCENES[0][0]).maps
    for ours, theirs in zip(expected, Explainer(belt_run, device="gpu")(SCENES[0][0]).maps, strict=True):
        assert np.abs(ours.heat.astype(int) - theirs.heat).mean() < 2
