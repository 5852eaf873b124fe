"""Where frames come from. A live source gives only its newest frame, and reconnects for ever."""

import itertools
import math
import queue
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.common.images import MAX_PIXELS
from paddlemine.common.video import Converter, VideoReader, is_url
from paddlemine.monitor.site import Camera

OPEN_S, READ_S, RETRY_S = 8.0, 3.0, 1.0
LOGIN_RETRY_S = 30.0  # cameras lock an account after a few wrong passwords in a row
NO_PICTURE_S = 20.0  # data that does not decode
BACKLOG_S = 0.5  # of packets that wait for the decoder
LATE_S, LATE_FOR_S = 1.0, 2.0  # of delay that has built up on the way here
SILENT = "it does not answer"
MISREAD_LOGIN = "the password holds #, / or ?, so it must be given as ${CAMERA_PASSWORD}"
OPTIONS = {"rtsp_transport": "tcp", "analyzeduration": "500000", "fpsprobesize": "0"}


@dataclass(frozen=True)
class Frame:
    arrived: float  # `time.monotonic`
    pixels: (
        Callable[[], np.ndarray] | None
    )  # BGR, converted only if it is analysed. None if there was no time to decode


class SourceError(Exception):
    """Its text holds no password."""

    def __init__(self, reason: str, retry_s: float = RETRY_S) -> None:
        super().__init__(reason)
        self.retry_s = retry_s


def _reason(error: Exception) -> str:
    """Never a library's full text, which holds the address."""
    if isinstance(error, SourceError | InputError):
        return getattr(error, "cause", str(error)).rstrip(".")
    return SILENT if isinstance(error, av.ExitError) else getattr(error, "strerror", None) or type(error).__name__


def file_frames(camera: Camera) -> Iterator[tuple[float, np.ndarray]]:
    """The frames to analyse, by the file's own timestamps. Raises `InputError` where the file is damaged."""
    due = last = shift = 0.0
    try:
        with closing(VideoReader(Path(camera.source.get_secret_value()))) as reader:
            for seconds, pixels in reader.decoded():
                if seconds + shift < last:  # recordings that were joined start their clocks again
                    shift = last - seconds + 1 / float(reader.rate)
                last = seconds + shift
                if last >= due - 1e-3:
                    due = (math.floor(last * camera.fps + 0.1) + 1) / camera.fps
                    yield round(last, 6), pixels()
    except InputError as error:
        raise InputError(camera.shown_source, error.cause, error.remedy) from None


def _looped(camera: Camera, stop: threading.Event) -> Iterator[Frame]:
    while True:
        began = time.monotonic()
        for seconds, frame in file_frames(camera):
            stop.wait(began + seconds - time.monotonic())
            began = max(began, time.monotonic() - seconds - BACKLOG_S)
            yield Frame(time.monotonic(), partial(np.asarray, frame))
        stop.wait(1 / camera.fps)


def _usb(index: int) -> Iterator[Frame]:
    capture = cv2.VideoCapture(index)
    try:
        while (read := capture.read())[0]:
            yield Frame(time.monotonic(), partial(np.asarray, read[1]))
    finally:
        capture.release()
    raise SourceError("the USB camera gives no picture")


class Lateness:
    """Notices a stream whose packets fall behind their own timestamps, as over a link that is too slow for it."""

    def __init__(self) -> None:
        self._least, self._last, self._late_since = math.inf, 0.0, math.inf

    def __call__(self, now: float, stamp: float) -> bool:
        self._least = min(self._least + 0.002 * (now - self._last), now - stamp)  # two clocks drift apart a little
        self._last = now
        self._late_since = math.inf if now - stamp - self._least < LATE_S else min(self._late_since, now)
        return now - self._late_since > LATE_FOR_S


