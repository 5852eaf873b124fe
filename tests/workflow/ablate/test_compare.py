import numpy as np
import pytest
from scipy import stats

from paddlemine.workflow.ablate.compare import BETTER, UNKNOWN, WITHIN, WORSE, compare


def test_the_interval_is_welchs():
    scores, reference = [0.71, 0.74, 0.72], [0.60, 0.66, 0.61, 0.65]
    expected = stats.ttest_ind(scores, reference, equal_var=False).confidence_interval()
    assert compare(scores, reference, 100).interval == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("scores", "reference", "verdict"),
    [
        ([0.80, 0.81, 0.82], [0.70, 0.71, 0.72], BETTER),
        ([0.70, 0.71, 0.72], [0.80, 0.81, 0.82], WORSE),
        ([0.80, 0.83], [0.76, 0.79], WITHIN),  # every seed is ahead, and two seeds still prove nothing
        ([0.9], [0.1, 0.1], UNKNOWN),
        ([1.0] * 3, [1.0] * 3, WITHIN),
        ([40 / 40] * 3, [39 / 40] * 3, WITHIN),  # ties, one frame apart
        ([40 / 40] * 3, [30 / 40] * 3, BETTER),
    ],
)
def test_verdicts(scores, reference, verdict):
    assert compare(scores, reference, 40).verdict == verdict


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_equal_rows_differ_at_most_once_in_twenty(seeds):
    pairs = np.random.default_rng(0).normal(0.7, 0.02, (1000, 2, seeds)).tolist()
    assert np.mean([compare(*pair, 100).verdict != WITHIN for pair in pairs]) < 0.06
