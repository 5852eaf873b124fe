import numpy as np
import paddle
import pytest
from scipy import ndimage, special

from paddlemine.seg.losses import BalancedLoss, DetailLoss
from paddlemine.seg.losses.detail import detail_target, ssim

rng = np.random.default_rng(0)


def test_ssim_worked_example():
    assert ssim(paddle.full([1, 1, 16, 16], 0.5), paddle.ones([1, 1, 16, 16])).item() == pytest.approx(
        0.800016, abs=1e-5
    )


def test_ssim_equals_scikit_image():
    from skimage.metrics import structural_similarity

    a = rng.random((24, 31), np.float32)
    b = (a + rng.random((24, 31), np.float32)) / 2
    expected = structural_similarity(a, b, data_range=1, gaussian_weights=True, use_sample_covariance=False)
    assert ssim(paddle.to_tensor(a), paddle.to_tensor(b)).item() == pytest.approx(expected, abs=1e-5)


def test_the_detail_target_is_stdcs_mix_of_three_strides():
    labels = np.zeros((32, 48), np.int64)
    labels[9:22, 13:40] = 1
    edges = ndimage.convolve(labels, [[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], mode="constant") > 0.1
    mixed = sum(tenths * np.kron(edges[::s, ::s], np.ones((s, s))) for s, tenths in [(1, 6), (2, 3), (4, 1)])
    target, known = detail_target(labels)
    assert (target == (mixed > 1)).all() and target.any() and known.all()


def test_unlabelled_pixels_make_no_edge_and_get_no_gradient():
    labels = np.zeros((1, 32, 32), np.int64)
    labels[0, 8:20, 8:20] = 255
    target, known = detail_target(labels[0])
    assert not target.any() and not known[7:21, 7:21].any()
    logits = paddle.randn([1, 1, 32, 32])
    logits.stop_gradient = False
    DetailLoss()(logits, paddle.to_tensor(labels)).backward()
    assert ((logits.grad.numpy()[0, 0] != 0) == known).all()


def test_the_detail_loss_ignores_the_seed_and_vanishes_when_right():
    labels = np.zeros((1, 32, 32), np.int64)
    labels[0, 8:20, 8:20] = 1
    right = paddle.to_tensor(40.0 * detail_target(labels[0])[0][None, None] - 20, "float32")
    for seed in (1, 2):
        paddle.seed(seed)
        assert DetailLoss()(right, paddle.to_tensor(labels)).item() == pytest.approx(0, abs=1e-3)
        assert DetailLoss()(-right, paddle.to_tensor(labels)).item() > 10


@pytest.mark.parametrize("rarity", [0, 0.5])
def test_the_balanced_loss_is_cross_entropy_plus_dice_of_the_resized_logits(rarity):
    logits, labels = paddle.randn([2, 4, 4, 6]), rng.choice([0, 0, 0, 1, 2, 255], (2, 32, 48))
    resized = paddle.nn.functional.interpolate(logits, [32, 48], mode="bilinear").numpy().transpose(0, 2, 3, 1)
    p, truth = special.softmax(resized[labels != 255], 1), np.eye(4)[labels[labels != 255]]
    dice = (2 * (p * truth).sum(0) + 1) / ((p + truth).sum(0) + 1)
    expected = np.average(-np.log((p * truth).sum(1)), weights=(truth @ truth.mean(0)) ** -rarity) + 1 - dice[:3].mean()
    assert BalancedLoss(step=1, rarity=rarity)(logits, paddle.to_tensor(labels)).item() == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize(("loss", "channels"), [(BalancedLoss(), 3), (DetailLoss(), 1)])
def test_a_batch_without_a_labelled_pixel_costs_nothing(loss, channels):
    assert loss(paddle.randn([1, channels, 4, 4]), paddle.full([1, 32, 32], 255, "int64")).item() == pytest.approx(
        0, abs=1e-4
    )
