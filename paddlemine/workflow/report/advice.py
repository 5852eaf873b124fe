"""What to label next. Each rule reads the report's own numbers, and is silent where they show nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from paddlemine.runtime.evidence import known_mean
from paddlemine.workflow.intervals import MIN_BLOCKS, ROUNDS, Bootstrap
from paddlemine.workflow.report.analysis import Analysis, ClassRow
from paddlemine.workflow.report.conditions import MIN_BAND_FRAMES, Band
from paddlemine.workflow.report.words import Word

MIN_FOUND, MIN_PRECISION, MIN_SCORE = 0.9, 0.8, 0.7  # a class under any of these is weak
UNLEARNT = 0.2  # under this share found, or this kappa, a model is hardly better than guessing
MIN_GAP, MIN_CLASS_GAP = 0.05, 0.2  # between some frames or objects and the rest: over all classes, and for one
CHANCE = 0.005  # the share of rounds in which a gap may vanish. It is small, since many gaps are tried
MOST = 0.8  # of the misses: a condition that holds more is likelier their cause than the classes are
MIN_STRESS_LOSS = 0.1
RARE = 0.2  # of the frames
MIN_OBJECTS = 10  # to judge a class by
MAX_WIDTH = 0.2  # of the headline's interval
NAMED = 3  # classes with the same fault get so many entries, and the rest share one


@dataclass
class Advice:
    key: str  # its words are `do KEY` and `why KEY`
    values: dict[str, Any] = field(default_factory=dict)  # a float is a score
    sure: bool = True  # False where the frames are too few to rule out chance
    notes: list[str] = field(default_factory=list)  # the words of further sentences
    misses: int = 0  # how many missed objects lie in the frames, or have the size, that it is about


def _stands(gaps: np.ndarray, least: float) -> bool:
    """Whether a gap, given by its rounds, is at least `least` and stays when the frames are resampled."""
    return bool(gaps[0] >= least and (gaps[1:] <= 0).sum() <= CHANCE * ROUNDS)


def _unlearnt(analysis: Analysis) -> Iterator[Advice]:
    """Then the fault may be the training's, and every class's advice a waste of labelling."""
    tally, kappa = analysis.tally(analysis.objects), analysis.scores.get("kappa")
    if tally.objects < MIN_OBJECTS:
        return
    # With one class in the labels, a single error makes kappa 0.
    guesses = kappa is not None and kappa < UNLEARNT and analysis.evidence.labelled.any(0).sum() > 1
    if guesses or tally.missed > (1 - UNLEARNT) * tally.objects:
        yield Advice("unlearnt")


def _class_fault(row: ClassRow, analysis: Analysis) -> Advice | None:
    """A class's first fault."""
    if row.tally is None or not row.frames:
        return None
    found, precision, score = row.tally.found, row.scores["precision"], row.score
    values = {
        "name": row.name,
        "frames": row.frames,
        "precision": precision,
        "score": score.value,
        "total": analysis.frames,
        "metric": Word(analysis.evidence.score_key),
    }
    notes = ["rare"] if row.frames < RARE * analysis.frames else []
    if row.taken_for is not None and row.taken_for < len(analysis.classes):
        values["other"] = analysis.classes[row.taken_for].name
        notes.append("taken for")
    imprecise = precision is not None and precision < MIN_PRECISION
    if found.value is not None and found.value < MIN_FOUND:
        values |= {"missed": row.tally.missed, "objects": row.tally.objects, "found": found.value}
        sure = bool(found.interval and found.interval[1] < MIN_FOUND)
        return Advice("missed", values, sure, notes + ["false as well"] * imprecise)
    if imprecise:
        return Advice("false", values, score.interval is not None)
    if row.tally.objects and score.value is not None and score.value < MIN_SCORE:
        sure = bool(score.interval and score.interval[1] < MIN_SCORE)
        return Advice("weak", values, sure, notes)
    return None


def _weak_classes(analysis: Analysis, key: str) -> Iterator[Advice]:
    worst = [fault for row in analysis.weakest_first if (fault := _class_fault(row, analysis)) and fault.key == key]
    yield from worst[:NAMED]
    if rest := worst[NAMED:]:
        yield Advice(f"{key} too", {"names": [each.values["name"] for each in rest]}, any(each.sure for each in rest))


def _unfounded(analysis: Analysis) -> Iterator[Advice]:
    """Classes that the model reports and the labels lack, as on footage where nothing happens. The most first."""
    reported = analysis.evidence.confusion.sum(0)
    rows = [row for row in analysis.classes if row.tally and not row.frames and reported[row.id]]
    if rows:
        yield Advice("unfounded", {"names": [row.name for row in sorted(rows, key=lambda row: -reported[row.id])]})


def _small_objects(analysis: Analysis) -> Iterator[Advice]:
    """At the size that best parts the objects missed from those found."""
    candidates = []
    for edge in range(1, len(analysis.sizes)):
        parts = [
            np.concatenate([band.objects for band in bands]) for bands in (analysis.sizes[:edge], analysis.sizes[edge:])
        ]
        if min(map(len, parts)) < MIN_BAND_FRAMES:
            continue
        views = [analysis.whole.within(np.isin(np.arange(analysis.frames), part["frame"])) for part in parts]
        small, large = (view.found_rounds(part) for view, part in zip(views, parts, strict=True))
        if small[0] < MIN_FOUND and _stands(large - small, MIN_GAP):
            values = {
                "side": int(analysis.sizes[edge].low),
                "objects": len(parts[0]),
                "score": small[0],
                "rest": large[0],
            }
            weight = (large[0] - small[0]) * (len(parts[0]) * len(parts[1])) ** 0.5
            candidates.append((weight, Advice("small", values, _sure(*views), misses=analysis.tally(parts[0]).missed)))
    if candidates:
        yield max(candidates, key=lambda candidate: candidate[0])[1]


