"""`eval --report`: one HTML file that says how far to trust a model, and what to label next."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from paddlemine.common.atomic import staged_file, sweep
from paddlemine.common.console import say
from paddlemine.common.errors import InputError
from paddlemine.workflow.report.conditions import Conditions, measure
from paddlemine.workflow.report.page import GENERATOR, render
from paddlemine.workflow.trial import Outcome, Trial

ANOTHER = "Give --report another file name"


class Report:
    """Show it each frame as that is scored, then have it written."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._conditions: list[Conditions] = []

    def see(self, frame: np.ndarray) -> None:
        self._conditions.append(measure(frame))

    def write(self, trial: Trial, outcome: Outcome, weights: Path | None) -> None:
        # A file name that is not valid Unicode is no reason to lose the report.
        self._file.write_bytes(render(trial, outcome, self._conditions, weights).encode("utf-8", "backslashreplace"))


def _check_target(path: Path, force: bool) -> None:
    if path.is_dir():
        raise InputError(path, "it is a folder.", f"Give --report a file, such as {path / 'report.html'}.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(path, "a browser would not open it as a page.", "Give --report a name that ends in .html.")
    if path.exists() and not force:
        with path.open("rb") as file:
            if GENERATOR.encode() not in file.read(512):
                cause = "it already exists, and is not a report."
                raise InputError(path, cause, f"{ANOTHER}, or pass --force to replace it.")


@contextmanager
def open_report(path: Path, force: bool) -> Iterator[Report]:
    """Fails at once where `path` cannot be written. The file appears, whole, if the block ends well."""
    try:
        _check_target(path, force)
        path.parent.mkdir(parents=True, exist_ok=True)
        sweep(path.parent, path.name)
        with ExitStack() as attempt:
            partial = attempt.enter_context(staged_file(path))
            partial.touch()
            staging = attempt.pop_all()
    except OSError as error:
        raise InputError(path, f"it cannot be written ({error.strerror}).", f"{ANOTHER}.") from None
    with staging:
        yield Report(partial)
        _check_target(path, force)
    say(f"Wrote {path}")
