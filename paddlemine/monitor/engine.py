"""`watch` itself: the threads that read, analyse and record, and one that checks on them."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

import cv2

from paddlemine.common.errors import PaddlemineError
from paddlemine.common.machine import cores
from paddlemine.monitor.announce import Announcer
from paddlemine.monitor.board import LOOK_S, Board
from paddlemine.monitor.capacity import Capacity
from paddlemine.monitor.errands import Errands
from paddlemine.monitor.models import Loader, Models, load_models, watcher_for
from paddlemine.monitor.recorder import Recorder
from paddlemine.monitor.remembered import Remembered
from paddlemine.monitor.replay import replay
from paddlemine.monitor.retention import LONGEST_STOP_S, retain
from paddlemine.monitor.schedule import Schedule
from paddlemine.monitor.services import services
from paddlemine.monitor.site import Camera, Site
from paddlemine.monitor.sources import Frame, file_frames, follow
from paddlemine.monitor.station import Station
from paddlemine.monitor.store import Store

MAX_WORKERS = 4  # each has its own copy of the models
RETAIN_S, JOIN_S, HUNG_S = 600.0, 5.0, 60.0


class Engine:
    """Making one loads the models and checks the site against them. `out` is given each line of results."""

    def __init__(self, site: Site, load: Loader | None = None, out: Callable[[str], object] | None = None) -> None:
        self.site, self._stop = site, threading.Event()
        self._stopping = False
        self._live = [camera for camera in site.cameras if camera.live]
        files = [camera for camera in site.cameras if not camera.live]
        for camera in site.cameras:
            if camera.is_file:
                next(file_frames(camera), None)
        # One core to a frame does more frames a second than all cores on each.
        workers = min(len(self._live), cores(), MAX_WORKERS)
        threads = max(1, cores() // max(workers, 1))
        self._pool = [load_models(site, self._live, threads, load) for _ in range(workers)]
        self._file_models = load_models(site, files, threads, load)
        models = {**self._file_models, **(self._pool[0] if workers else {})}
        self._watchers = [watcher_for(camera, models) for camera in site.cameras]
        self._remembered = Remembered(site.store, self._watchers)
        self._announcer = Announcer(site, out)
        self.board = Board(site, aside=self._announcer.aside)
        self.board.resume(self._remembered.holds)
        self._schedule = Schedule({camera.name: camera.fps for camera in self._live})
        self._capacity = Capacity(self._live)
        self._failure: Exception | None = None
        self._retained = time.monotonic() - LONGEST_STOP_S

    def stop(self) -> None:
        """From any thread, or from a signal handler, which must take no lock."""
        self._stopping = True

    def run(self) -> None:
        """Until `stop`, or, with no live camera, until the files end. What is open then is closed as interrupted."""
        with ExitStack() as stack:
            stack.enter_context(self._announcer)
            self.store = stack.enter_context(Store(self.site.store))
            for service in services(self.site, self.board, self.store):
                stack.enter_context(service)
            if not self._live:
                stack.callback(self._retain)
            recorder = stack.enter_context(Recorder(self.store, self._announcer.event))
            stack.callback(self._save)
            saving, cleaning = (stack.enter_context(Errands(name, 1)) for name in ("saving", "cleaning"))
            stations = {watcher.camera.name: Station(watcher, self.board, recorder) for watcher in self._watchers}
            stack.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)  # its pool would spin on the cores that the models need
            self.board.begin()
            jobs = [partial(self._read, camera) for camera in self._live]
            jobs += [partial(self._analyse, stations, models) for models in self._pool]
            jobs += [partial(self._replay, [station for station in stations.values() if not station.camera.live])]
            threads = [threading.Thread(target=self._guarded, args=(job,), daemon=True) for job in jobs]
            stack.callback(self._wind_down, threads, list(stations.values()))
            for thread in threads:
                thread.start()
            self._supervise(list(stations.values()), recorder, saving, cleaning)
        if self._failure:
            raise self._failure

    def _guarded(self, job: Callable[[], None]) -> None:
        """A thread that dies stops `watch`, so that it is started again, whole."""
        try:
            job()
        except Exception as error:
            self._failure = error
            self.stop()

    def _read(self, camera: Camera) -> None:
        def give(frame: Frame) -> None:
            self.board.received(camera.name)
            self._capacity.offered(camera.name, frame.arrived)
            if frame.pixels:
                self._schedule.put(camera.name, frame)

        follow(camera, give, partial(self.board.failed, camera.name), self._stop)

    def _analyse(self, stations: dict[str, Station], models: Models) -> None:
        for name, frame in self._schedule:
            if frame.pixels:
                stations[name].analyse(frame.arrived, frame.pixels, models[name])

    def _replay(self, stations: Sequence[Station]) -> None:
        try:
            for seconds, station in replay(stations, self._file_models):
                self._announcer.states(self.board.now(), station.camera, seconds)
                if (state := station.watcher.state).fault == "failed" and not self._live:
                    self._failure = PaddlemineError(f"camera {state.name}", state.reason, "Run `paddlemine doctor`.")
                if self._stop.is_set():
                    break
        except PaddlemineError as error:
            if not self._live:
                raise
            self.board.report(error.where, error.cause)
        if not self._live:
            self.stop()

    def _supervise(self, stations: Sequence[Station], recorder: Recorder, saving: Errands, cleaning: Errands) -> None:
        retention = time.monotonic()
        looks: dict[tuple[str, float], int] = {}  # counted, not timed: a machine that sleeps has not hung
        while not self._stopping:
            looks = {frame: looks.get(frame, 0) + 1 for frame in self._schedule.in_hand()}
            if hung := [name for (name, _), count in looks.items() if count > HUNG_S / LOOK_S]:
                cause = f"its analysis has hung for {HUNG_S:.0f} seconds."
                raise PaddlemineError(f"camera {hung[0]}", cause, "Start `watch` again, and check the GPU's driver.")
            now, state = time.monotonic(), self.board.now()
            for station in stations:
                if station.camera.live:
                    station.check()
                    self._announcer.states(state, station.camera)
            self.board.report("capacity", self._capacity.problem(now, state))
            self.board.report("store", self.store.problem or recorder.media.problem)
            saving(self._save)
            if now >= retention:
                retention = now + RETAIN_S
                cleaning(self._retain)
            time.sleep(LOOK_S)
        self.board.report("store", self.store.problem or recorder.media.problem)

    def _save(self) -> None:
        self._remembered.save(self.board.holds())
        if self.store.problem:
            self.store.flush()

    def _retain(self) -> None:
        last, self._retained = self._retained, time.monotonic()
        with suppress(sqlite3.Error, OSError):  # a disk that refuses is reported by the next write
            retain(self.store, self.site.retention, self._retained - last)

    def _wind_down(self, threads: Sequence[threading.Thread], stations: Sequence[Station]) -> None:
        for station in stations:
            station.end()
        self._stop.set()
        self._schedule.close()
        deadline = time.monotonic() + JOIN_S
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