def _sure(*views: Bootstrap, frames: np.ndarray | None = None) -> bool:
    return all(view.support(frames) >= MIN_BLOCKS for view in views)


def _weak_band(analysis: Analysis, key: str, band: Band) -> Iterator[Advice]:
    """Class by class against the other frames, so that a band is not blamed for holding the hard classes."""
    labelled = analysis.evidence.labelled
    shared = np.minimum(labelled[band.chosen].sum(0), labelled[~band.chosen].sum(0)) >= MIN_BAND_FRAMES
    if not (band.distinct and shared.any()):
        return
    rest = analysis.whole.within(~band.chosen)
    inside, outside = (view.score_rounds[1][:, shared] for view in (band.bootstrap, rest))
    gaps = outside - inside
    hurt = [column for column in range(gaps.shape[1]) if _stands(gaps[:, column], MIN_CLASS_GAP)]
    if hurt or _stands(known_mean(gaps), MIN_GAP):
        worst = max(hurt or range(gaps.shape[1]), key=lambda column: gaps[0, column])
        class_id = np.flatnonzero(shared)[worst]
        values = {"low": int(band.low), "high": int(band.high), "frames": int(band.chosen.sum())}
        values_of_class = {
            "name": analysis.classes[class_id].name,
            "metric": Word(analysis.evidence.score_key),
            "score": inside[0, worst],
            "rest": outside[0, worst],
        }
        misses = analysis.tally(analysis.objects, band.chosen).missed
        sure = _sure(band.bootstrap, rest, frames=labelled[:, class_id])  # within one block, no resampling moves a gap
        yield Advice(key, values | values_of_class, sure, misses=misses)


def _harmful_effects(analysis: Analysis) -> Iterator[Advice]:
    """Those that cost much of the headline score, or of one class's objects."""
    if (stress := analysis.scores.get("stress")) is None:
        return
    effects, clean = stress["effects"], stress["clean"]["found"]
    judged = [row.name for row in analysis.classes if row.tally and row.tally.objects >= MIN_OBJECTS]
    falls = {(effect, name): clean[name] - row["found"][name] for effect, row in effects.items() for name in judged}
    harmful = [
        effect
        for effect, row in effects.items()
        if (row["loss"] or 0) >= MIN_STRESS_LOSS or any(falls[effect, name] >= MIN_CLASS_GAP for name in judged)
    ]
    if not harmful:
        return
    harmful.sort(key=lambda effect: -effects[effect]["loss"])
    worst = harmful[0]
    values = {"effects": list(map(Word, harmful)), "effect": Word(worst), "metric": Word(analysis.headline)}
    advice = Advice("stress", values | {"score": effects[worst]["score"], "rest": stress["clean"]["score"]})
    if max(falls.values(), default=0) >= MIN_CLASS_GAP:
        effect, name = max(falls, key=falls.__getitem__)
        found = {"before": clean[name], "after": effects[effect]["found"][name]}
        advice.values |= found | {"cause": Word(effect), "name": name}
        advice.notes.append("hardest hit")
    yield advice


def _thin_evidence(analysis: Analysis) -> Iterator[Advice]:
    counts = {row.name: row.tally.objects for row in analysis.classes if row.tally}
    if absent := [row.name for row in analysis.classes if row.tally and not row.frames]:
        yield Advice("absent", {"names": absent})
    if specks := [name for name, count in counts.items() if not count and name not in absent]:
        yield Advice("specks", {"names": specks})
    if scarce := [name for name, count in counts.items() if 0 < count < MIN_OBJECTS]:
        yield Advice("scarce", {"names": scarce, "least": MIN_OBJECTS})
    interval = analysis.whole.score().interval
    if not _sure(analysis.whole):
        yield Advice("few frames", {"frames": analysis.frames})
    elif interval and interval[1] - interval[0] > MAX_WIDTH:
        yield Advice("wide", {"metric": Word(analysis.headline), "low": interval[0], "high": interval[1]})


def advise(analysis: Analysis) -> list[Advice]:
    """Missed objects come first, led by a condition that holds most of them. Empty when nothing stands out."""
    missed = analysis.tally(analysis.objects).missed
    conditions = [
        *_small_objects(analysis),
        *_weak_band(analysis, "dark", analysis.brightness[0]),
        *_weak_band(analysis, "bright", analysis.brightness[-1]),
        *_weak_band(analysis, "blurred", analysis.sharpness[0]),
    ]
    for each in (causes := [each for each in conditions if each.misses > MOST * missed]):
        each.values |= {"misses": each.misses, "missed": missed}
        each.notes.append("most misses")
    return [
        *_unlearnt(analysis),
        *causes,
        *_weak_classes(analysis, "missed"),
        *(each for each in conditions if 0 < each.misses <= MOST * missed),
        *_weak_classes(analysis, "false"),
        *_unfounded(analysis),
        *(each for each in conditions if not each.misses),
        *_weak_classes(analysis, "weak"),
        *_harmful_effects(analysis),
        *_thin_evidence(analysis),
    ]
