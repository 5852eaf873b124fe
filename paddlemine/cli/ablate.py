"""ablate."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paddlemine.cli.models import Device, Force, Json, Out, Size, parse_size
from paddlemine.cli.printing import print_json, print_table, stdout_to_stderr
from paddlemine.common.errors import PaddlemineError

app = typer.Typer()


@app.command()
def ablate(
    recipe: Annotated[str, Argument(help="belt, track, coalrock, obstacle or flow; or a study's YAML file.")],
    data: Annotated[Path, Option(help="An imported dataset, or a folder as a labelling tool wrote it.")],
    out: Out,
    baselines: Annotated[bool, Option("--baselines", help="Train the paper's comparison models instead.")] = False,
    seeds: Annotated[int | None, Option(min=1, max=100, help="How many times each row is trained. Default 3.")] = None,
    rows: Annotated[list[str] | None, Option(metavar="ROW,ROW", help="Only these rows and their references.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="Passes over the training frames.")] = None,
    size: Size = None,
    batch_size: Annotated[int | None, Option("--batch-size", "--batch_size", min=1)] = None,
    pretrained: Annotated[
        list[str] | None, Option(metavar="[ROW=]none|PATH|URL", help="The weights that all rows, or some, start from.")
    ] = None,
    device: Device = "auto",
    overrides: Annotated[
        list[str] | None,
        Option("-o", "--opts", metavar="[ROW:]KEY=VALUE", help="Set a config key for all rows, or for some."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with --out, as it does without this option too.")] = False,
    force: Force = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check every row, say how long they will take, and stop.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Train a paper's ablation or comparison table on your frames, over several seeds."""
    from paddlemine.workflow.ablate import ablate
    from paddlemine.workflow.ablate.tables import remarks, table_of

    with stdout_to_stderr():
        summary = ablate(
            recipe,
            data,
            out,
            baselines=baselines,
            seeds=seeds,
            rows=[name for names in rows or () for name in names.replace("，", ",").replace(",", " ").split()],
            epochs=epochs,
            size_hw=parse_size(size) if size else None,
            batch_size=batch_size,
            pretrained=pretrained or (),
            device=device,
            overrides=overrides or (),
            force=force and not resume,
            dry_run=dry_run,
        )
    if as_json:
        print_json(summary)
    else:
        print_table(list(table_of(summary)))
        print("", *remarks(summary), sep="\n")
    if not dry_run and (failed := [row["name"] for row in summary["rows"] if row["status"] == "failed"]):
        remedy = "The table has the others. Repeat the command to try them again, perhaps with `-o ROW:KEY=VALUE`."
        raise PaddlemineError(out, f"these rows failed: {', '.join(failed)}.", remedy)
