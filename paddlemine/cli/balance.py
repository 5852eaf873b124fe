"""`paddlemine data balance`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from paddlemine.cli.models import Force, Out
from paddlemine.cli.printing import print_table


def balance(
    data: Annotated[Path, Argument(help="A dataset of boxes, imported or raw.")],
    out: Out,
    extra: Annotated[Path | None, Option(help="Another labelled set, to top up the rare classes from.")] = None,
    share: Annotated[float, Option(help="The share of the training frames that get four augmented copies.")] = 0.5,
    paste: Annotated[bool, Option(help="Paste rare and small objects into the copies.")] = True,
    seed: Annotated[int, Option(min=0)] = 0,
    force: Force = False,
) -> None:
    """Augment a detector's training frames, and top up its rare and small objects."""
    from paddlemine.common.console import say
    from paddlemine.data.balance import SHEET, balance

    report = balance(data, out, extra, share=share, pasting=paste, seed=seed, force=force)
    print_table([{"class": name, **counts._asdict()} for name, counts in report.objects.items()])
    say("Training frames: {} before, {} after.".format(*report.frames) + f" Look through {out / SHEET}.")
