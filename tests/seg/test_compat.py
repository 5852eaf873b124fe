"""Each of these fails on paddleseg 2.8.0 without its repair."""

import numpy as np
import paddle
import pytest
from scipy import special

from paddlemine.seg.compat import AlignedModule, CrossEntropyLoss, DeployConfig, OhemCrossEntropyLoss, loop, metrics

rng = np.random.default_rng(0)
LOGITS, LABELS = 3 * rng.standard_normal((2, 3, 8, 8), np.float32), rng.choice([0, 1, 2, 255], (2, 8, 8))
TRUTH = LABELS[LABELS != 255]
P = special.softmax(LOGITS.transpose(0, 2, 3, 1)[LABELS != 255], 1)[np.arange(len(TRUTH)), TRUTH]


def value(loss):
    return loss(paddle.to_tensor(LOGITS), paddle.to_tensor(LABELS)).item()


@pytest.mark.parametrize("min_kept", [5, 90, 1000])
def test_ohem(min_kept):
    kept = P if min_kept >= len(P) else P[np.less(P, max(0.7, np.sort(P)[min_kept - 1]))]
    assert value(OhemCrossEntropyLoss(min_kept=min_kept)) == pytest.approx(-np.log(kept).mean(), rel=1e-4)


@pytest.mark.parametrize("weight", [None, [1.0, 2.0, 5.0]])
def test_cross_entropy(weight):
    expected = np.average(-np.log(P), weights=weight and np.array(weight)[TRUTH])
    assert value(CrossEntropyLoss(weight)) == pytest.approx(expected, rel=1e-4)


def test_areas():
    areas = metrics.calculate_area(paddle.to_tensor([[[0, 1, 1, 2]]]), paddle.to_tensor([[[0, 1, 0, 255]]]), 3)
    assert [area.tolist() for area in areas] == [[1, 1, 0], [1, 2, 0], [2, 1, 0]]


def test_the_stock_loop_logs_evaluates_and_saves(tmp_path, scenes):
    from paddleseg.cvlibs import Config, SegBuilder

    from paddlemine.workflow.train import train

    run = train("belt/edge", scenes("belt"), tmp_path / "run", size_hw=(64, 64), pretrained="none", dry_run=True)
    stock = SegBuilder(Config(str(run / "config.yml")))
    arguments = {"losses": stock.loss, "save_dir": str(tmp_path), "iters": 2, "log_iters": 1}
    loop.train(stock.model, stock.train_dataset, stock.val_dataset, stock.optimizer, **arguments)
    assert (tmp_path / "best_model" / "model.pdparams").is_file()


def test_the_stock_deploy_scripts_settings_open_a_bundle(belt_bundle):
    config = paddle.inference.Config(str(belt_bundle / "model.json"), str(belt_bundle / "model.pdiparams"))
    config.enable_memory_optim()
    assert paddle.inference.create_predictor(config).get_input_names() == ["x"]


def test_a_stock_deploy_file_finds_the_model_that_paddle_3_wrote(tmp_path):
    (tmp_path / "deploy.yaml").write_text("Deploy: {model: model.pdmodel, transforms: []}", encoding="utf-8")
    assert DeployConfig(str(tmp_path / "deploy.yaml")).model == str(tmp_path / "model.json")


def test_sfnet_samples_where_its_flow_points():
    features, flow = paddle.arange(15, dtype="float32").reshape([1, 1, 3, 5]), paddle.zeros([1, 2, 3, 5])
    flow[:, 0] = 2.5  # divided by the width, that is 0.5: one cell of a grid from -1 to 1
    warped = AlignedModule(1, 1).flow_warp(features, flow, paddle.shape(features)[2:])
    np.testing.assert_allclose(warped.numpy()[..., :4], features.numpy()[..., 1:], atol=1e-5)
