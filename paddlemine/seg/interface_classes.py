"""Which two classes of a dataset meet at the coal/rock interface, and which of them lies above."""

import re
from typing import Literal

import numpy as np

from paddlemine.common.console import say
from paddlemine.common.errors import InputError
from paddlemine.common.images import read_labels
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.seg.interface import interface_heights

COAL, ROCK = re.compile("coal|煤", re.IGNORECASE), re.compile("rock|stone|roof|岩|石|顶板", re.IGNORECASE)
HOW = "-o 'paddlemine.interface=[UPPER, LOWER]'"
MASKS = 32


def _likely_pair(classes: list[str]) -> list[str]:
    """Rock first, where the names tell."""
    coal = [name for name in classes if COAL.search(name) and not ROCK.search(name)]
    rock = [name for name in classes if ROCK.search(name) and not COAL.search(name)]
    if len(coal) == len(rock) == 1:
        return rock + coal
    pair = classes if len(classes) == 2 else [name for name in classes if name != "background"]
    return sorted(pair, key=lambda name: (name in coal) - (name in rock))


def choose_interface(data: Dataset, wanted: Literal["auto"] | tuple[str, str], where: str) -> tuple[str, str] | None:
    if wanted != "auto":
        if len(set(wanted) & set(data.classes)) < 2:
            cause = f"paddlemine.interface names {', '.join(wanted)}, which are not two classes of the dataset."
            raise InputError(where, cause, f"Choose from: {', '.join(data.classes)}.")
        return wanted
    if len(pair := _likely_pair(data.classes)) != 2:
        say(f"No interface line: coal and rock cannot be told among {', '.join(data.classes)}. Name them with {HOW}.")
        return None
    first, second = map(data.classes.index, pair)
    samples, above, below = data.samples("train"), 0, 0
    for sample in samples[:: max(1, len(samples) // MASKS)]:
        labels = read_labels(sample.label)
        above += np.isfinite(interface_heights(labels, first, second)).sum()
        below += np.isfinite(interface_heights(labels, second, first)).sum()
    # A seam shows its roof and its floor alike. The roof is the line, unless the frames show mostly floor.
    upper, lower = pair if 2 * above >= below else pair[::-1]
    say(f"Interface line: {upper} above, {lower} below. Change it with {HOW}.")
    return upper, lower
