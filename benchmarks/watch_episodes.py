"""False alarms, misses and delay over generated belt episodes: a test of the rules' logic, not of accuracy in a mine.

    paddlemine demo
    python benchmarks/watch_episodes.py demo/bundle FOLDER [--episodes 240] [--first SEED]

The videos stay in FOLDER and are used again. The truth comes from the scenes' own geometry, and not from a model.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from paddlemine.cli.printing import print_table
from paddlemine.common.video import VideoWriter
from paddlemine.data.scenes.belt import BELT, MINER, scene
from paddlemine.monitor.score import score
from paddlemine.monitor.site import Site
from paddlemine.monitor.truth import Truth

SECONDS, RATE = 8, 5
KINDS = (
    "walks in",
    "near miss",
    "climbs on",
    "near miss",
    "inside at start",
    "belt drifts",
    "two miners",
    "belt sways",
)
NEAR_MISS = (0.025, 0.08)  # picture heights from the belt, at the closest
DRIFT_ALARM = 0.1
# Nothing fills it. It is here for the `camera` row: haze, flicker and passing miners must not hide a drawn zone.
DRAWN = {"type": "coverage", "subject": "miner", "zone": [[0.3, 0.4], [0.7, 0.4], [0.7, 0.95], [0.3, 0.95]]}


class Episode:
    def __init__(self, seed: int) -> None:
        self.seed, self.kind = seed, KINDS[seed % len(KINDS)]
        self.rng = rng = np.random.default_rng([seed, 1])
        self.depth, self.begins, self.stays = rng.uniform(0.55, 0.95), rng.uniform(1.2, 2.2), rng.uniform(1, 2.5)
        self.closest = {"climbs on": 0.0, "inside at start": rng.uniform(0, 1)}.get(self.kind, rng.uniform(0.7, 1.2))
        self.largest = {"belt drifts": rng.uniform(0.18, 0.3), "belt sways": rng.uniform(0.02, 0.05)}.get(self.kind, 0)
        belt = scene(seed, 0, [])[1] == BELT
        self.to_belt = cv2.distanceTransform((~belt).view(np.uint8), cv2.DIST_L2, 5) / len(belt)
        if self.kind == "near miss":
            wanted, self.closest = rng.uniform(*NEAR_MISS), 1.5
            widest = (2.5 * np.pi - self.depth) / 5  # when his arms swing out
            while (short := wanted - self._gap(widest, [(self.depth, self.closest)])) > 0:
                self.closest += max(0.03, 2.5 * short)

    def _away(self, time: float) -> float:
        """From 1, down to 0 for a while, and back."""
        going = 0 if self.kind == "inside at start" else (self.begins + 1.5 - time) / 1.5
        return float(np.clip(max(going, (time - self.begins - 1.5 - self.stays) / 1.5), 0, 1))

    def miners(self, time: float) -> list[tuple[float, float]]:
        if self.largest:
            return [(self.depth, 3.2)]
        walker = self.depth, self.closest + (3 - self.closest) * self._away(time)
        return [walker, (0.98, 2.3 + 0.3 * np.sin(time))] if self.kind == "two miners" else [walker]

    def drift(self, time: float) -> float:
        return self.largest * (1 - self._away(time))

    def _gap(self, time: float, miners: list[tuple[float, float]]) -> float:
        return float(self.to_belt[scene(self.seed, time, miners)[1] == MINER].min(initial=1))

    def truth(self) -> dict[str, object] | None:
        if self.kind in ("near miss", "belt sways"):
            return None

        def danger(time: float) -> bool:
            return self.drift(time) >= DRIFT_ALARM if self.largest else self._gap(time, self.miners(time)) == 0

        def edge(safe: float, unsafe: float) -> float:
            for _ in range(7):
                middle = (safe + unsafe) / 2
                safe, unsafe = (safe, middle) if danger(middle) else (middle, unsafe)
            return unsafe

        middle = self.begins + 1.5 + self.stays / 2
        while not danger(middle):  # beside a wide belt, he must come closer
            self.closest -= 0.2
        start = 0 if self.kind == "inside at start" else edge(self.begins, middle)
        return {"rule": "deviation" if self.largest else "contact", "start": start, "end": edge(SECONDS, middle)}

    def write(self, path: Path) -> None:
        """Each of dust, a flickering lamp and a hanging cable that hides a strip is in half of the episodes."""
        rng = self.rng
        dust, flicker, cable = rng.random(3) < 0.5
        cloud = cv2.resize(
            rng.uniform(0.05, 0.4, (4, 8)).astype(np.float32), (1280, 360), interpolation=cv2.INTER_CUBIC
        )
        x = rng.uniform(130, 510)
        with VideoWriter(path, RATE) as writer:
            for time in np.arange(SECONDS * RATE) / RATE:
                frame = scene(self.seed, time, self.miners(time), self.drift(time))[0]
                if cable:
                    cv2.line(frame, (round(x), 0), (round(x + 15 * np.sin(2 * time)), 360), (70, 75, 80), 12)
                if dust:
                    haze = cloud[:, round(60 * time) :][:, :640].copy()
                    frame = cv2.blendLinear(frame, np.full_like(frame, (105, 112, 118)), 1 - haze, haze)
                if flicker:
                    frame = cv2.convertScaleAbs(frame, None, 0.1 if rng.random() < 0.04 else rng.uniform(0.7, 1.25))
                writer.write(time, frame)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=240)
    parser.add_argument("--first", type=int, default=2_000_000, help="settings were chosen on seeds from 3000000")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    seeds, rows = range(options.first, options.first + options.episodes), []
    for batch in np.array_split(seeds, len(seeds) // 40 + 1):
        cameras, events = [], []
        for seed in batch.tolist():
            video, label = options.folder / f"{seed}.mp4", options.folder / f"{seed}.json"
            if not label.exists():
                episode = Episode(seed)
                truth = episode.truth()
                episode.write(video)
                label.write_text(json.dumps(truth), encoding="utf-8")
            name, truth = f"{seed} {KINDS[seed % len(KINDS)]}", json.loads(label.read_bytes())
            rules = [{"type": "contact"}, {"type": "deviation"}, DRAWN]
            cameras.append({"name": name, "source": str(video), "model": options.bundle, "rules": rules})
            events += [{"camera": name, **truth}] if truth else []
        rows += score(Site(cameras=cameras), Truth(events=events))["rules"]
    print_table([row for row in rows if row["false_alarms"] or row["misses"] or (row["max_delay"] or 0) > 1])
    print(dict(Counter(KINDS[seed % len(KINDS)] for seed in seeds)))
    summary = []
    for rule in ("contact", "deviation", "camera"):
        own = [row for row in rows if row["rule"] == rule]
        delays = [row["max_delay"] for row in own if row["max_delay"] is not None] or [0.0]
        counts = {key: sum(row[key] for row in own) for key in ("true", "raised", "false_alarms", "misses")}
        summary.append({"rule": rule, **counts, "mean_delay": round(np.mean(delays), 2), "max_delay": max(delays)})
    print_table(summary)


if __name__ == "__main__":
    main()
