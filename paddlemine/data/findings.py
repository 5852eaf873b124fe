"""What reading a folder turned up, grouped by kind: faults stop an import, and notes say what it left out or mended."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paddlemine.common.errors import InputError


class Findings:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._faults: dict[str, list[InputError]] = defaultdict(list)  # faults with one remedy are of one kind
        self._notes: dict[str, list[str]] = defaultdict(list)

    def name(self, where: object) -> str:
        return str(where).removeprefix(str(self.root / "_")[:-1])

    def note(self, what: str, where: object, detail: str = "") -> None:
        self._notes[what].append(f"{self.name(where)} ({detail})" if detail else self.name(where))

    def fault(self, where: object, cause: str, remedy: str) -> None:
        self._faults[remedy].append(InputError(where, cause, remedy))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Record an `InputError` and go on, so that one run finds them all."""
        try:
            yield
        except InputError as error:
            self.fault(error.where, error.cause, error.remedy)

    def extend(self, other: "Findings") -> None:
        for remedy, errors in other._faults.items():
            self._faults[remedy] += errors
        for what, places in other._notes.items():
            self._notes[what] += places

    @property
    def failed(self) -> bool:
        return bool(self._faults)

    def faults(self) -> dict[str, list[str]]:
        """Each remedy, with the files that need it and why."""
        return {
            remedy: sorted({f"{self.name(error.where)}: {error.cause}" for error in errors})
            for remedy, errors in sorted(self._faults.items())
        }

    def notes(self) -> dict[str, list[str]]:
        return {what: sorted(set(places)) for what, places in sorted(self._notes.items())}

    def raise_faults(self) -> None:
        errors = [error for kind in self._faults.values() for error in kind]
        if len(errors) == 1:
            raise errors[0]
        if errors:
            cause = "\n".join(["it cannot be used as it is.", *fault_lines(self.faults(), 5)])
            raise InputError(self.root, cause, "`paddlemine data check` lists every fault.")


def _first(places: list[str], limit: int) -> list[str]:
    return places[:limit] + ([f"and {len(places) - limit} more"] if len(places) > limit else [])


def fault_lines(faults: dict[str, list[str]], limit: int) -> Iterator[str]:
    for remedy, places in faults.items():
        yield from (f"  {place}" for place in _first(places, limit))
        yield f"    -> {remedy}"


def note_lines(notes: dict[str, list[str]], limit: int) -> Iterator[str]:
    for what, places in notes.items():
        yield f"{what} [{len(places)}]: {', '.join(_first(places, limit))}"
