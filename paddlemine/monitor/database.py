"""The event store's SQLite file: its tables, its format version, and reading from it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from paddlemine.common.errors import InputError
from paddlemine.common.text import check_format
from paddlemine.monitor.events import Event

FORMAT = 1
FILE, MEDIA = "events.sqlite", "media"
APPLICATION_ID = 0x504D4556
COLUMNS = [field.name for field in fields(Event)]
FLAGS = {field.name for field in fields(Event) if field.type is bool}
# Each index holds every filter, so that a search for something rare never leaves it.
SCHEMA = f"""
BEGIN;
CREATE TABLE events (
    id INTEGER PRIMARY KEY, camera TEXT, rule TEXT, type TEXT, level TEXT, state TEXT, start REAL, "end" REAL,
    alarmed REAL, blind INT, interrupted INT, detail TEXT, value REAL, file TEXT, snapshot TEXT, frame TEXT, clip TEXT,
    acknowledged INT, false_alarm INT
);
CREATE INDEX by_camera ON events (camera, id, type, level, acknowledged, false_alarm);
CREATE INDEX by_type ON events (type, id, level, acknowledged, false_alarm);
CREATE INDEX by_level ON events (level, id, acknowledged, false_alarm);
CREATE INDEX by_acknowledged ON events (acknowledged, id, false_alarm);
CREATE INDEX marked_false ON events (id) WHERE false_alarm = 1;
CREATE INDEX still_open ON events (id) WHERE "end" IS NULL;
CREATE TABLE changes (seq INTEGER PRIMARY KEY, kind TEXT, event TEXT);
CREATE TABLE cursors (output TEXT PRIMARY KEY, seq INT);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Ids are times, but a PC's clock can be years off. So each hour of ids has a count of the seconds that have really
# passed since it was last written to. A store of version 0.2.0 gains this table, and that version ignores it.
HOUR = 3600 * 10**6
AGES = "CREATE TABLE IF NOT EXISTS ages (hour INTEGER PRIMARY KEY, seconds REAL, counted_at REAL);"
INDEX_FOR = {"camera": "by_camera", "type": "by_type", "level": "by_level", "acknowledged": "by_acknowledged"}


def has_tables(db: sqlite3.Connection, path: Path) -> bool:
    """Whether the file has our tables; False for an empty one."""
    remedy = "Move it away, or give the site file another `store`."
    try:
        owner, version = (db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version"))
        tables = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise InputError(path, f"it is not an event store ({error}).", remedy) from None
    if tables and owner != APPLICATION_ID:
        raise InputError(path, "it is another program's database.", remedy)
    check_format(path, version, FORMAT)
    return bool(tables)


def event_of(row: tuple[Any, ...]) -> Event:
    values: list[Any] = [bool(value) if name in FLAGS else value for name, value in zip(COLUMNS, row, strict=True)]
    return Event(*values)


class Reader:
    """Reads a store, from any thread or process, while `watch` writes to it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / FILE

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path)) as db:
            db.execute("PRAGMA query_only = 1")
            yield db

    def events(
        self,
        *,
        camera: str | None = None,
        type: str | None = None,
        level: str | None = None,
        acknowledged: bool | None = None,
        false_alarm: bool | None = None,
        since: float | None = None,
        until: float | None = None,
        before: int | None = None,
        limit: int = 100,
    ) -> list[Event]:
        """Newest first. `since` and `until` are Unix times; `before` is the last id of the previous page."""
        equal = {"camera": camera, "type": type, "level": level, "acknowledged": acknowledged}
        tests: dict[str, Any] = {f"{name} = ?": value for name, value in equal.items() if value is not None}
        # Without statistics, SQLite cannot tell which index holds the other filters.
        index = next((f"INDEXED BY {INDEX_FOR[name]}" for name in equal if equal[name] is not None), "")
        first, last = (since or 0) * 1e6, min(before or 2**62, 2**62 if until is None else until * 1e6)
        tests |= {"id >= ?": int(min(max(first, 0), 2**62)), "id < ?": int(max(last, 0))}
        marked = "" if false_alarm is None else f"AND false_alarm = {int(false_alarm)}"
        query = f"SELECT * FROM events {'' if false_alarm else index} WHERE {' AND '.join(tests)} {marked}"
        with self.reading() as db:
            return [event_of(row) for row in db.execute(f"{query} ORDER BY id DESC LIMIT ?", [*tests.values(), limit])]

    def event(self, event_id: int) -> Event | None:
        found = self.events(before=event_id + 1, limit=1)
        return found[0] if found and found[0].id == event_id else None

    def media(self, name: str | None) -> Path | None:
        """The file of an event's `snapshot`, `frame` or `clip`. None if it is gone, or is not in the store's media."""
        try:
            path = (self.folder / (name or "")).resolve()
            return path if path.is_relative_to((self.folder / MEDIA).resolve()) and path.is_file() else None
        except (OSError, ValueError):
            return None


def open_reader(folder: Path) -> Reader | None:
    """None if `watch` has stored nothing there yet."""
    reader = Reader(folder)
    if not reader.path.exists():
        return None
    with reader.reading() as db:
        return reader if has_tables(db, reader.path) else None
