"""The `paddlemine` command: argument parsing and printing. Each command imports its work only when it runs."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import paddlemine
from paddlemine.cli import ablate, data, evaluate, explain, heating, machine, models, site, watch
from paddlemine.common.errors import PaddlemineError

app = typer.Typer(
    help="Mine vision on PaddlePaddle: from labelled frames to a fast model that checks itself.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(machine.app)
app.add_typer(models.app)
app.add_typer(evaluate.app)
app.add_typer(explain.app)
app.add_typer(ablate.app)
app.add_typer(site.app)
app.add_typer(watch.app)
app.add_typer(data.app, name="data")
app.add_typer(heating.app, name="heating")


def _print_version(asked: bool) -> None:
    if asked:
        print(paddlemine.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 for success, 2 for a fault in the user's input, and 1 for anything else."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a name that the console cannot show is no reason to stop
    try:
        app(arguments, prog_name="paddlemine")
    except PaddlemineError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
