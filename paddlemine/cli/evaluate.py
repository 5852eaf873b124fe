"""eval."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paddlemine.cli.models import Backend, Data, Device, Json, Precision, Weights
from paddlemine.cli.printing import print_json, print_scores, stdout_to_stderr

app = typer.Typer()


@app.command("eval")
def evaluate(
    source: Annotated[Path, Argument(metavar="RUN|BUNDLE")],
    data: Data = None,
    split: Annotated[str, Option(help="train, val, test, or all for footage that the model never saw.")] = "val",
    weights: Weights = None,
    backend: Backend = "auto",
    precision: Precision = "auto",
    device: Device = "auto",
    stress: Annotated[
        bool, Option("--stress", help="Also score under simulated darkness, dust, glare and more.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page with the errors, and what to label next.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Let --report replace a file that is not a report.")] = False,
    as_json: Json = False,
) -> None:
    """Score a run or a bundle on labelled frames."""
    from paddlemine.workflow.evaluate import evaluate

    with stdout_to_stderr():
        scores = evaluate(
            source,
            data,
            split,
            weights=weights,
            backend=backend,
            precision=precision,
            device=device,
            stress=stress,
            report=report,
            force=force,
        )
    (print_json if as_json else print_scores)(scores)
