"""A warning level for each reading, from a seam's thresholds."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import numpy as np
import yaml
from pydantic import AfterValidator, BeforeValidator, Field

from paddlemine.common.text import Schema, TextLoader, read_yaml, validate
from paddlemine.heating.grid import TEXT
from paddlemine.heating.headers import LEAST_PPM, PERCENT
from paddlemine.heating.indices import Gases, column, graham, indices, nitrogen

Raised = Literal["check", "heating", "serious", "fire"]
LEVELS = ("normal", *get_args(Raised))
UNKNOWN = "unknown"
MARKERS = ("co", "c2h4", "c2h2", "h2")
MOST_OXYGEN, MOST_IN_ALL = 23.5 * PERCENT, 105 * PERCENT


def _rising(steps: dict[Raised, float]) -> dict[Raised, float]:
    limits = [steps[level] for level in LEVELS if level in steps]
    if limits != sorted(set(limits)):
        raise ValueError(f"the thresholds must rise in the order {', '.join(LEVELS[1:])}")
    return steps


Limit = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Steps = Annotated[dict[Raised, Limit], AfterValidator(_rising)]


class Thresholds(Schema):
    """A level starts at its threshold; one of 0 means any that is detected. `{}` switches a quantity off."""

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    graham: Steps = Field(default={"check": 0.4, "heating": 1, "serious": 2, "fire": 3})
    co_ppm: Steps = Field(default={"check": 24})
    c2h4_ppm: Steps = Field(default={"serious": 0})
    c2h2_ppm: Steps = Field(default={"fire": 0})
    h2_ppm: Steps = Field(default={})
    co_co2: Steps = Field(default={})
    c2h4_c2h6: Steps = Field(default={})
    temperature_c: Steps = Field(default={"check": 70, "heating": 100, "serious": 150})


class _Literally(TextLoader):
    """YAML would let a repeated key replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError(f"a key is given twice, in the block from line {node.start_mark.line + 1}.")
        return mapping


def read_thresholds(path: Path) -> Thresholds:
    remedy = "Write a line for each quantity, such as `graham: {check: 0.4, heating: 1, serious: 2, fire: 3}`."
    return validate(Thresholds, read_yaml(path, loader=_Literally), path, remedy)


def _rank(values: np.ndarray, steps: dict[Raised, float]) -> np.ndarray:
    rank = np.zeros(len(values), np.int8)
    for number, level in enumerate(LEVELS):
        if level in steps:
            rank[(values >= steps[level]) & (values > 0)] = number
    return rank


def listed(flags: dict[str, np.ndarray], count: int) -> np.ndarray:
    """For each of `count` readings, the names of its true flags as one text."""
    bits = sum((flag.astype(np.int64) << bit for bit, flag in enumerate(flags.values())), np.zeros(count, np.int64))
    kinds, kind = np.unique(bits, return_inverse=True)
    texts = ["; ".join(name for bit, name in enumerate(flags) if each >> bit & 1) for each in kinds.tolist()]
    return np.array(texts, object)[kind].astype(TEXT)


def _doubts(gases: Gases, ceilings: Gases, values: Gases, steps: dict[str, dict]) -> dict[str, np.ndarray]:
    """Why a reading could deserve a higher level than it shows."""
    co, o2, (n2, estimated) = column(gases, "co"), column(gases, "o2"), nitrogen(gases)
    needs = {"co"} | {gas for gas in MARKERS if steps[f"{gas}_ppm"] and gas in gases}
    needs |= {gas for ratio in ("co_co2", "c2h4_c2h6") if steps[ratio] for gas in ratio.split("_")}
    needs |= {"o2"} if steps["graham"] else set()
    doubts = {f"no {gas.upper()}": np.isnan(column(gases, gas)) for gas in sorted(needs)}
    doubts |= {f"{gas.upper()} over range": np.isinf(ceiling) for gas, ceiling in ceilings.items()}
    for gas in ("co", "co2"):
        doubts[f"{gas.upper()} implausible"] = (column(gases, gas) > 0) & (column(gases, gas) < LEAST_PPM[gas])
    doubts["O2 implausible"] = (o2 < LEAST_PPM["o2"]) | (o2 > MOST_OXYGEN)  # a dead analyser logs 0
    doubts["gases add up to over 100%"] = np.nansum(list(gases.values()), axis=0) > MOST_IN_ALL
    # Without CO the ratios are 0, whatever lies below the line.
    for name, above in {"graham": co, "co_co2": co, "c2h4_c2h6": column(gases, "c2h4")}.items():
        if steps[name]:
            doubts[f"{name} undefined"] = np.isnan(values[name]) & (above > 0)
    most = {f"{gas}_ppm": column(ceilings, gas) for gas in MARKERS} | {"graham": graham(column(ceilings, "co"), o2, n2)}
    for name, ceiling in most.items():
        limits = {level: limit for level, limit in steps[name].items() if limit > 0}
        # `<24` is under a threshold of 24.
        doubts[f"detection limit above {name}"] = _rank(np.nextafter(ceiling, 0), limits) > _rank(values[name], limits)
    if steps["graham"]:  # a main gas that is missing passes for nitrogen, which lowers the ratio
        for gas in {"co2", "ch4"} & set(gases):
            doubts[f"no {gas.upper()}"] = doubts.get(f"no {gas.upper()}", False) | (np.isnan(gases[gas]) & estimated)
    return dict(sorted(doubts.items()))


def judge(
    gases: Gases,
    ceilings: Gases,
    temperature: np.ndarray,
    too_hot: np.ndarray,
    thresholds: Thresholds,
    measured: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """`level` is the highest that any quantity gives, and `reason` names those. With `doubts` it is never normal.

    `too_hot` marks the readings whose gases are past the hot end of what the model was fitted on.
    `measured` is the table's own temperature in °C, which raises a level as the predicted one does.
    """
    steps = thresholds.model_dump(exclude={"format"})
    values = indices(gases) | {f"{gas}_ppm": column(gases, gas) for gas in MARKERS} | {"temperature_c": temperature}
    ranks = {name: _rank(values[name], limits) for name, limits in steps.items()}
    if measured is not None:
        ranks["measured temperature"] = _rank(measured, steps["temperature_c"])
    rank = np.max(list(ranks.values()), axis=0)
    doubts = _doubts(gases, ceilings, values, steps)
    if steps["temperature_c"]:
        doubts |= {"no temperature": np.isnan(temperature), "beyond the model's range": too_hot}
    unknown = (rank == 0) & np.any(list(doubts.values()), axis=0)
    return {
        "level": np.array([*LEVELS, UNKNOWN], object)[np.where(unknown, len(LEVELS), rank)].astype(TEXT),
        "reason": listed({name: (own == rank) & (rank > 0) for name, own in ranks.items()}, len(rank)),
        "doubts": listed(doubts, len(rank)),
    }
