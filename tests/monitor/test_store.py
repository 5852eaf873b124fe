import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from paddlemine.common.errors import InputError
from paddlemine.monitor.database import Reader
from paddlemine.monitor.events import Event
from paddlemine.monitor.media import RESERVE, Media
from paddlemine.monitor.outputs.robots import line
from paddlemine.monitor.retention import LONGEST_STOP_S, _database_bytes, retain
from paddlemine.monitor.site import Retention
from paddlemine.monitor.store import Store
from tests.monitor.fakes import camera, dark, engine_for, film, roadway

DAY = 86400


def event(number, **keys):
    return replace(Event(number, "a", "contact", "contact", "alarm", "alarm", 1.0, file="a.mp4"), **keys)


@pytest.fixture
def clock(monkeypatch):
    """The PC's clock shows `now`."""
    clock = SimpleNamespace(now=1.8e9)
    monkeypatch.setattr(time, "time", lambda: clock.now)
    monkeypatch.setattr(time, "time_ns", lambda: int(clock.now * 1e9))
    return clock


def raise_one(store, name):
    new = event(store.new_id(), end=2, detail=name)
    store.record("end", replace(new, frame=Media(store.folder).picture(new, "-frame", roadway())))


def run_for(store, clock, days):
    clock.now += days * DAY
    retain(store, Retention(), days * DAY)


def kept(store):
    """The events, those with a picture, and those in the outputs' log."""
    logged = [change.event for change in store.changes(0)]
    groups = store.events(), [each for each in store.events() if store.media(each.frame)], logged
    return ["".join(sorted(each.detail for each in group)) for group in groups]


def test_the_log_is_in_order_and_each_output_keeps_its_place(tmp_path):
    with Store(tmp_path) as store:
        store.cursor("slow")
        first = store.record("start", event(1))
        store.advance("quick", first.seq)
        store.mark(1, acknowledged=True)
        store.record("change", event(1, blind=True))
    with Store(tmp_path) as store:
        kinds = {
            name: [change.kind for change in store.changes(store.cursor(name))] for name in ("slow", "quick", "new")
        }
        assert kinds == {"slow": ["start", "change", "end"], "quick": ["change", "end"], "new": []}
        left = store.event(1)
        assert (left.interrupted, left.state, left.end, left.acknowledged) == (True, "unknown", 1.0, True)


def test_each_new_alarm_within_one_event_needs_its_own_acknowledgement(tmp_path):
    with Store(tmp_path) as store:
        store.record("start", event(1))
        store.mark(1, acknowledged=True)
        for state, acknowledged in (("warning", True), ("alarm", False)):
            store.record("change", event(1, state=state))
            assert store.event(1).acknowledged == acknowledged


