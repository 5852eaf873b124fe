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


def dusty(frame, box=(0, 30, 120, 180)):
    x1, y1, x2, y2 = box
    frame[y1:y2, x1:x2] = 0.12 * frame[y1:y2, x1:x2] + 0.88 * 115
    return frame


def watch(kind, zone, *scenes, **keys):
    """The camera's faults and the rule's levels, wherever they change."""
    cv2.setRNGSeed(0)
    rules, model = [{"type": kind, "zone": zone, "subject": "miner"}], ByColour()
    watcher = Watcher(Camera(name="a", source="0", model="m", rules=rules, **keys), [model.spec])
    paints = (paint for seconds, paint in scenes for _ in range(round(seconds * 5)))
    states = [watcher.step(index / 5, paint(), [model])[0] for index, paint in enumerate(paints)]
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

    def floor(miner):
        frame = bare(roadway(None))
        frame[70:150, miner : miner + 30] = (30, 30, 200)
        return frame

    steps = itertools.count()
    for scenes in (
        [(1, roadway), (2, shaded)],
        [(1, roadway), (2, lambda: dusty(roadway(), (200, 0, 265, 180)))],  # elsewhere
        [(2, lambda: floor(40)), (3, lambda: floor(FAR))],  # he leaves a bare floor
        [(3, lambda: loaded(steps)), (2, lambda: bare(roadway()))],  # a belt runs empty
        [(2, lambda: bare(roadway())), (3, roadway), (2, lambda: bare(roadway()))],  # something comes and goes
    ):
        faults, levels = watch("contact", CORNER, *scenes)
        assert faults == [(0, None)] and levels[-1][1] == "clear"


def test_a_camera_that_ignores_a_cover_ignores_this_too():
    assert watch("contact", CORNER, (1, roadway), (2, lambda: dusty(roadway())), ignore=["covered"])[0] == [(0, None)]
