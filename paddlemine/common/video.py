"""Reading video files and streams, and writing H.264, with PyAV."""

import re
import threading
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self, cast

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from paddlemine.common.errors import InputError
from paddlemine.common.machine import cores

TIMEOUT_S = 15
CLOCK = Fraction(1, 90_000)


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", source) is not None


def without_secrets(source: object) -> str:
    """An address fit for a message: cameras take passwords before the host and in the query."""
    return re.sub(r"(?<=://).*@|\?.*", "", str(source)) if is_url(source) else str(source)


def _codec_threads() -> int:
    """More would only take turns with the network, and each costs some work of its own."""
    return max(1, cores() // 2)


class Converter(threading.local):
    """A stream's decoded frames to upright BGR, in any thread. A frame's own converter sets up its tables anew."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        pixels = self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


class VideoReader:
    """Iterates over `(seconds from the first frame, upright BGR frame)`. A file that breaks off is an error."""

    def __init__(self, source: Path | str) -> None:
        self.name = without_secrets(source)
        try:
            # An absolute path cannot be taken for one of FFmpeg's protocols.
            address = str(source) if is_url(source) else str(Path(source).absolute())
            self._container = av.open(address, timeout=TIMEOUT_S)
        except av.FFmpegError as error:
            raise self._error(f"it cannot be opened as a video ({error.strerror}).") from None
        if not self._container.streams.video:
            raise self._error("it holds no video.")
        self._stream = self._container.streams.video[0]
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = _codec_threads()
        rate = self._stream.guessed_rate or self._stream.average_rate or Fraction(25)
        self.rate = Fraction(rate.numerator, rate.denominator)
        self.frames: int | None = self._stream.frames or None

    def _error(self, cause: str) -> InputError:
        return InputError(self.name, cause, "Check the path or address, and that a video player can play it.")

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        return ((seconds, pixels()) for seconds, pixels in self.decoded())

    def select(self, wanted: Callable[[int], bool]) -> Iterator[tuple[int, float, np.ndarray]]:
        """The index, seconds and pixels of the `wanted` frames."""
        return ((index, seconds, pixels()) for index, (seconds, pixels) in enumerate(self.decoded()) if wanted(index))

    def decoded(self) -> Iterator[tuple[float, Callable[[], np.ndarray]]]:
        """Each frame's seconds, and a call that gives its pixels: to be skipped, or made in another thread."""
        count, start, end, to_bgr = 0, None, 0.0, Converter()
        # Matroska just stops where it was cut, so compare with the length that its header states.
        stated = (self._container.duration or 0) / av.time_base if "matroska" in self._container.format.name else 0
        with self._container:
            try:
                for packet in self._container.demux():
                    if packet.pts is not None and packet.time_base:
                        end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                    if packet.stream is not self._stream:
                        continue
                    if packet.is_corrupt and not is_url(self.name):
                        raise self._error(f"the video is damaged after {count} frames.")
                    for frame in self._stream.decode(cast("av.Packet[av.VideoStream]", packet)):
                        seconds = float(count / self.rate) if frame.time is None else frame.time
                        start = seconds if start is None else start
                        yield seconds - start, partial(to_bgr, frame)
                        count += 1
            except av.FFmpegError as error:
                raise self._error(f"the video breaks off after {count} frames ({error.strerror}).") from None
        if not count:
            raise self._error("it holds no frames.")
        if end < stated - max(1.0, 2 / float(self.rate)):
            raise self._error(f"the video breaks off at {end:.0f} of its {stated:.0f} seconds.")


def to_picture(frame: np.ndarray) -> av.VideoFrame:
    """A BGR frame as the encoder takes it, with even sides. Four times as fast as the encoder's own conversion."""
    odd_height, odd_width = (side % 2 for side in frame.shape[:2])
    if odd_height or odd_width:
        frame = cv2.copyMakeBorder(frame, 0, odd_height, 0, odd_width, cv2.BORDER_REPLICATE)
    picture = av.VideoFrame.from_numpy_buffer(cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420), format="yuv420p")
    picture.colorspace = Colorspace.ITU601  # OpenCV's; without the tag, players take HD for BT.709
    return picture


class VideoWriter:
    """An H.264 `.mp4` that browsers play. The first frame sets the size.

    A `draft` has a fixed quantiser, which encodes faster and drops the sensor's noise.
    """

    def __init__(self, path: Path, rate: Fraction | int, *, draft: bool = False) -> None:
        self._file = path.open("wb")
        self._container = av.open(self._file, "w", format="mp4")
        quality = {"qp": "27"} if draft else {"crf": "25"}
        self._stream = self._container.add_stream("libx264", rate, {"preset": "ultrafast", **quality})
        self._codec = self._stream.codec_context
        self._codec.time_base = CLOCK
        self._codec.thread_count = _codec_threads()
        self._pts = -1

    def write(self, seconds: float, frame: np.ndarray) -> None:
        self.write_picture(seconds, to_picture(frame))

    def write_picture(self, seconds: float, picture: av.VideoFrame) -> None:
        if self._pts < 0:
            self._codec.height, self._codec.width = picture.height, picture.width
            self._codec.colorspace = picture.colorspace
        self._pts = max(self._pts + 1, round(seconds / CLOCK))
        picture.pts, picture.time_base = self._pts, CLOCK
        self._container.mux(self._stream.encode(picture))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        with self._file, self._container:
            if self._pts >= 0:
                self._container.mux(self._stream.encode())
