import numpy as np
import paddle
import pytest

from paddlemine.nn.eca import ECA


def test_logits_are_an_unflipped_convolution_along_the_channels_of_each_sample():
    block, pooled = ECA(6, 5), np.random.default_rng(0).normal(size=(2, 6)).astype("float32")
    expected = [np.correlate(row, block.conv.weight.numpy().ravel(), "same") for row in pooled]
    logits = block.logits(paddle.to_tensor(pooled[:, :, None, None]))
    assert logits.shape == [2, 6, 1, 1]
    np.testing.assert_allclose(logits.numpy()[:, :, 0, 0], expected, atol=1e-6)


def test_the_gate_comes_from_the_mean_of_the_map():
    block = ECA(2)
    block.conv.weight.set_value(np.float32([[[[0, 1, 0]]]]))
    x = np.float32([[[[0, 2]], [[-4, 0]]]])
    np.testing.assert_allclose(block(paddle.to_tensor(x)).numpy().ravel(), [0, 1.462117, -0.476812, 0], atol=1e-5)


@pytest.mark.parametrize("size", [0, -1, 4])
def test_a_kernel_without_a_centre_is_refused(size):
    with pytest.raises(ValueError, match="odd"):
        ECA(8, size)
