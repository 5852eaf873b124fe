import numpy as np
import paddle
import pytest

from paddlemine.nn.ca import CA
from paddlemine.nn.simam import SimAM
from paddlemine.nn.ssh import SSH


def test_simam_worked_example():
    got = SimAM()(paddle.to_tensor([[[[1, 2], [3, 6]]]], "float64")).numpy()[0, 0]
    np.testing.assert_allclose(got, [[0.671346, 1.269927], [1.867378, 4.365187]], atol=1e-5)


@pytest.mark.parametrize("side", [1, 3])
def test_simam_scales_a_constant_map(side):
    np.testing.assert_allclose(SimAM()(paddle.full([1, 2, side, side], 3.0)).numpy(), 3 * 0.622459, atol=1e-5)


def test_ssh_sees_three_five_and_seven_cells():
    paddle.seed(0)
    block, x = SSH(32), paddle.zeros([1, 32, 11, 11])
    block.eval()
    x[:, :, 5, 5] = 1
    reached = block(x).numpy()[0] != 0
    assert [part.any((0, 1)).sum() for part in np.split(reached, [16, 24])] == [3, 5, 7]
    assert sum(weight.size for weight in SSH(128).parameters() if weight.trainable) == 138_624


def test_ca_gates_by_row_and_by_column():
    paddle.seed(0)
    x = paddle.rand([2, 16, 5, 7]) + 0.5
    gate = (CA(16)(x) / x).numpy()
    np.testing.assert_allclose(gate * gate[..., :1, :1], gate[..., :1] * gate[..., :1, :], rtol=1e-4)
    assert gate.std(2).max() > 1e-3 and gate.std(3).max() > 1e-3
