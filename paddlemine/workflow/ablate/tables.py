"""An ablation's summary as a table: for the console, in Markdown, and for a spreadsheet."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from paddlemine.common.atomic import write_bytes
from paddlemine.common.console import warn
from paddlemine.common.spreadsheet import CSV_ENCODING, harmless
from paddlemine.workflow.ablate.summary import Summary

NAME = "table"
METRICS = {"miou": "mIoU", "map50": "mAP50", "accuracy": "accuracy"}
WIDE = ("what", "input", "steps", "accuracy %", "paper's accuracy %", "paper's M", "paper's GMACs", "paper's FPS")


def _number(value: float | None, form: str, unit: float = 1) -> str:
    return "" if value is None else format(value / unit, form)


def _points(fraction: float | None, sign: str = "", digits: int = 1) -> str:
    return _number(fraction, f"{sign}z.{digits}f", 0.01)


def _paper_cells(paper: dict[str, Any], metric: str) -> dict[str, str]:
    return {
        f"paper's {metric}": _points(paper["score"], digits=2),
        "paper's difference": _points(paper["difference"], "+", 2),
        "paper's accuracy %": _points(paper["accuracy"], digits=2),
        "paper's M": _number(paper["parameters_m"], ".2f"),
        "paper's GMACs": _number(paper["macs_g"], ".2f"),
        "paper's FPS": _number(paper["fps"], ".1f"),
    }


def start_of(row: dict[str, Any]) -> str:
    return f"{row['transferred']:.0%} pretrained" if row["pretrained"] else "random" if row["steps"] else ""


def _cells(row: dict[str, Any], summary: Summary) -> dict[str, str]:
    metric, count = METRICS[summary["metric"]], len(row["scores"])
    score = " ± ".join(filter(None, [_points(row["score"]), _points(row["spread"])])) or row["status"]
    return {
        "row": row["name"],
        "what": row["title"],
        "start": start_of(row),
        "input": "{}x{}".format(*row["size_hw"]) if row["size_hw"] else "",
        "steps": _number(row["steps"], ".0f"),
        metric: score + (f" ({count} of {summary['seeds']} seeds)" if 0 < count < summary["seeds"] else ""),
        "accuracy %": _points(row["accuracy"]) if summary["metric"] != "accuracy" else "",
        "against": row["reference"] or "",
        "difference": _points(row["difference"], "+"),
        "95% interval": " to ".join(_points(end, "+") for end in row["interval"] or ()),
        "verdict": row["verdict"] or "",
        "M": _number(row["parameters"], ".3f", 1e6),
        "GMACs": _number(row["macs"], ".3f", 1e9),
        "ms": _number(row["latency_ms"], ".1f"),
        **_paper_cells(row["paper"], metric),
    }


def table_of(summary: Summary, wide: bool = False) -> list[dict[str, str]]:
    """Scores are in percent. Empty columns are left out, and unless `wide` those that a terminal has no room for."""
    rows = [_cells(row, summary) for row in summary["rows"]]
    metric = METRICS[summary["metric"]]
    for each in summary["lacking"] if wide else ():
        rows.append({"what": each["title"], metric: "not available", **_paper_cells(each["paper"], metric)})
    columns = [key for key in rows[0] if any(row.get(key) for row in rows) and (wide or key not in WIDE)]
    return [{key: row.get(key, "") for key in columns} for row in rows]


def remarks(summary: Summary) -> list[str]:
    return [
        *(f"{row['name']} ({row['status']}): {row['reason']}" for row in summary["rows"] if row["reason"]),
        *(f"{each['title']} is not available: {each['why']}." for each in summary["lacking"]),
        *summary["notes"],
    ]


def _literal(text: str) -> str:
    """Markdown that shows `text` as it is. An underscore inside a word means nothing."""
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown(summary: Summary) -> str:
    rows = table_of(summary, wide=True)
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(map(_literal, row.values()) for row in rows)]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    notes = "".join(f"- {_literal(remark)}\n" for remark in remarks(summary))
    return f"# {_literal(summary['study'])}: {summary['table']}\n\n{table}\n{notes}"


def _record(row: dict[str, Any], summary: Summary) -> dict[str, Any]:
    """One number a cell, with scores as fractions."""
    record = {key: value for key, value in row.items() if key not in ("scores", "interval", "paper")}
    low, high = row.get("interval") or (None, None)
    return (
        record
        | {"size_hw": row.get("size_hw") and "{}x{}".format(*row["size_hw"])}
        | {"interval_low": low, "interval_high": high, "metric": summary["metric"], "split": summary["split"]}
        | {f"seed_{seed}": score for seed, score in enumerate(row.get("scores", ()))}
        | {f"paper_{key}": value for key, value in row["paper"].items()}
    )


def spreadsheet(summary: Summary) -> str:
    lacking = [
        {"title": each["title"], "status": "not available", "reason": each["why"], "paper": each["paper"]}
        for each in summary["lacking"]
    ]
    records, text = [_record(row, summary) for row in [*summary["rows"], *lacking]], io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for record in records for key in record)))
    writer.writeheader()
    for record in records:
        writer.writerow({key: harmless(value) if isinstance(value, str) else value for key, value in record.items()})
    return text.getvalue()


def write_tables(folder: Path, summary: Summary) -> None:
    contents = {
        "json": json.dumps(summary, indent=2, ensure_ascii=False).encode(),
        "md": markdown(summary).encode(),
        "csv": spreadsheet(summary).encode(CSV_ENCODING),
    }
    for suffix, content in contents.items():
        try:
            write_bytes(path := folder / f"{NAME}.{suffix}", content)
        except PermissionError:  # Excel locks what it shows, which must not stop a night's training
            warn(f"{path} is open in another program, and so out of date. Close it; repeating the command writes it.")
