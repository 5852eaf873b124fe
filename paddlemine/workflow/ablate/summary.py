"""An ablation's results as one document: what `--json` prints, and what the tables are made from."""

import statistics
from typing import Any

from paddlemine.common.video import without_secrets
from paddlemine.runtime.task import task_for
from paddlemine.workflow.ablate.compare import CONFIDENCE, Comparison, compare
from paddlemine.workflow.ablate.folder import FORMAT, AblationFile, RowFile
from paddlemine.workflow.ablate.options import RANDOM
from paddlemine.workflow.ablate.rows import Rows
from paddlemine.workflow.ablate.study import Figures, Table

Summary = dict[str, Any]
COSTS = ("size_hw", "steps", "transferred", "parameters", "training_parameters", "macs")


def no_weights(name: str) -> str:
    return f"it has no pretrained weights. To measure it, add --pretrained {name}=FILE to the command."


def _paper(figures: Figures, reference: Figures | None = None) -> dict[str, float | None]:
    """With its scores as fractions, like ours."""
    paper: dict[str, Any] = {**figures.model_dump(), "difference": None}
    if reference and figures.score and reference.score:
        paper["difference"] = figures.score - reference.score
    return paper | {key: paper[key] and round(paper[key] / 100, 6) for key in ("score", "accuracy", "difference")}


def _measured(file: RowFile | None, seeds: int, metric: str) -> dict[str, Any]:
    results = [file.seeds[seed].scores for seed in range(seeds) if seed in file.seeds] if file else []
    scores, accuracies = ([each[key] or 0.0 for each in results if key in each] for key in (metric, "accuracy"))
    failure = file.failure if file and len(scores) < seeds else None
    return {
        "status": "unmeasured" if not file else "failed" if failure else "done" if len(scores) == seeds else "pending",
        "reason": failure,
        "scores": scores,
        "score": statistics.fmean(scores) if scores else None,
        "spread": statistics.stdev(scores) if scores[1:] else None,
        "accuracy": statistics.fmean(accuracies) if accuracies else None,
        "pretrained": without_secrets(file.training.pretrained)
        if file and file.training.pretrained != RANDOM
        else None,
        **{key: file and getattr(file.rehearsal, key) for key in COSTS},
    }


def _notes(work: Rows, file: AblationFile, device: str) -> list[str]:
    splits = work.data.splits
    if work.split == "test":
        scored = f"Scores are on {splits['test']} test frames; {splits['val']} validation frames pick the checkpoints."
    else:
        scored = f"Scores are on the {splits['val']} validation frames, which also pick each training's checkpoint, "
        scored += "so every score is a little high. A test split avoids that."
    results = [result.scores for row in work.files().values() for result in row.seeds.values()]
    if absent := [name for each in results[:1] for name, row in each["per_class"].items() if row["recall"] is None]:
        scored += f" No scored frame shows {', '.join(absent)}, so the table does not judge that."
        if "miou" in results[0]:
            scored += " One stray pixel of it puts a 0 into a row's mIoU: label some before you trust a difference."
    return [
        scored,
        f"Each is the mean over the seeds ({work.seeds}), with their standard deviation. A row is better or worse than "
        f"its reference only if Welch's {CONFIDENCE:.0%} interval leaves out 0, which by chance it does once in 20. "
        "The interval covers the seeds, not the choice of frames; more --seeds narrow it.",
        "Parameters and multiply-accumulates are those of inference. Latency is from a frame to its result, for the "
        f"trained network in FP32 on the {device.upper()}; an exported bundle is faster.",
        *([f"Overrides: {'; '.join(file.options.overrides)}"] if file.options.overrides else []),
        "Columns marked as the paper's are its own figures, on its own data and hardware.",
    ]


def summarise(
    table: Table, owners: dict[str, str | None], work: Rows, file: AblationFile, latencies: dict[str, float]
) -> Summary:
    """`owners` gives for each row the name of its training, or None if it has none."""
    files, metric, frames = work.files(), task_for(work.data.task).HEADLINE, work.data.splits[work.split]
    measured = {name: _measured(files[owner] if owner else None, work.seeds, metric) for name, owner in owners.items()}
    rows = []
    for name, owner in owners.items():
        row, own = table.rows[name], measured[name]
        others = measured[row.reference]["scores"] if row.reference in measured else []
        comparison = compare(own["scores"], others, frames)._asdict() if own["scores"] and others else {}
        rows.append(
            {"name": name, "title": row.title, **own, "reason": own["reason"] if owner else no_weights(name)}
            | {"reference": row.reference, **dict.fromkeys(Comparison._fields), **comparison}
            | {"latency_ms": latencies.get(owner or ""), "run": None}
            | {"paper": _paper(row.paper, table.rows[row.reference].paper if row.reference else None)}
        )
        if owner and 0 in files[owner].seeds:
            rows[-1]["run"] = str(work.folder.run(owner, 0))
    device = next((training.device for training in work.trainings.values()), "cpu")
    return {
        "format": FORMAT,
        "study": file.study,
        "table": "baselines" if file.baselines else "ablation",
        "metric": metric,
        "split": work.split,
        "frames": frames,
        "seeds": work.seeds,
        "device": device,
        "seconds_left": round(work.seconds_for(work.pending())),
        "rows": rows,
        "lacking": [{"title": each.title, "why": each.why, "paper": _paper(each.paper)} for each in table.lacking],
        "notes": [*_notes(work, file, device), *table.notes],
    }
