"""95% intervals by a block bootstrap: neighbouring frames show the same scene, so they are resampled together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from paddlemine.data.names import in_order
from paddlemine.runtime.evidence import Evidence, known_mean, plain, share, weighted

ROUNDS, SEED = 1000, 0
MIN_BLOCKS = 5  # with evidence in fewer, there is no interval
MIN_BLOCK_FRAMES = 5
Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float | None  # None without evidence
    interval: tuple[float, float] | None


def neighbour_order(names: Sequence[str]) -> np.ndarray:
    """By file name, which joins a sequence that was sorted into class folders. Where names repeat, by folder first."""
    files = [PurePosixPath(name).name for name in names]
    keys = [in_order(name) for name in (files if len(set(files)) == len(files) else names)]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), int)


def _cut(order: np.ndarray, count: int, frames: int) -> np.ndarray:
    """The block of each of `frames` when those in `order` are cut into `count` runs; -1 for the others."""
    groups = np.full(frames, -1)
    groups[order] = np.arange(len(order)) * count // max(1, len(order))
    return groups


def _draw(count: int, seed: int) -> np.ndarray:
    """(1 + ROUNDS, count): how often each round counts each block. The first round is the frames as they are."""
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), ROUNDS)
    return np.vstack([np.ones(count), draws])


def _student(rounds: np.ndarray, blocks: int) -> tuple[float, float]:
    """Student's interval from the rounds' spread, on the arcsine scale. With few blocks, percentiles are too narrow."""
    quantile = Z + 2.4 / (blocks - 1) + 3.4 / (blocks - 1) ** 2  # within 0.01 of Student's, from 5 blocks up
    angles = np.arcsin(np.sqrt(rounds.clip(0, 1)))
    reach = quantile * np.nanstd(angles[1:]) * (blocks / (blocks - 1)) ** 0.5
    low, high = np.sin(np.clip([angles[0] - reach, angles[0] + reach], 0, np.pi / 2)) ** 2
    return float(low), float(high)


def _wilson(value: float, count: int) -> tuple[float, float]:
    centre, reach = count * value + Z * Z / 2, Z * (count * value * (1 - value) + Z * Z / 4) ** 0.5
    return max(0, (centre - reach) / (count + Z * Z)), min(1, (centre + reach) / (count + Z * Z))


@dataclass
class Bootstrap:
    """Arrays of rounds hold the frames as they are first, and then the ROUNDS resamplings."""

    evidence: Evidence
    order: np.ndarray  # the frames taken, neighbours together
    blocks: np.ndarray  # each frame's block in the whole split, -1 for a frame not taken
    groups: np.ndarray  # what is resampled: `blocks`, unless `within` cut them finer
    weights: np.ndarray  # (1 + ROUNDS, groups)

    @classmethod
    def of(cls, evidence: Evidence, order: np.ndarray) -> "Bootstrap":
        """About √n blocks of √n frames."""
        frames = len(order)
        count = max(1, min(frames // MIN_BLOCK_FRAMES, round(frames**0.5)))
        blocks = _cut(order, count, frames)
        return cls(evidence, order, blocks, blocks, _draw(count, SEED))

    def within(self, chosen: np.ndarray) -> "Bootstrap":
        """Of some frames. If they lie in too few blocks, they have rounds for a rough comparison, but no interval."""
        order, blocks = self.order[chosen[self.order]], np.where(chosen, self.blocks, -1)
        if self.support(chosen) >= MIN_BLOCKS:
            return Bootstrap(self.evidence, order, blocks, blocks, self.weights)
        count = min(len(order), 2 * MIN_BLOCKS)
        weights = _draw(count, SEED + 1 + order[0])  # not in step with any other part
        return Bootstrap(self.evidence, order, blocks, _cut(order, count, len(blocks)), weights)

    def support(self, frames: np.ndarray | None = None) -> int:
        """In how many blocks these frames lie."""
        blocks = self.blocks if frames is None else self.blocks[frames]
        return len(np.unique(blocks[blocks >= 0]))

    @cached_property
    def score_rounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The headline score (1 + ROUNDS,), and each class's (1 + ROUNDS, classes)."""
        return self.evidence.rescore(self.groups, self.weights)

    def found_rounds(self, objects: np.ndarray) -> np.ndarray:
        counts = np.column_stack([objects["found"], np.ones(len(objects))])
        return share(*weighted(counts, self.groups[objects["frame"]], self.weights).T)

    def found(self, objects: np.ndarray) -> Estimate:
        """Never narrower than Wilson's interval: 20 found of 20 always resample to 100%, which they do not prove."""
        objects = objects[self.blocks[objects["frame"]] >= 0]
        rounds, blocks = self.found_rounds(objects), self.support(objects["frame"])
        if blocks < MIN_BLOCKS:
            return Estimate(plain(rounds[0]), None)
        lows, highs = zip(_student(rounds, blocks), _wilson(float(rounds[0]), len(objects)), strict=True)
        return Estimate(float(rounds[0]), (min(*lows, float(rounds[0])), max(*highs, float(rounds[0]))))

    def score(self, class_id: int | None = None) -> Estimate:
        """A class's score, or else the headline. One that no resampling moves has no interval."""
        evidence = self.evidence
        if evidence.score_key == evidence.found_key:
            return self.found(evidence.objects if class_id is None else evidence.objects_of(class_id))
        rounds, per_class = self.score_rounds
        if class_id is not None:
            rounds = per_class[:, class_id]
        elif len(self.order) < len(self.blocks):  # a class that a part lacks would count as 0 for one stray pixel
            rounds = known_mean(per_class[:, evidence.labelled[self.order].any(0)])
        blocks = self.support(evidence.objects["frame"] if class_id is None else evidence.labelled[:, class_id])
        low, high = _student(rounds, blocks) if blocks >= MIN_BLOCKS else (0, 0)
        return Estimate(plain(rounds[0]), (low, high) if high - low > 1e-9 else None)

    def to_json(self, headline: str, classes: Sequence[str]) -> dict[str, Any]:
        def listed(estimate: Estimate) -> list[float] | None:
            return list(estimate.interval) if estimate.interval else None

        per_class = {
            name: {
                self.evidence.score_key: listed(self.score(index)),
                self.evidence.found_key: listed(self.found(self.evidence.objects_of(index))),
            }
            for index, name in enumerate(classes)
        }
        return {"level": 0.95, "blocks": self.support(), headline: listed(self.score()), "per_class": per_class}
