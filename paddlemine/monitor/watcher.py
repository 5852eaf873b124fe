"""One camera's analysis: a frame and its time go in, and the camera's state comes out. No thread, no clock."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.monitor.board import starting
from paddlemine.monitor.health import Health
from paddlemine.monitor.measures import measure
from paddlemine.monitor.rules import RULES, Rule
from paddlemine.monitor.rules.sight import Sight
from paddlemine.monitor.rules.timing import Timer
from paddlemine.monitor.site import REMEDY, Camera
from paddlemine.monitor.states import CameraState, Fault
from paddlemine.monitor.view import View
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import ModelSpec

HOLD_S, RELEASE_S = 1.0, 1.5  # of a camera's fault
REASONS: dict[Fault, str] = {
    "dark": "the picture is dark",
    "glaring": "the picture is burnt out by glare",
    "covered": "the lens is covered",
    "blurred": "the picture is blurred",
    "moved": "the camera has been moved. Turn it back, or restart `watch` to accept this view",
    "frozen": "the picture has stopped changing",
    "zone": "a rule's zone is out of view. If the place has changed for good, restart `watch` to accept it",
}


class Watcher:
    def __init__(self, camera: Camera, specs: Sequence[ModelSpec]) -> None:
        self.camera, self.state = camera, starting(camera)
        self.rules: list[Rule] = []
        for settings in camera.rules:
            try:
                self.rules.append(RULES[settings.type](settings, camera, specs))
            except ValueError as error:
                raise InputError(f"camera {camera.name}, rule {settings.name}", f"{error}.", REMEDY) from None
        self._health = Health(camera.moving, camera.ignore)
        self._faulty = Timer(HOLD_S, RELEASE_S)
        self._fault: tuple[Fault, str] = "starting", ""
        self._latest: tuple[Fault | None, float] = None, 0.0  # what the frames show, and since when

    def interrupt(self, fault: Fault, reason: str) -> CameraState:
        """A fault that no frame shows. Like any other, it ends only after a run of good frames."""
        self._fault, self._faulty.on = (fault, reason), True
        self._faulty.doubt()
        for rule in self.rules:
            rule.skip(True)
        self.state = self.state.at_fault(fault, reason)
        return self.state

    def step(self, seconds: float, frame: np.ndarray, models: Sequence[Model]) -> tuple[CameraState, View]:
        view = View(frame)
        grey = cv2.cvtColor(view.small, cv2.COLOR_BGR2GRAY)
        fault = self._health(seconds, grey, picture := measure(grey))
        readings = []
        if not fault:  # a model's answer to a bad picture means nothing
            sight = Sight(view.analyse(models), grey.shape, picture)
            readings = [rule.read(seconds, sight) for rule in self.rules]
            view.zones = [reading.zone for reading in readings]
            fault = "zone" if any(reading.missing for reading in readings) else None
        self._latest = self._latest if fault == self._latest[0] else (fault, seconds)
        if fault and (not self._faulty.on or seconds - self._latest[1] >= HOLD_S):  # a passing one does not rename it
            self._fault = fault, REASONS[fault]
        blind = self._faulty(seconds, fault is not None)
        rules = [rule.update(seconds, reading, blind) for rule, reading in zip(self.rules, readings, strict=False)]
        rules = rules or [rule.skip(blind) for rule in self.rules]

        own = replace(self.state.rules[0], level="clear", blind=False, detail="")
        state = CameraState(self.camera.name, None, (own, *rules), analysed=self.state.analysed + 1)
        if blind:
            state = state.at_fault(*self._fault)
        elif fault and self.state.fault:  # not one good frame yet
            state = replace(state, fault="starting", rules=(self.state.rules[0], *rules))
        self.state = state
        return state, view
