"""A run's checkpoints and its best model, saved so that a kill or a full disk loses nothing already saved."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paddlemine.common.atomic import staged_file, staged_folder, sweep
from paddlemine.common.text import Schema, read_yaml, validate, write_yaml
from paddlemine.toolkit.weights import write_state

WEIGHTS = "model.pdparams"
HISTORY = "history.yml"


class History(Schema):
    scores: dict[int, float]  # the validation score of each checkpoint so far, by step


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    step: int
    scores: dict[int, float]

    @property
    def best_step(self) -> int:
        """Of equal scores the latest, which has trained longest."""
        return max(self.scores, key=lambda step: (self.scores[step], step))


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.best_weights = folder / "best_model" / WEIGHTS

    def _saved(self) -> list[tuple[int, Path]]:
        steps = ((path.name.removeprefix("iter_"), path) for path in self.folder.glob("iter_*"))
        return sorted((int(step), path) for step, path in steps if step.isdecimal() and (path / HISTORY).is_file())

    def latest(self) -> Checkpoint | None:
        if not (saved := self._saved()):
            return None
        step, folder = saved[-1]
        history = validate(History, read_yaml(folder / HISTORY), folder / HISTORY, "Train again with --force.")
        return Checkpoint(folder, step, history.scores)

    def save(self, step: int, weights: dict[str, Any], files: dict[str, dict[str, Any]], score: float) -> bool:
        """Returns whether this is the best model so far."""
        last = self.latest()
        new = Checkpoint(self.folder / f"iter_{step}", step, {**(last.scores if last else {}), step: score})
        with staged_folder(new.folder, HISTORY) as folder:
            for name, state in {WEIGHTS: weights, **files}.items():
                write_state(folder / name, state)
            write_yaml(folder / HISTORY, {"scores": new.scores})
        self.settle()
        return new.best_step == step

    def settle(self) -> None:
        """Finish a save: copy the newest checkpoint to the best model if it is that, then drop the older ones.

        The checkpoint records its score before the best model changes, so a resumed run can repeat this step.
        """
        if (last := self.latest()) and last.best_step == last.step:
            self.best_weights.parent.mkdir(exist_ok=True)
            with staged_file(self.best_weights) as partial:
                shutil.copyfile(last.folder / WEIGHTS, partial)
        for _, folder in self._saved()[:-1]:
            shutil.rmtree(folder)
        sweep(self.folder)
        sweep(self.best_weights.parent)
