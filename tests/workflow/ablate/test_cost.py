import numpy as np
import paddle
import pytest
from paddle import nn

from paddlemine.toolkit.config import find_config, override, read_config, task_of
from paddlemine.workflow.ablate.cost import count, latencies, learned, total
from paddlemine.workflow.toolkits import toolkit_for


class Small(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.norm = nn.Conv2D(3, 8, 3, 2, 1), nn.BatchNorm2D(8)
        self.grouped = nn.Conv2D(8, 8, 3, padding=1, groups=4, bias_attr=False)
        self.up, self.linear, self.unused = nn.Conv2DTranspose(8, 2, 2, 2), nn.Linear(2, 5), nn.Linear(7, 7)

    def forward(self, x):
        return self.linear(self.up(self.grouped(self.grouped(self.norm(self.first(x))))).mean([2, 3]))


def test_counts_equal_a_hand_count():
    network = Small()
    counts = count(network, lambda: network(paddle.zeros([1, 3, 12, 20])))
    assert counts.macs == 6 * 10 * (8 * 3 * 9 + 2 * (8 * 2 * 9) + 8 * 2 * 4) + 2 * 5
    assert counts.parameters == (216 + 8) + 16 + 144 + (64 + 2) + (10 + 5)
    assert total(learned(network)) == counts.parameters + 56
    assert not any(layer._forward_post_hooks for layer in network.sublayers())


def counted(name, overrides, side):
    override(config := read_config(find_config(name)), overrides)
    toolkit = toolkit_for(task_of(config, name))
    network = toolkit.build(config)
    network.eval()
    with paddle.no_grad():
        return count(network, lambda: toolkit.raw_outputs(network)(paddle.zeros([1, 3, side, side])))


@pytest.mark.parametrize(("row", "gmacs"), [("yolov5s", 7.90), ("p2", 13.46), ("simam", 17.21)])
def test_the_detectors_multiply_accumulates_equal_the_layer_arithmetic(row, gmacs):
    """At 640×640, which has a hundred times the cells of 64×64."""
    assert 100 * counted(f"obstacle/ablation/{row}", [], 64).macs / 1e9 == pytest.approx(gmacs, abs=0.005)


def test_heads_that_only_training_runs_are_left_out():
    assert counted("track/paper", ["model.num_classes=2"], 64).parameters == 6_732_494


def test_rows_are_timed_in_turns():
    order = []
    times = latencies({name: lambda name=name: order.append(name) for name in "ab"})
    assert set(times) == {"a", "b"} and np.count_nonzero(np.array(order[1:]) != order[:-1]) >= 9
