import math

import numpy as np
import paddle
import pytest

from paddlemine.det import adapter
from paddlemine.det.assigner import match_anchors
from paddlemine.det.losses import QFL, CIoU, SIoU
from paddlemine.runtime.det.layout import Layout


@pytest.mark.parametrize(
    ("predicted", "truth", "loss"),
    [
        ((0, 0, 4, 4), (1, 1, 7, 5), 0.782996),
        ((0, 0, 4, 4), (1, 1, 3, 3), 0.773969),
        ((0, 0, 2, 2), (4, 0, 6, 2), 1.294444),
        ((1, 2, 5, 9), (1, 2, 5, 9), 0),
    ],
)
def test_siou_worked_examples(predicted, truth, loss):
    assert float(SIoU()(*(paddle.to_tensor([box], "float64") for box in (predicted, truth)))) == pytest.approx(
        loss, abs=1e-5
    )


def test_ciou_follows_its_formula():
    iou, aspect = 9 / 31, 4 / math.pi**2 * (math.atan(1.5) - math.atan(1)) ** 2
    got = CIoU()(paddle.to_tensor([[0.0, 0, 4, 4]]), paddle.to_tensor([[1.0, 1, 7, 5]]))
    assert float(got) == pytest.approx(1 - iou + 5 / 74 + aspect**2 / (1 - iou + aspect), abs=1e-5)


@pytest.mark.parametrize("loss", [SIoU(), CIoU()])
@pytest.mark.parametrize("predicted", [(0, 0, 4, 4), (1, 1, 3, 3), (2, 2, 2, 2)])
@pytest.mark.parametrize("truth", [(1, 1, 3, 3), (2, 2, 2, 2)])
def test_coinciding_centres_and_empty_boxes_have_finite_gradients(loss, predicted, truth):
    box = paddle.to_tensor([predicted], "float32", stop_gradient=False)
    value = loss(box, paddle.to_tensor([truth], "float32"))
    value.backward()
    assert np.isfinite(value.numpy()).all() and np.isfinite(box.grad.numpy()).all()


def test_qfl_worked_examples():
    got = QFL()(paddle.to_tensor([0, 2, -1, math.log(4)], "float64"), paddle.to_tensor([0.8, 0, 1, 0.8], "float64"))
    np.testing.assert_allclose(got.numpy(), [0.062383, 1.650078, 0.701868, 0], atol=1e-5)


@pytest.mark.parametrize(
    ("box", "cells"),
    [
        ((13, 17, 23, 27), {(2, 2), (1, 2), (2, 3)}),  # the centre is left of and below its cell's middle
        ((-3, -3, 7, 7), {(0, 0)}),
        ((0, 0, 40, 10), set()),  # four times the anchor
    ],
)
def test_a_box_goes_to_its_cell_and_the_nearer_neighbours(box, cells):
    layout = Layout(strides=(4, 8), anchors=[[(1, 1)], [(200, 200), (10, 10)]])
    _, places = match_anchors(np.array([box], np.float32), layout, (32, 64))
    priors = layout.priors((32, 64))
    assert {tuple(cell) for cell in priors.centre[places] // 8} == cells and (priors.anchor[places] == 10).all()


CROWD = np.random.default_rng(0).uniform(0, 56, (2, 500, 2))


@pytest.mark.parametrize("losses", [(), ("AnchorHead.box_loss=CIoU", "AnchorHead.score_loss=BCE")])
@pytest.mark.parametrize(
    "boxes",
    [np.zeros((2, 1, 4)), np.array([[[5, 5, 5, 30]], [[60, 60, 64, 64]]]), np.dstack([CROWD, CROWD + 8])],
    ids=["no boxes", "zero area", "hundreds"],
)
def test_any_batch_gives_finite_losses_and_gradients(shipped, boxes, losses):
    network = adapter.build(shipped("edge", *losses))
    batch = {"gt_bbox": paddle.to_tensor(boxes, "float32"), "gt_class": paddle.zeros([*boxes.shape[:2], 1], "int32")}
    loss = network({"image": paddle.rand([2, 3, 64, 64]), **batch})["loss"]
    loss.backward()
    assert 0 < float(loss) < math.inf
    assert all(np.isfinite(weight.grad.numpy()).all() for weight in network.parameters() if weight.trainable)
