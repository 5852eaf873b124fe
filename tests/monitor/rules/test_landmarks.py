"""Drawn zones under dust, from the picture to the state."""

import itertools

import cv2
import numpy as np
import pytest

from paddlemine.monitor.site import Camera
from paddlemine.monitor.watcher import Watcher
from tests.monitor.fakes import FAR, ByColour, roadway
from tests.monitor.rules.sights import changes

CORNER = [[0.03, 0.3], [0.3, 0.3], [0.3, 0.9], [0.03, 0.9]]  # columns 10 to 96
WIDE = [[0, 0], [0.7, 0], [0.7, 1], [0, 1]]


def dusty(frame, box=(0, 30, 120, 180), left=0.12):
    x1, y1, x2, y2 = box
    frame[y1:y2, x1:x2] = left * frame[y1:y2, x1:x2] + (1 - left) * 115
    return frame


def watch(kind, zone, *scenes, fps=5, **keys):
    """The camera's faults and the rule's levels, wherever they change."""
    cv2.setRNGSeed(0)
    rules, model = [{"type": kind, "zone": zone, "subject": "miner"}], ByColour()
    watcher = Watcher(Camera(name="a", source="0", model="m", rules=rules, **keys), [model.spec])
    paints = (paint for seconds, paint in scenes for _ in range(round(seconds * fps)))
    states = [watcher.step(index / fps, paint(), [model])[0] for index, paint in enumerate(paints)]
    return changes(states, "fault"), changes([state.rules[1] for state in states])


@pytest.mark.parametrize("kind", ["contact", "obstacle", "coverage"])
def test_a_drawn_zone_in_dust_is_not_clear_however_long_it_lasts(kind):
    faults, levels = watch(kind, CORNER, (1, roadway), (9, lambda: dusty(roadway())), (2, roadway))
    assert faults == [(0, None), (2, "zone"), (11.6, None)]
    assert levels == [(0, "clear"), (2, "unknown"), (11.6, "clear")]


def test_an_alarm_lasts_while_dust_hides_the_one_who_raised_it():
    scenes = (2, roadway), (1, lambda: roadway(45)), (5, lambda: dusty(roadway(45), (20, 50, 100, 170))), (4, roadway)
    assert watch("contact", WIDE, *scenes)[1][-2:] == [(2.4, "alarm"), (11.6, "clear")]


def bare(frame):
    frame[40:, :110] = 110
    return frame


def loaded(steps):
    frame = bare(roadway())
    frame[60:160, 20:90] = np.roll(roadway(None, None, place=1), 17 * next(steps), 0)[60:160, 20:90]
    return frame


def test_what_is_not_dust_is_no_fault():
    def shaded():
        frame = roadway()
        frame[:, :120] //= 3
        return frame

    def standing(miner):
        frame = bare(roadway(None))
        frame[70:150, miner : miner + 30] = (30, 30, 200)
        return frame

    steps = itertools.count()
    for scenes in (
        [(1, roadway), (2, shaded)],
        [(1, roadway), (2, lambda: dusty(roadway(), (200, 0, 265, 180)))],  # elsewhere
        [(2, lambda: standing(40)), (3, lambda: standing(FAR))],  # he leaves a bare floor
        [(3, lambda: loaded(steps)), (2, lambda: bare(roadway()))],  # a belt runs empty
        [(2, lambda: bare(roadway())), (3, roadway), (2, lambda: bare(roadway()))],  # something comes and goes
    ):
        faults, levels = watch("contact", CORNER, *scenes)
        assert faults == [(0, None)] and levels[-1][1] == "clear"


def floor():
    """In plain view, but with far less contrast than what stood on it."""
    frame = roadway()
    frame[:, :125] = np.random.default_rng(0).normal(110, 4, (180, 125, 1))
    return frame


def shadows():
    frame = floor()
    frame[:, :125] = frame[:, :125] * (1 + 0.4 * np.sin(np.arange(125) / 4))[:, None]
    return frame


def muddy():
    frame = roadway()
    frame[:, :125] = cv2.GaussianBlur(roadway(None, None, 0, place=1), (0, 0), 10)[:, :125]
    return frame


@pytest.mark.parametrize("before", [roadway, shadows], ids=["a parked machine leaves", "a lamp's shadows go"])
def test_a_place_that_has_changed_in_plain_view_is_accepted_after_a_minute(before):
    faults, levels = watch("contact", CORNER, (3, before), (66, floor), fps=1)
    assert [fault for _, fault in faults] == [None, "zone", None] and levels[-1][1] == "clear"


@pytest.mark.parametrize(
    "scenes",
    [
        [(66, lambda: dusty(roadway()))],
        [(66, lambda: dusty(roadway()) // 4 * 4)],  # as a coarse encoder leaves it
        [(66, muddy)],
        [(2, lambda: dusty(roadway())), (9, lambda: dusty(roadway(), left=0.35))],  # it thins only a little
        [(50, floor), (16, lambda: dusty(floor()))],
    ],
)
def test_dust_and_mud_are_never_accepted(scenes):
    assert watch("contact", CORNER, (3, roadway), *scenes, fps=1)[1][-1][1] == "unknown"


def test_dust_is_noticed_where_someone_stood_at_the_start():
    def crowd():
        frame = roadway()
        frame[60:160, 20:90] = (30, 30, 200)
        return frame

    assert watch("coverage", CORNER, (3, crowd), (2, roadway), (2, lambda: dusty(roadway())))[1][-1][1] == "unknown"


def test_a_camera_that_ignores_a_cover_ignores_this_too():
    assert watch("contact", CORNER, (1, roadway), (2, lambda: dusty(roadway())), ignore=["covered"])[0] == [(0, None)]
