import numpy as np
import paddle
import pytest

from paddlemine.nn.cfca import CFCA
from paddlemine.nn.eca import ECA


def test_worked_example():
    block = CFCA(4)
    for branch, kernel in zip(block.branches, [[0.1, 0.2, 0.3], [-0.1] * 5, [0.05] * 7], strict=True):
        branch.conv.weight.set_value(np.float32([[[kernel]]]))
    x = paddle.to_tensor([1.0, 2, 3, 4]).reshape([1, 4, 1, 1])
    np.testing.assert_allclose(block.logits(x).numpy().ravel(), [0.7, 0.9, 1.5, 0.7], atol=1e-5)
    np.testing.assert_allclose(block(x).numpy().ravel(), [0.668188, 1.421899, 2.452723, 2.672751], atol=1e-5)


def test_it_equals_one_kernel_of_seven_taps():
    block, single, x = CFCA(16), ECA(16, 7), paddle.randn([2, 16, 3, 5]) + 1
    three, five, seven = (branch.conv.weight.numpy().ravel() for branch in block.branches)
    single.conv.weight.set_value((np.pad(three, 2) + np.pad(five, 1) + seven).reshape(1, 1, 1, 7))
    np.testing.assert_allclose(block(x).numpy(), single(x).numpy(), atol=1e-5)


@pytest.mark.parametrize(("kernels", "taps"), [((3, 5, 7), 7), ((9, 3), 9), ((3, 3), 3)])
def test_folding_leaves_one_kernel_and_the_same_output(kernels, taps):
    block, x = CFCA(16, kernels), paddle.randn([2, 16, 3, 5]) + 1
    before = block(x).numpy()
    assert not block.is_repped
    block.re_parameterize()
    assert block.is_repped
    assert [int(weight.size) for weight in block.parameters()] == [taps]
    np.testing.assert_allclose(block(x).numpy(), before, atol=1e-5)


def test_every_branch_learns():
    block = CFCA(8)
    block(paddle.rand([2, 8, 2, 2])).sum().backward()
    assert [int((weight.grad != 0).sum()) for weight in block.parameters()] == [3, 5, 7]
