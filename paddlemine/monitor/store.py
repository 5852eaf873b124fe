"""Writing the event store. What a full disk refuses waits in memory, and still reaches the outputs."""

import json
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, astuple, replace
from itertools import islice
from pathlib import Path
from typing import Self

import filelock

from paddlemine.common.errors import InputError
from paddlemine.monitor.database import AGES, COLUMNS, HOUR, SCHEMA, Reader, event_of, has_tables
from paddlemine.monitor.events import Change, Event, Kind

MAX_WAITING, BATCH = 100_000, 200
RETRY_S = 2.0
# The clip and the operator's marks are set apart from the event's changes.
UPDATED = [name for name in COLUMNS if name not in ("id", "clip", "acknowledged", "false_alarm")]
UPSERT = f"INSERT INTO events VALUES ({', '.join('?' * len(COLUMNS))}) ON CONFLICT (id) DO UPDATE SET " + ", ".join(
    f'"{name}" = excluded."{name}"' for name in UPDATED
)
# Whoever saw the warning, or an earlier alarm within it, has not seen this alarm.
UPSERT += ", acknowledged = acknowledged AND (state = 'alarm' OR excluded.state != 'alarm')"


class Store(Reader):
    """The one writer of a folder. Any thread may call it. Opening it closes what a killed `watch` left open."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.problem: str | None = None  # why the last write failed
        self._writing, self._logged = threading.RLock(), threading.Condition()
        self._waiting: deque[Change] = deque(maxlen=MAX_WAITING)
        self._db: sqlite3.Connection | None = None
        self._cursors: dict[str, int] = {}
        self._moved: set[str] = set()
        self._seq = self._id = 0
        self._retry_at = 0.0
        self._held = ExitStack()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._held.enter_context(filelock.FileLock(folder / "watch.lock", timeout=0, thread_local=False))
        except filelock.Timeout:
            raise InputError(folder, "another `watch` is using it.", "Stop that one, or use another `store`.") from None
        except OSError as error:
            raise InputError(folder, f"it cannot be written ({error.strerror}).", "Use another `store`.") from None
        try:
            self.flush()
        except InputError:
            self._held.close()
            raise
        if not self._db:  # the outputs' places cannot be read: from 0, they would later send a month of old alarms
            self._seq = time.time_ns() // 1000

    def _connect(self) -> sqlite3.Connection:
        with ExitStack() as failing:
            db = sqlite3.connect(self.path, timeout=0.5, check_same_thread=False)
            failing.callback(db.close)
            made = has_tables(db, self.path)
            db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            db.executescript("PRAGMA journal_size_limit = 4000000;" + ("" if made else SCHEMA) + AGES)
            stored = dict(db.execute("SELECT output, seq FROM cursors"))
            newest = db.execute("SELECT max(seq) FROM changes").fetchone()[0] or 0
            left = [event_of(row) for row in db.execute('SELECT * FROM events WHERE "end" IS NULL')]
            self._held.push(failing.pop_all())
        self._cursors = stored | self._cursors
        self._seq = max(self._seq, newest, *stored.values())
        for event in left:
            end = max(event.alarmed or event.start, 0 if event.file else time.time())
            self._log("end", replace(event, end=end, state="unknown", interrupted=True))
        return db

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Raises `sqlite3.Error` if the disk refuses."""
        with self._writing:
            self._db = self._db or self._connect()
            with self._db:
                yield self._db

    def new_id(self) -> int:
        with self._logged:
            now = time.time_ns() // 1000
            self._id = self._id + 1 if 0 <= self._id - now < 1e6 else now
            return self._id

    def _log(self, kind: Kind, event: Event) -> Change:
        with self._logged:
            self._seq = max(self._seq + 1, time.time_ns() // 1000)
            self._waiting.append(change := Change(self._seq, kind, event))
            return change

    def record(self, kind: Kind, event: Event) -> Change:
        """Write the event and its line of the log in one transaction. Only then do the outputs see it."""
        with self._writing:
            change = self._log(kind, event)
            self.flush()
            return change

    def flush(self, at_once: bool = False) -> None:
        """Write whatever waits. A failure is kept in `problem`, and rests the disk for a while unless `at_once`."""
        with self._writing:
            try:
                while (at_once or time.monotonic() >= self._retry_at) and (
                    self._waiting or self._moved or not self._db
                ):
                    self._write_batch()
                    self.problem = None
            except sqlite3.Error as error:
                self.problem = f"events cannot be written ({error}). Alarms go on; their events wait in memory."
                self._retry_at = time.monotonic() + RETRY_S
            with self._logged:
                self._logged.notify_all()

    def _write_batch(self) -> None:
        with self.transaction() as db:
            batch = list(islice(self._waiting, BATCH))
            for change in batch:
                db.execute(UPSERT, astuple(change.event))
                line = change.seq, change.kind, json.dumps(asdict(change.event))
                db.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?)", line)
            hours = {stamp // HOUR for change in batch for stamp in (change.seq, change.event.id)}
            db.executemany("INSERT OR REPLACE INTO ages VALUES (?, 0, ?)", [(hour, time.time()) for hour in hours])
            moved = [(output, self._cursors[output]) for output in self._moved]
            db.executemany("INSERT OR REPLACE INTO cursors VALUES (?, ?)", moved)
        for _ in batch:
            self._waiting.popleft()
        self._moved.clear()

    def changes(self, after: int, limit: int = 100, timeout: float = 0) -> list[Change]:
        """The log beyond `after`, in order. With nothing there, waits up to `timeout` seconds for more."""
        with self._logged:
            if not self._logged.wait_for(lambda: self._seq > after, timeout):
                return []
        with self._writing:
            query = "SELECT * FROM changes WHERE seq > ? ORDER BY seq LIMIT ?"
            rows = self._db.execute(query, (after, limit)).fetchall() if self._db else []
            waiting = [change for change in self._waiting if change.seq > after]
        found = [Change(seq, kind, Event(**json.loads(event))) for seq, kind, event in rows] + waiting
        if not found:  # retention took them
            with self._logged:
                self._logged.wait(timeout)
        return found[:limit]

    def cursor(self, output: str) -> int:
        """The `seq` of the last change that this output delivered. A new output starts from now."""
        with self._writing:
            if output not in self._cursors:
                self.advance(output, self._seq)
            return self._cursors[output]

    def advance(self, output: str, seq: int) -> None:
        with self._writing:
            self._cursors[output] = seq
            self._moved.add(output)
            self.flush()

    def mark(self, event_id: int, *, acknowledged: bool | None = None, false_alarm: bool | None = None) -> Event | None:
        """An operator's marks. They change no state, and are not in the log. Raises `sqlite3.Error` on a full disk."""
        if not self.event(event_id):
            return None
        with self.transaction() as db:
            marks = "acknowledged = coalesce(?, acknowledged), false_alarm = coalesce(?, false_alarm)"
            db.execute(f"UPDATE events SET {marks} WHERE id = ?", (acknowledged, false_alarm, event_id))
        return self.event(event_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing, self._held:
            self.flush(at_once=True)
