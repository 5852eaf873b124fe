"""Keeping the store within its age and its size. Media go first, and the frames of false alarms last among them."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from paddlemine.common.atomic import sweep
from paddlemine.monitor.database import HOUR, MEDIA
from paddlemine.monitor.media import RESERVE
from paddlemine.monitor.site import Retention
from paddlemine.monitor.store import Store

BATCH = 500  # rows in one transaction, so that an alarm never waits long for the store
LONGEST_STOP_S = 86400  # a longer stop of `watch` cannot be told from a jump of the clock, and counts for this much
KEYS = {"changes": "seq", "events": "id"}
CLOSED, DELIVERED = '"end" IS NOT NULL', "seq <= (SELECT coalesce(min(seq), 9e18) FROM cursors)"
OURS = re.compile(r"(\d+)-(warning|alarm)(-frame)?\.(jpg|mp4)")


def _media(store: Store) -> list[tuple[int, str, int]]:
    """The event, name and size of each file that we wrote."""
    files = []
    for day in filter(Path.is_dir, (store.folder / MEDIA).glob("????-??-??")):
        sweep(day)
        for entry in os.scandir(day):
            if match := OURS.fullmatch(entry.name):
                files.append((int(match[1]), f"{MEDIA}/{day.name}/{entry.name}", entry.stat().st_size))
    return files


def _database_bytes(store: Store) -> int:
    with store.reading() as db:
        pages, free, size = (
            db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def _delete(store: Store, table: str, hour: int, test: str) -> int:
    """A batch of that hour's rows."""
    key = KEYS[table]
    first = f"SELECT {key} FROM {table} WHERE {key} >= ?1 AND {key} < ?1 + {HOUR} AND {test} ORDER BY 1 LIMIT {BATCH}"
    with store.transaction() as db:
        count = db.execute(f"DELETE FROM {table} WHERE {key} IN ({first})", (hour * HOUR,)).rowcount
        db.executescript("PRAGMA incremental_vacuum")
    time.sleep(0.002 * bool(count))  # lets a waiting alarm take the lock
    return count


def _ages(store: Store, hours: set[int], passed: float) -> dict[int, float]:
    """The age of each hour, in days. The clock is believed for `passed` seconds at most."""
    now = time.time()
    with store.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO ages VALUES (?, 0, ?)", [(hour, now) for hour in hours])
        count = "UPDATE ages SET seconds = seconds + max(0, min(?1 - counted_at, ?2)), counted_at = ?1"
        db.execute(count, (now, passed))
        return dict(db.execute("SELECT hour, seconds / 86400 FROM ages"))


def _trim_media(store: Store, limits: Retention, files: list[tuple[int, str, int]], days: dict[int, float]) -> None:
    with store.reading() as db:
        kept = {name for (name,) in db.execute("SELECT frame FROM events WHERE false_alarm = 1")}
    excess = sum(size for *_, size in files) + _database_bytes(store) - limits.gigabytes * 1e9
    # A disk that is smaller than the limit keeps the newest media. One that others filled is no reason to lose all.
    short = 2 * RESERVE - shutil.disk_usage(store.folder).free
    excess = max(excess, short) if short < sum(size for *_, size in files) / 2 else excess
    removed = []
    for event, name, size in sorted(files, key=lambda file: (file[1] in kept, -days[file[0] // HOUR], file[0])):
        if excess > 0 or days[event // HOUR] > (limits.event_days if name in kept else limits.media_days):
            with suppress(PermissionError):  # on Windows, someone is looking at it
                (store.folder / name).unlink(missing_ok=True)
                removed.append({"id": event, "name": name})
                excess -= size
    forget = ", ".join(f"{column} = nullif({column}, :name)" for column in ("snapshot", "frame", "clip"))
    for first in range(0, len(removed), BATCH):
        with store.transaction() as db:
            db.executemany(f"UPDATE events SET {forget} WHERE id = :id", removed[first : first + BATCH])
    for day in {(store.folder / str(file["name"])).parent for file in removed}:
        with suppress(OSError):  # not empty
            day.rmdir()


def retain(store: Store, limits: Retention, passed: float = LONGEST_STOP_S) -> None:
    """Open events stay, and so do changes that an output has yet to deliver, unless they are too old.

    `passed` is the seconds since the last call, by a clock that cannot be set.
    """
    limits, files = limits.model_copy(update={"media_days": min(limits.media_days, limits.event_days)}), _media(store)
    with store.reading() as db:
        hours = {
            table: [hour for (hour,) in db.execute(f"SELECT DISTINCT {key} / {HOUR} FROM {table}")]
            for table, key in KEYS.items()
        }
    days = _ages(store, {event // HOUR for event, *_ in files}.union(*hours.values()), passed)
    _trim_media(store, limits, files, days)
    for table, most, test in (("changes", limits.media_days, "1"), ("events", limits.event_days, CLOSED)):
        for hour in hours[table]:
            while days[hour] > most and _delete(store, table, hour, test):
                pass
    for table, test in (("changes", DELIVERED), ("events", CLOSED)):
        for hour in sorted(hours[table], key=lambda hour: (-days[hour], hour)):
            while (too_large := _database_bytes(store) > limits.gigabytes * 1e9) and _delete(store, table, hour, test):
                pass
            if not too_large:
                break
    with store.transaction() as db:
        db.execute("DELETE FROM ages WHERE seconds > ?", (limits.event_days * 86400,))