def _receive(container: Any, packets: "queue.SimpleQueue[Any]", done: threading.Event) -> None:
    """Reading apart from decoding empties the socket at once, so each packet's age is known."""
    late, now = Lateness(), time.monotonic()
    try:
        for packet in container.demux(container.streams.video[0]):
            last, now = now, time.monotonic()
            if now - last >= READ_S:  # after a timeout, FFmpeg gives the old packet that it held back
                raise SourceError(SILENT)
            if done.is_set():
                break
            if container.format.name == "rtsp" and packet.dts and late(now, float(packet.dts * packet.time_base)):
                raise SourceError("the stream arrives later and later")
            if packet.size:
                packets.put((now, packet))
        raise SourceError("the stream has ended")
    except Exception as error:
        # As text: an exception that is passed on makes a cycle, which keeps the decoder's memory until a collection.
        packets.put((0, _reason(error)))


def _decode(decoder: Any, packets: "queue.SimpleQueue[Any]") -> Iterator[Frame]:
    to_bgr, whole, seen = Converter(), False, time.monotonic()

    for arrived, packet in (packets.get() for _ in itertools.count()):
        if isinstance(packet, str):
            raise SourceError(packet)
        if time.monotonic() - arrived > BACKLOG_S:
            whole, seen = False, arrived  # nothing decodes until the next key frame
            yield Frame(arrived, None)
        elif whole := whole or packet.is_keyframe:
            try:
                frames = decoder.decode(packet)
            except av.InvalidDataError:
                frames = []
            for frame in frames:
                if not frame.is_corrupt:
                    seen = arrived
                    yield Frame(arrived, partial(to_bgr, frame))
        if arrived - seen > NO_PICTURE_S:
            raise SourceError("the stream holds no picture that can be decoded")


def _stream(address: str) -> Iterator[Frame]:
    began = time.monotonic()
    try:
        container = av.open(address, options=OPTIONS, timeout=(OPEN_S, READ_S))
    except av.FFmpegError:
        if time.monotonic() - began >= OPEN_S:  # FFmpeg calls this invalid data
            raise SourceError(SILENT) from None
        raise
    with container:
        if not container.streams.video or not (decoder := container.streams.video[0].codec_context):
            raise SourceError("the stream holds no video")
        # Each further thread of a decoder holds back a frame.
        decoder.thread_type, decoder.thread_count = "AUTO", 1 if decoder.width * decoder.height <= 1920 * 1088 else 3
        decoder.options = {"max_pixels": str(MAX_PIXELS)}
        packets: queue.SimpleQueue[Any] = queue.SimpleQueue()
        done = threading.Event()
        receiver = threading.Thread(target=_receive, args=(container, packets, done), daemon=True)
        receiver.start()
        try:
            yield from _decode(decoder, packets)
        finally:
            done.set()
            receiver.join()


def misread_login(source: str) -> bool:
    """Whether a character of the password would end the host's name, so that a piece of it is taken for the host."""
    found = re.match(r"\w+://([^/?#]*)([/?#]).*@", source)
    return bool(found and (found[2] == "#" or not re.fullmatch(r"(.*@)?(\[.*\]|[^:]*)(:\d+)?", found[1])))


def live_frames(camera: Camera, stop: threading.Event) -> Iterator[Frame]:
    """One connection's frames. It ends only with a `SourceError`."""
    source = camera.source.get_secret_value()
    if misread_login(source):
        raise SourceError(MISREAD_LOGIN)
    try:
        yield from _stream(source) if is_url(source) else _looped(camera, stop) if camera.loop else _usb(int(source))
    except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
        raise SourceError("the user name or the password is refused", LOGIN_RETRY_S) from None
    except Exception as error:  # whatever it is, only reconnecting can bring the camera back
        raise SourceError(_reason(error)) from None


def follow(camera: Camera, give: Callable[[Frame], None], fail: Callable[[str], None], stop: threading.Event) -> None:
    """Give each frame as it comes, and the reason for each failure, until `stop`."""
    while not stop.is_set():
        try:
            for frame in live_frames(camera, stop):
                if stop.is_set():
                    return
                give(frame)
        except SourceError as failure:
            fail(f"{camera.shown_source}: {failure}")
            stop.wait(failure.retry_s)
