"""What a live site must not forget in a restart. It is kept in the store's `remembered` folder."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from paddlemine.common.atomic import write_bytes
from paddlemine.common.images import encode_image, read_labels
from paddlemine.common.text import Schema, read_versioned, write_yaml
from paddlemine.monitor.board import Holds
from paddlemine.monitor.rules import Deviation
from paddlemine.monitor.watcher import Watcher

FORMAT = 1
FOLDER, HOLDS = "remembered", "holds.yml"


class HoldsFile(Schema):
    format: int
    requests: list[tuple[str, str, Annotated[int, Field(ge=1, le=100)]]]
    dangers: list[tuple[str, str]] = Field(default_factory=list)


class Remembered:
    """Belts' learnt outlines, or a deviation would be learnt as true; and requests that a danger keeps from rising."""

    def __init__(self, store: Path, watchers: Sequence[Watcher]) -> None:
        self._folder, self._live = store / FOLDER, {watcher.camera.name for watcher in watchers if watcher.camera.live}
        self._unsaved: dict[Path, Deviation] = {}
        for watcher in watchers:
            for rule in watcher.rules:
                if isinstance(rule, Deviation) and watcher.camera.live and not rule.settings.reference:
                    key = hashlib.sha256(f"{watcher.camera.name}\n{rule.settings.name}".encode()).hexdigest()[:16]
                    if (path := self._folder / f"{key}.png").exists():
                        rule.learnt = read_labels(path) > 0
                    else:
                        self._unsaved[path] = rule
        self.holds = Holds()
        if (self._folder / HOLDS).exists():
            stored = read_versioned(self._folder / HOLDS, HoldsFile, FORMAT, "Delete the file.")
            requests = {(camera, rule): request for camera, rule, request in stored.requests}
            self.holds = self._of_live(Holds(requests, frozenset(stored.dangers)))

    def _of_live(self, holds: Holds) -> Holds:
        requests = {key: request for key, request in holds.requests.items() if key[0] in self._live}
        return Holds(requests, frozenset(key for key in holds.dangers if requests and key[0] in self._live))

    def save(self, holds: Holds) -> None:
        """Write what is new. What the disk refuses is tried again at the next call."""
        holds = self._of_live(holds)
        learnt = {path: rule.learnt for path, rule in self._unsaved.items() if rule.learnt is not None}
        with suppress(OSError):
            if holds != self.holds or learnt:
                self._folder.mkdir(exist_ok=True)
            if holds != self.holds:
                requests = [[*key, request] for key, request in holds.requests.items()]
                dangers = sorted(map(list, holds.dangers))
                write_yaml(self._folder / HOLDS, {"format": FORMAT, "requests": requests, "dangers": dangers})
                self.holds = holds
            for path, outline in learnt.items():
                write_bytes(path, encode_image(".png", outline * np.uint8(255)))
                del self._unsaved[path]
