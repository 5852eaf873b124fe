"""Whether two rows differ by more than the spread between their seeds explains."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import stdtrit

CONFIDENCE = 0.95
BETTER, WORSE, WITHIN, UNKNOWN = "better", "worse", "within the spread", "too few seeds"


class Comparison(NamedTuple):
    difference: float
    interval: tuple[float, float] | None
    verdict: str


def compare(scores: Sequence[float], reference: Sequence[float], frames: int) -> Comparison:
    """Welch's interval for the difference of the means, which allows each row its own spread.

    Seeds that tie on a few `frames` do not show that there is no spread, so they count as half a frame's share.
    """
    difference, rows = statistics.fmean(scores) - statistics.fmean(reference), (scores, reference)
    if min(map(len, rows)) < 2:
        return Comparison(difference, None, UNKNOWN)
    errors = [(statistics.variance(row) or (0.5 / frames) ** 2) / len(row) for row in rows]
    freedom = sum(errors) ** 2 / sum(error**2 / (len(row) - 1) for error, row in zip(errors, rows, strict=True))
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(sum(errors))
    verdict = WITHIN if abs(difference) <= margin else BETTER if difference > 0 else WORSE
    return Comparison(difference, (difference - margin, difference + margin), verdict)
