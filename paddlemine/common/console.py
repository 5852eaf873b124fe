"""Messages and progress bars. They go to standard error, so that standard output holds results alone."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

T = TypeVar("T")
LOG_INTERVAL_S = 20

# Names come from users' files, so nothing is read as markup.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def stdout_into(descriptor: int) -> Iterator[None]:
    """Send the process's standard output there, with what C++ libraries print."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(descriptor, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def say(text: str) -> None:
    console.print(text)


def warn(text: str) -> None:
    console.print(f"Warning: {text}", style="yellow")


@contextmanager
def progress(title: str, total: int | None, start: int = 0) -> Iterator[Callable[..., None]]:
    """Yield `update(done, note="")`. A terminal gets a bar with the time left; a log gets a line now and then."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    )
    task = bar.add_task(title, total=total, completed=start, note="")
    began = logged = time.monotonic()

    def update(done: int, note: str = "") -> None:
        nonlocal logged
        bar.update(task, completed=done, note=note)
        now = time.monotonic()
        if bar.disable and now - logged > LOG_INTERVAL_S and done > start:
            logged = now
            left = timedelta(seconds=round((now - began) / (done - start) * ((total or done) - done)))
            say(f"{title} {done}/{total}, {left} left  {note}" if total else f"{title} {done}  {note}")

    with bar:
        yield update


def track(items: Iterable[T], title: str, total: int | None) -> Iterator[T]:
    with progress(title, total) as update:
        for done, item in enumerate(items, 1):
            yield item
            update(done)
