import numpy as np
import paddle
import pytest

from paddlemine.nn.se import SE


@pytest.mark.parametrize(("channels", "reduction", "count"), [(256, 16, 8192), (512, 32, 16384), (8, 16, 16)])
def test_parameter_count(channels, reduction, count):
    assert sum(int(weight.size) for weight in SE(channels, reduction).parameters()) == count


def test_it_follows_the_formula():
    block, x = SE(8, 2), np.random.default_rng(0).normal(size=(2, 8, 3, 5)).astype("float32")
    squeeze, excite = (weight.numpy()[:, :, 0, 0] for weight in block.parameters())
    gate = 1 / (1 + np.exp(-np.maximum(x.mean((2, 3)) @ squeeze.T, 0) @ excite.T))
    np.testing.assert_allclose(block(paddle.to_tensor(x)).numpy(), x * gate[:, :, None, None], atol=1e-5)
