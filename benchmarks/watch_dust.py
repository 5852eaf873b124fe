"""Whether drawn zones notice simulated dust in a fixed camera's real footage, and stay quiet without it.

    python benchmarks/watch_dust.py VIDEO [--start 60]

No model runs, so people are not told from the scene. The limits were chosen on the first minute of people.mp4.
"""

import argparse
import copy
import itertools
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from paddlemine.monitor.measures import measure
from paddlemine.monitor.rules.landmarks import Landmarks
from paddlemine.monitor.rules.sight import Sight, grown, polygon
from paddlemine.monitor.site import Camera
from paddlemine.monitor.sources import file_frames
from paddlemine.monitor.view import WORK_SIDE, within

OPACITIES, EVERY = (0.6, 0.7, 0.8, 0.9), 100  # dust is tried in one frame of so many
ZONES = [
    [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    for width, height in ((0.2, 0.3), (0.4, 0.6))
    for x, y in itertools.product((0.03, 0.5 - width / 2, 0.97 - width), (0.1, 0.97 - height))
]


def in_dust(grey: np.ndarray, zone: np.ndarray, opacity: float, rng: np.random.Generator) -> np.ndarray:
    veil = opacity * cv2.blur(grown(zone, len(zone) // 8).astype(np.float32), (len(zone) // 6,) * 2)
    cloud = cv2.resize(rng.uniform(100, 125, (4, 8)), grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return (grey * (1 - veil) + cloud * veil).astype(np.uint8)


def with_machine(grey: np.ndarray, zone: np.ndarray) -> np.ndarray:
    panels = np.random.default_rng(0).uniform(20, 235, (18, 32))
    return np.where(zone, cv2.resize(panels, grey.shape[::-1], interpolation=cv2.INTER_NEAREST), grey).astype(np.uint8)


def lasting(camera: Camera, frames: list[tuple[float, np.ndarray]], rng: np.random.Generator) -> None:
    """Changes that come after 5 s and stay. Each frame goes through JPEG, whose blocks could pass for detail."""
    for opacity in (None, 0.8, 0.9, 1.0):
        at_first = throughout = at_last = 0
        for points in ZONES:
            landmarks, zone, hidden = Landmarks(camera), polygon(points, frames[0][1].shape), []
            for count, (seconds, grey) in enumerate(frames):
                if opacity is None and count < 5:
                    grey = with_machine(grey, zone)
                elif opacity and count >= 5:
                    grey = in_dust(grey, zone, opacity, rng)
                grey = cv2.imdecode(cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 60))[1], 0)
                sight = Sight([], grey.shape, measure(grey))
                hidden.append(landmarks.hidden(seconds, sight, np.zeros_like(zone), zone))
            at_first, throughout, at_last = at_first + hidden[5], throughout + all(hidden[5:]), at_last + hidden[-1]
        change = f"Dust of {opacity:.0%} stays" if opacity else "A machine leaves"
        print(f"{change}: {at_first} zones are hidden at first, {throughout} throughout and {at_last} at the end")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--start", type=float, default=60)
    options = parser.parse_args()
    camera, rng = Camera(name="a", source=str(options.video)), np.random.default_rng(0)
    watched, noticed = [Landmarks(camera) for _ in ZONES], Counter()
    trials = hidden = 0
    each_second = []
    for count, (seconds, frame) in enumerate((each for each in file_frames(camera) if each[0] >= options.start), 1):
        grey = cv2.cvtColor(within(frame, WORK_SIDE), cv2.COLOR_BGR2GRAY)
        sight, nobody = Sight([], grey.shape, measure(grey)), np.zeros(grey.shape, bool)
        each_second += [(seconds, grey)] * (count % camera.fps == 1)
        for points, landmarks in zip(ZONES, watched, strict=True):
            hidden += landmarks.hidden(seconds, sight, nobody, zone := polygon(points, grey.shape))
            trials += count % EVERY == 0
            for opacity in OPACITIES if count % EVERY == 0 else ():
                dusty = Sight([], grey.shape, measure(in_dust(grey, zone, opacity, rng)))
                noticed[opacity] += copy.deepcopy(landmarks).hidden(seconds, dusty, nobody, zone)
    print(f"Untouched: {hidden} of {count} frames × {len(ZONES)} zones were taken as hidden")
    for opacity in OPACITIES:
        print(f"Dust that takes {opacity:.0%} of the contrast: noticed in {noticed[opacity]} of {trials}")
    lasting(camera, each_second, rng)


if __name__ == "__main__":
    main()
