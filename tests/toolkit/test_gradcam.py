import numpy as np
import paddle
import pytest
from paddle import nn
from scipy import ndimage

from paddlemine.runtime.spec import Preprocess
from paddlemine.toolkit.gradcam import grad_cam, in_frame, reached, samples_corners, tapped

MAPS = [[[[1.0, 2], [3, 4]], [[4, 0], [1, 1]]]]


def preprocess(size_hw, pad=None):
    return Preprocess(size_hw=size_hw, pad=pad, mean=(0, 0, 0), std=(1, 1, 1))


def test_a_case_worked_by_hand():
    """s = Σ A₀² − 10 Σ A₁ has the mean gradients 5 and −10, and 5 A₀ − 10 A₁ is [[−35, 10], [5, 10]]."""
    network = nn.Sequential(("features", nn.Identity()))
    with tapped(network, ["features"], (2, 2)) as taps:
        (first, second), stretch = network(paddle.to_tensor(MAPS))[0], preprocess((2, 2))
    assert in_frame(grad_cam((first**2).sum() - 10 * second.sum(), taps), stretch, (2, 2)).tolist() == [
        [0, 1],
        [0.5, 1],
    ]
    assert in_frame(grad_cam(-second.sum(), taps), stretch, (2, 2)).tolist() == [[0, 0], [0, 0]]
    assert network(paddle.to_tensor(MAPS)).stop_gradient, "the hook was left on the network"


def test_each_level_of_a_neck_counts_alike_and_an_unused_one_not_at_all():
    class Neck(nn.Layer):
        def forward(self, x):
            return [x, *(nn.functional.avg_pool2d(x, stride) for stride in (2, 4, 8))]

    network = nn.Sequential(("neck", Neck()))
    with tapped(network, ["neck"], (8, 8)) as taps:
        fine, middle, _, _ = network(paddle.ones([1, 1, 8, 8]))
    scalar = fine[0, 0, 0, 0] + middle[0, 0, 0, 0]
    assert (len(taps), len(reached(scalar, taps))) == (3, 2)
    assert [(each.shape, each.max()) for each in grad_cam(scalar, taps)] == [((8, 8), 1), ((4, 4), 1)]


@pytest.mark.parametrize("pad", [None, 0])
@pytest.mark.parametrize("frame_hw", [(270, 1100), (1100, 270), (333, 517), (1080, 1920), (100, 130)])
def test_a_map_lands_on_the_pixels_that_made_it(frame_hw, pad):
    (height, width), resize = frame_hw, preprocess((256, 320), pad)
    centre, (y, x) = (0.7 * height, 0.75 * width), np.ogrid[:height, :width]
    spot = 255 * np.exp(-(((y - centre[0]) / height) ** 2 + ((x - centre[1]) / width) ** 2) / 0.006)
    frame = np.dstack([spot] * 3).astype(np.uint8)
    cells = resize(frame)[..., 1].reshape(64, 4, 80, 4).mean((1, 3), np.float32)
    if pad is not None:  # heat in the padding is in no pixel of the frame, and must not set the scale
        rows, columns = (-(-side // 4) for side in resize.content_hw(frame_hw))
        cells[rows + 1 :] = cells[:, columns + 1 :] = 1000
    heat = in_frame([cells], resize, frame_hw)
    assert heat.shape == frame_hw and heat.max() == 1
    assert ndimage.center_of_mass(heat) == pytest.approx(centre, abs=0.3)


@pytest.mark.parametrize(("kernel", "padding"), [(3, 1), (2, 0)])
def test_a_strided_network_does_not_move_the_map(kernel, padding):
    ones = nn.initializer.Constant(1)
    network = nn.Sequential(*(nn.Conv2D(1, 1, kernel, 2, padding, weight_attr=ones) for _ in range(4)))
    y, x = np.ogrid[:192, :256]
    spot = np.exp(-((y - 83) ** 2 + (x - 141) ** 2) / 600).astype(np.float32)
    cells = network(paddle.to_tensor(spot[None, None])).numpy()[0, 0]
    heat = in_frame([cells], preprocess(spot.shape), spot.shape, samples_corners(network))
    assert ndimage.center_of_mass(heat) == pytest.approx((83, 141), abs=0.75)  # half a cell is 8
