"""explain."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paddlemine.cli.models import Device, Force, Out, Size, Weights, parse_size
from paddlemine.common.errors import InputError

app = typer.Typer()


def parse_box(text: str) -> tuple[int, int, int, int]:
    """Two opposite corners in any order, also as a line of `results.jsonl` gives them."""
    parts = re.split(r"\s*[,，]\s*", text.strip(" []()"))
    if len(parts) == 4 and all(re.fullmatch(r"-?\d{1,6}(\.\d*)?", part) for part in parts):
        x1, y1, x2, y2 = (round(float(part)) for part in parts)
        if x1 != x2 and y1 != y2:
            return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)
    raise InputError(f"--box {text}", "it is not a box.", "Write two corners as X1,Y1,X2,Y2, as in 820,300,960,640.")


@app.command()
def explain(
    run: Annotated[Path, Argument(help="A folder that `train` wrote.")],
    source: Annotated[Path, Argument(metavar="IMAGE|FOLDER")],
    out: Out,
    classes: Annotated[
        list[str] | None, Option("--class", metavar="NAME", help="Explain this class, found or not. May be repeated.")
    ] = None,
    box: Annotated[
        str | None, Option(metavar="X1,Y1,X2,Y2", help="Ask about this part of the frame, such as a missed miner.")
    ] = None,
    layer: Annotated[str | None, Option(metavar="NAME", help="The layer to look at. A wrong name lists them.")] = None,
    maps: Annotated[bool, Option("--maps", help="Also write each map as a grey PNG of the frame's size.")] = False,
    size: Size = None,
    weights: Weights = None,
    device: Device = "auto",
    force: Force = False,
) -> None:
    """Draw heat maps (Grad-CAM) of what a run's network relied on, and a JSON line a picture."""
    from paddlemine.workflow.explain import explain

    explain(
        run,
        source,
        out,
        classes=classes or (),
        box=parse_box(box) if box is not None else None,
        layer=layer,
        maps=maps,
        size_hw=parse_size(size) if size else None,
        weights=weights,
        device=device,
        force=force,
    )