def test_a_start_without_the_disk_sends_no_old_alarm_again(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    with Store(tmp_path) as store:
        store.advance("output", store.record("end", event(1, end=2.0)).seq)
    monkeypatch.setattr(sqlite3, "connect", refuse)
    with Store(tmp_path) as store:
        after = store.cursor("output")
        store.record("start", event(2))
        monkeypatch.undo()
        store.flush(at_once=True)
        assert [change.event.id for change in store.changes(after)] == [2] and not store.problem


def test_filters_and_pages(tmp_path):
    with Store(tmp_path) as store:
        for number in range(1, 13):
            store.record("start", event(number * 10**6, camera="ab"[number % 2], type="xyz"[number % 3]))
        store.mark(4 * 10**6, false_alarm=True)

        def found(**filters):
            return [event.id // 10**6 for event in store.events(**filters)]

        assert found(limit=2) == [12, 11] and found(limit=2, before=11 * 10**6) == [10, 9]
        assert found(camera="a", type="x", level="alarm", acknowledged=False) == [12, 6]
        assert found(since=3, until=5) == [4, 3] and found(false_alarm=True, camera="a") == [4]
        assert store.event(5) is None and store.mark(5, acknowledged=True) is None
        assert store.media("events.sqlite") is store.media("media/../events.sqlite") is store.media(None) is None


def test_on_a_full_disk_changes_reach_the_outputs_and_are_written_later(tmp_path):
    with Store(tmp_path) as store:
        after = store.cursor("output")
        with store.transaction() as db:
            db.execute("PRAGMA max_page_count = 1")  # no more than it has
        for number in range(1, 101):
            store.record("start", event(number))
        assert "full" in store.problem and len(store.events()) < 100
        assert [change.event.id for change in store.changes(after)] == list(range(1, 101))
        with store.transaction() as db:
            db.execute("PRAGMA max_page_count = 100000")
        store.flush(at_once=True)
        assert store.problem is None and len(store.events()) == len(store.changes(after, 999)) == 100


def test_a_store_has_one_writer(tmp_path):
    with Store(tmp_path), pytest.raises(InputError, match="another `watch`"):
        Store(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 2", "format 2"), ("PRAGMA application_id = 7", "another program"), (None, "not an event")],
)
def test_a_file_that_is_newer_or_not_ours_is_left_alone(tmp_path, change, message):
    with Store(tmp_path) as store:
        pass
    with closing(sqlite3.connect(store.path)) as db:
        db.execute(change) if change else store.path.write_bytes(b"notes" * 999)
    before = store.path.read_bytes()
    with pytest.raises(InputError, match=message):
        Store(tmp_path)
    assert store.path.read_bytes() == before


@pytest.mark.parametrize(
    ("limits", "events", "frames"),
    [
        ({}, [1, 2, 40, 50, 500], [1, 2, 50]),
        ({"gigabytes": 0.00075}, [1, 2, 40, 50, 500], [1, 50]),
        ({"gigabytes": 0.0002}, [1, 2, 40, 50, 500], []),
        ({"gigabytes": 1e-9}, [500], []),
    ],
)
def test_retention_takes_media_first_and_spares_open_events_and_false_alarms(tmp_path, clock, limits, events, frames):
    """Events are known here by their age in days. Each frame has about 270 kB."""
    now, noise = time.time(), np.random.default_rng(0).integers(0, 255, (480, 480, 3), np.uint8)
    with Store(tmp_path) as store:
        for days in (500, 400, 50, 40, 2, 1):
            clock.now = now - days * DAY
            old = event(store.new_id(), value=days, end=None if days == 500 else 2, false_alarm=days == 50)
            store.record("start", replace(old, frame=Media(tmp_path).picture(old, "-frame", noise, 95)))
        (tmp_path / "media/2000-01-01").mkdir()
        (note := tmp_path / "media/2000-01-01/note.txt").write_bytes(b"not ours")
        clock.now = now
        retain(store, Retention(**limits), 500 * DAY)
        assert [event.value for event in store.events()] == events
        assert [event.value for event in store.events() if event.frame] == frames
        assert len(list(tmp_path.glob("media/*/*.jpg"))) == len(frames) and note.exists()


@pytest.mark.parametrize("years", [-27, 10], ids=["a dead battery", "set too far"])
@pytest.mark.parametrize("passed", [600, LONGEST_STOP_S], ids=["while running", "while stopped"])
def test_a_wrong_clock_and_its_correction_delete_nothing_and_keep_nothing_for_ever(tmp_path, clock, years, passed):
    with Store(tmp_path) as store:
        for name, jump in (("a", years), ("b", -years), ("c", 0)):
            raise_one(store, name)
            clock.now += jump * 365 * DAY + 600
            retain(store, Retention(), passed)
        run_for(store, clock, 28)
        assert kept(store) == ["abc"] * 3
        run_for(store, clock, 3)
        assert kept(store) == ["abc", "", ""]
        run_for(store, clock, 335)
        assert kept(store) == [""] * 3


def test_a_robot_gives_the_right_time_once_the_clock_is_set_back(tmp_path, clock):
    with Store(tmp_path) as store:
        right, clock.now = line(store.record("start", event(1)), "en"), clock.now + 3650 * DAY
        store.record("start", event(2))
        clock.now -= 3650 * DAY
        assert line(store.record("start", event(1)), "en") == right


def test_a_full_store_loses_what_is_really_oldest(tmp_path, clock):
    with Store(tmp_path) as store:
        raise_one(store, "a")
        run_for(store, clock, 1)
        store.record("end", event(store.new_id(), end=2))
        clock.now -= 27 * 365 * DAY
        raise_one(store, "b")
        picture = store.media(store.events()[-1].frame).stat().st_size
        retain(store, Retention(gigabytes=(_database_bytes(store) + 1.5 * picture) / 1e9))
        assert kept(store) == ["ab", "b", "ab"]


def test_watch_ages_its_store_by_a_day_at_most_at_each_start(tmp_path, clock):
    video = film(tmp_path / "a.mp4", (0.2, roadway))
    with Store(tmp_path) as store:
        raise_one(store, "a")
    for pictures in ("a", ""):
        clock.now += 3650 * DAY
        engine_for(tmp_path, camera(video), retention={"media_days": 1.5}).run()
        with Store(tmp_path) as store:
            assert kept(store)[:2] == ["a", pictures]


@pytest.mark.parametrize(("short", "left"), [(1, [4, 3, 2]), (10**8, [4, 3, 2, 1])])
def test_a_small_disk_keeps_the_newest_media(tmp_path, monkeypatch, short, left):
    with Store(tmp_path) as store:
        for number in (1, 2, 3, 4):
            old = event(number, end=2)
            store.record("start", replace(old, frame=Media(tmp_path).picture(old, "-frame", roadway())))
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2 * RESERVE - short))
        retain(store, Retention())
        assert [event.id for event in store.events() if event.frame] == left


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.slow)])
def test_a_kill_loses_no_announced_event_and_damages_nothing(tmp_path, kills):
    film(tmp_path / "a.mp4", *[(1.8, roadway), (1.2, lambda: dark(roadway()))] * 30)
    site = {"cameras": [{"name": name, "source": "a.mp4"} for name in "abcd"]}
    (tmp_path / "site.yml").write_text(json.dumps(site), encoding="utf-8")
    rng, announced, interrupted = random.Random(0), {}, 0
    for _ in range(kills):
        command = [sys.executable, "-m", "paddlemine", "watch", tmp_path / "site.yml"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            lines = "".join(process.stdout.readline() for _ in range(rng.randrange(5, 12)))
            time.sleep(rng.uniform(0, 0.4))
            process.kill()
            lines += process.stdout.read()
        assert process.returncode != 0
        announced |= {int(number): what for what, number in re.findall(r"camera: (\w+).*event (\d+)", lines)}
        with Reader(tmp_path / "events").reading() as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Store(tmp_path / "events") as store:
        events = {event.id: event for event in store.events(limit=-1)}
        ends = [change.event.id for change in store.changes(0, 10**6) if change.kind == "end"]
        assert len(announced) >= kills and sorted(ends) == sorted(events)
        for number, what in announced.items():
            assert store.media(events[number].snapshot) and not (what == "over" and events[number].interrupted)
            interrupted += events[number].interrupted
        assert interrupted
        print(f"{kills} kills, {len(announced)} events announced, {interrupted} of them interrupted")
