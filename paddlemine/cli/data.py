"""`paddlemine data`: import, check, and frames from video."""

from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer(help="Import and check labelled data, and pick frames to label.", no_args_is_help=True)


@app.command("import")
def import_(
    source: Path,
    task: Annotated[Literal["seg", "det", "cls"], typer.Option()],
    out: Annotated[Path, typer.Option()],
    force: bool = False,
) -> None:
    """Turn a labelled folder into a dataset."""
    from paddlemine.data.importer import import_dataset

    import_dataset(source, out, task, force=force)
