"""Scoring a run or a bundle on a labelled split."""

from contextlib import ExitStack
from pathlib import Path

from paddlemine.runtime.task import Scores
from paddlemine.workflow.trial import open_source, open_trial


def evaluate(
    source: str | Path,
    data: str | Path | None,
    split: str = "val",
    *,
    weights: Path | None = None,
    backend: str = "auto",
    precision: str = "auto",
    device: str = "auto",
    stress: bool = False,
    report: str | Path | None = None,
    force: bool = False,
) -> Scores:
    """Scores as fractions, at the frames' own size, with their intervals, and what was scored and how.

    `stress` adds the scores under each mine effect. `report` is an HTML file to write; it replaces an earlier report,
    and with `force` any file.
    """
    with ExitStack() as stack:
        page = None
        if report is not None:
            from paddlemine.workflow.report import open_report

            page = stack.enter_context(open_report(Path(report), force))
        model, run = open_source(Path(source), weights, backend, precision, device)
        trial = stack.enter_context(open_trial(Path(source), model, run, Path(data) if data else None, split))
        outcome = trial.score(page.see if page else None)
        if stress:
            outcome.scores["stress"] = trial.stress()
        if page:
            page.write(trial, outcome, weights)
    return outcome.scores
