"""`paddlemine data`: import, check, and frames from video."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from paddlemine.cli.balance import balance
from paddlemine.cli.printing import print_json
from paddlemine.common.errors import InputError

app = typer.Typer(help="Import and check labelled data, and pick frames to label.", no_args_is_help=True)
app.command()(balance)

Task = Literal["seg", "det", "cls"]
Source = Annotated[Path, Argument(metavar="SRC", help="The folder that the labelling tool wrote.")]
Classes = Annotated[str | None, Option(metavar="A,B,C", help="Class names in id order.")]
Rename = Annotated[
    list[str] | None,
    Option(metavar="OLD=NEW", help="Rename a class. `a,b=c` merges, and `a=__ignore__` leaves out. Repeatable."),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of the text files, such as gbk, if names come out wrong.")
]
Form = Annotated[
    str | None, Option(help="Where a folder holds several: labelme, coco, voc, yolo, masks, lists, folders.")
]
SHOWN_FILES = 20


def comma_separated(text: str) -> list[str]:
    return [name.strip() for name in text.replace("，", ",").split(",") if name.strip()]


def _renames(pairs: list[str] | None) -> dict[str, str]:
    """Also takes `a=x,b=y`, as people write it."""
    rename: dict[str, str] = {}
    for text in pairs or ():
        waiting: list[str] = []
        for part in comma_separated(text):
            old, equals, new = (side.strip() for side in part.partition("="))
            waiting.append(old)
            if equals and old and new:
                if twice := [name for name in waiting if rename.setdefault(name, new) != new]:
                    raise InputError("--rename", f"`{twice[0]}` is given two new names.", "Give it one.")
                waiting = []
        if waiting:
            raise InputError("--rename", f"`{text}` is not OLD=NEW.", "Write it as in --rename person=miner.")
    return rename


@app.command("import")
def import_(
    source: Source,
    task: Annotated[Task, Option(help="Masks, boxes or one class a picture.")],
    out: Annotated[Path, Option(help="The dataset's folder.")],
    classes: Classes = None,
    rename: Rename = None,
    encoding: Encoding = None,
    form: Form = None,
    force: Annotated[bool, Option("--force", help="Replace the dataset at --out, and keep its splits.")] = False,
) -> None:
    """Turn a labelled folder into a dataset. The folder is not changed."""
    from paddlemine.data.importer import import_dataset

    names = comma_separated(classes or "") or None
    import_dataset(source, out, task, classes=names, rename=_renames(rename), encoding=encoding, form=form, force=force)
    print(f"Wrote {out}")


def _preview_path(root: Path, asked: Path | None) -> Path:
    if asked and asked.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise InputError("--preview", f"`{asked}` is not a picture's name.", "End it in .jpg or .png.")
    path = asked or Path(f"{root.name}-preview.jpg")
    if not path.resolve().is_relative_to(root.resolve()):
        return path
    if asked:
        raise InputError(asked, "it lies inside the source, which is never changed.", "Give --preview another place.")
    return Path(tempfile.mkdtemp(prefix="paddlemine-"), path)


def _print_check(report: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    from paddlemine.data.findings import fault_lines, note_lines

    splits = report["splits"]
    print(f"{report['task']} data as {report['form']}: " + ", ".join(f"{n} {name}" for name, n in splits.items()))
    share = {"seg": "pixels", "det": "boxes", "cls": "share"}[report["task"]]
    objects = [] if report["task"] == "cls" else ["objects", "side in px: min, median, max"]
    table = Table("id", "class", share, *splits, *objects, box=None)
    for index, (name, row) in enumerate(report["classes"].items()):
        count, *sides = map(str, (row["objects"] or {"count": 0}).values())
        counts = map(str, row["pictures"].values())
        table.add_row(str(index), name, f"{row['share']:.1%}", *counts, *[count, ", ".join(sides)][: len(objects)])
    Console(markup=False, emoji=False, highlight=False).print(table)
    for line in note_lines(report["notes"], SHOWN_FILES // 4):
        print(line)
    if report["preview"]:
        print(f"Preview: {report['preview']}")
    print("\n".join(["Faults:", *fault_lines(report["faults"], SHOWN_FILES)]) if report["faults"] else "No faults.")


@app.command()
def check(
    source: Source,
    task: Annotated[Task | None, Option(help="By default, what the labels suggest.")] = None,
    classes: Classes = None,
    rename: Rename = None,
    encoding: Encoding = None,
    form: Form = None,
    preview: Annotated[Path | None, Option(help="The sheet's file. By default SRC-preview.jpg, here.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON document, which names every file.")] = False,
) -> None:
    """Report every fault, the classes' statistics and copies across splits, and draw a preview sheet."""
    from paddlemine.data.check import check
    from paddlemine.data.survey import Options, folder_of

    options = Options(comma_separated(classes or "") or None, _renames(rename), encoding, form)
    report = check(source, task, options, _preview_path(folder_of(source), preview))
    print_json(report) if as_json else _print_check(report)
    if report["faults"]:
        raise typer.Exit(InputError.exit_status)


@app.command()
def frames(
    videos: Annotated[list[Path], Argument(metavar="VIDEO...")],
    out: Annotated[Path, Option(help="The folder to add frames to.")],
    count: Annotated[int, Option(min=1, help="How many frames, from all videos together.")] = 200,
) -> None:
    """Pick varied, sharp frames to label, and skip near-copies."""
    from paddlemine.data.frames import pick_frames

    print(f"Wrote {len(pick_frames(videos, out, count))} frames to {out}")
