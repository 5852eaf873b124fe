"""Results on standard output, as tables or as one JSON document."""

import contextlib
import json
import sys
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep what libraries print, from Python or C++, out of the results."""
    from paddlemine.common.console import stdout_into

    with stdout_into(2), contextlib.redirect_stdout(sys.stderr):
        yield


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) and value <= 1 else str(value)


def print_table(rows: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    columns = list(dict.fromkeys(key for row in rows for key in row))
    table = Table(*columns, box=None)
    for row in rows:
        table.add_row(*(_cell(row.get(key)) for key in columns))
    Console(markup=False, emoji=False, highlight=False, width=200).print(table)


def _print_interval(intervals: dict[str, Any]) -> None:
    [(name, ends)] = [(key, ends) for key, ends in intervals.items() if key not in ("level", "blocks", "per_class")]
    if ends:
        print(f" 95% interval of {name}: {ends[0]:.4f} to {ends[1]:.4f}, from {intervals['blocks']} blocks of frames")
    else:
        print(f" No interval for {name}: too few frames have labels, or they are too much alike.")


def _print_stress(stress: dict[str, Any]) -> None:
    clean = stress["clean"]["found"]
    for held_out, title in enumerate(["Simulated effects that training can use", "Effects held out of training"]):
        print(f"\n {title}: mean loss {_cell(stress['mean_loss']['held_out' if held_out else 'trainable'])}")
        rows = []
        for effect, row in stress["effects"].items():
            if row["held_out"] == held_out:
                hit = [f"{name}: found {clean[name]:.4f} to {row['found'][name]:.4f}" for name in row["hardest_hit"]]
                scores = {stress["headline"]: row["score"], "loss": row["loss"], "hardest hit": hit[0] if hit else None}
                invented = {"reported, but in no label": ", ".join(row["invented"])} if row["invented"] else {}
                rows.append({"effect": effect, **scores, **invented})
        print_table(rows)


def print_scores(scores: dict[str, Any]) -> None:
    """The plain values in one row, then a table for each group of them, such as `per_class`."""
    scores = dict(scores)
    intervals, stress = scores.pop("intervals", None), scores.pop("stress", None)
    print_table([{key: value for key, value in scores.items() if not isinstance(value, dict | list)}])
    if intervals:
        _print_interval(intervals)
    for title, group in scores.items():
        if isinstance(group, dict):
            print()
            rows = {name: row if isinstance(row, dict) else {"": row} for name, row in group.items()}
            corner = "true, taken for:" if title == "confusion" else title.removeprefix("per_") + " "
            print_table([{corner: name, **row} for name, row in rows.items()])
    if stress:
        _print_stress(stress)
