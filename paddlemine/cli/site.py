"""`paddlemine site`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paddlemine.cli.data import comma_separated
from paddlemine.common.errors import InputError

app = typer.Typer()


def _listed(texts: list[str] | None) -> list[str]:
    return comma_separated(",".join(texts or ()))


def _speeds(texts: list[str] | None) -> dict[str, int]:
    pairs = [[side.strip() for side in pair.rpartition("=")] for pair in _listed(texts)]
    if not all(name and speed.isdecimal() for name, _, speed in pairs):
        raise InputError("--speeds", "it is not a list of CLASS=PERCENT.", "Write it as in little=60,much=100.")
    return {name: int(speed) for name, _, speed in pairs}


@app.command()
def site(
    bundles: Annotated[list[Path], Argument(metavar="BUNDLE...", help="The camera's models.")],
    source: Annotated[str, Option(help="An address or a USB index. For a trial, a video or a folder of pictures.")],
    out: Annotated[Path, Option(metavar="SITE.yml", help="The file to write.")] = Path("site.yml"),
    subject: Annotated[list[str] | None, Option(metavar="A,B", help="The classes to watch, such as people.")] = None,
    zone: Annotated[str | None, Option(metavar="CLASS", help="The class of the belt or the track.")] = None,
    speeds: Annotated[list[str] | None, Option(metavar="A=60,B=100", help="For `load`: each class's percent.")] = None,
    rule: Annotated[
        str | None,
        Option(help="By default contact; obstacle for a detector, load for a classifier, interface for coal and rock."),
    ] = None,
    name: Annotated[str, Option(help="The camera's name on the page and in events.")] = "camera 1",
    moving: Annotated[bool, Option("--moving", help="The camera is on a locomotive, truck or shearer.")] = False,
    force: Annotated[bool, Option("--force", help="Replace the file at --out.")] = False,
) -> None:
    """Write a first site file for `watch`: one camera, a rule for its classes, and the page."""
    from paddlemine.monitor.starter import write_site

    given = {"subject": _listed(subject), "zone": zone, "speeds": _speeds(speeds)}
    keys = {key: value for key, value in given.items() if value}
    print(*write_site(out, bundles, source, rule, keys, name=name, moving=moving, force=force), sep="\n")
    word = f'"{out}"' if " " in str(out) else out  # double quotes suit cmd too
    print(f"Wrote {out}. To start, and to get the page's address, run: paddlemine watch {word}")
