"""The work on a table's rows: checking them all, training each seed, and timing the results."""

import gc
import math
import shutil
import tempfile
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from paddlemine.common.console import console, say, warn
from paddlemine.common.errors import InputError, PaddlemineError
from paddlemine.data.dataset import Dataset
from paddlemine.runtime.task import task_for
from paddlemine.toolkit.config import override, read_config
from paddlemine.workflow.ablate.cost import latencies
from paddlemine.workflow.ablate.folder import FORMAT, SAVED_COPIES, Folder, Result, RowFile
from paddlemine.workflow.ablate.options import Training
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run
from paddlemine.workflow.toolkits import toolkit_for
from paddlemine.workflow.train import train


def _explained(error: Exception) -> str:
    text = str(error) if isinstance(error, PaddlemineError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:600]


def duration(seconds: float) -> str:
    return str(timedelta(seconds=math.ceil(seconds)))


@dataclass
class Rows:
    """The distinct trainings of a table, each under the name of the first row that needs it."""

    folder: Folder
    data: Dataset
    configs: dict[str, Path]
    trainings: dict[str, Training]
    seeds: int

    @property
    def split(self) -> str:
        return "test" if self.data.splits.get("test") else "val"

    def files(self) -> dict[str, RowFile]:
        return {name: file for name in self.trainings if (file := self.folder.row(name))}

    def _train(self, name: str, out: Path, **more: Any) -> Dataset:
        training = self.trainings[name]
        frames, epochs = self.folder.frames(self.data, training.balance), training.epochs
        if training.balance:  # about as many steps as without the copies, or longer training would pass for their gain
            override(config := read_config(self.configs[name]), training.overrides)
            epochs = epochs or toolkit_for(self.data.task).schedule(config).epochs or 1
            epochs = max(1, round(epochs * self.data.splits["train"] / frames.splits["train"]))
        options = training.model_dump(include={"batch_size", "pretrained", "device", "overrides"})
        train(self.configs[name], frames.root, out, epochs=epochs, size_hw=training.size, **options, **more)
        return frames

    def _rehearse(self, name: str) -> None:
        from paddlemine.workflow.ablate.rehearsal import rehearse

        training = self.trainings[name]
        self.folder.frames(self.data, training.balance)  # here, where its progress shows
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, patch.object(console, "quiet", True):
            frames = self._train(name, run := Path(scratch, name), dry_run=True)
            rehearsal = rehearse(run, frames, self.split, training.device)
        self.folder.save(name, RowFile(format=FORMAT, training=training, rehearsal=rehearsal))

    def check(self, where: Path) -> None:
        """Rehearse each row that has not been, and report all their faults together."""
        from paddlemine.toolkit.download import fetch  # needs the `train` extra, which is now known to be here

        faults: dict[str, list[str]] = {}
        by_source: dict[str, list[str]] = {}
        for name in [name for name in self.trainings if not self.folder.row(name)]:
            by_source.setdefault(self.trainings[name].pretrained, []).append(name)
        for source, names in by_source.items():
            try:
                fetch(source)  # once, since an offline machine waits for each try
            except InputError as error:
                faults[_explained(error)] = names
                continue
            for name in names:
                say(f"Checking {name}")
                try:
                    self._rehearse(name)
                except Exception as error:  # whatever a toolkit raises, the other rows' faults are wanted too
                    faults.setdefault(_explained(error), []).append(name)
                gc.collect()
        if faults:
            lines = "".join(f"\n  {', '.join(names)}: {fault}" for fault, names in faults.items())
            remedy = "Correct that for all rows, or for some with `-o ROW:KEY=VALUE` or `--pretrained ROW=FILE`; "
            raise InputError(where, f"these rows cannot train.{lines}", f"{remedy}or choose with --rows.")

    def pending(self) -> list[tuple[str, int]]:
        """Seed by seed, so that a study that is stopped early has every row."""
        files = self.files()
        return [(name, seed) for seed in range(self.seeds) for name in files if seed not in files[name].seeds]

    def seconds_for(self, trainings: list[tuple[str, int]]) -> float:
        """From the rehearsals, corrected by how long the finished trainings really took."""
        files = self.files()
        ratios = {
            name: [result.seconds / file.rehearsal.seconds for result in file.seeds.values() if result.seconds]
            for name, file in files.items()
        }
        overall = [ratio for own in ratios.values() for ratio in own] or [1]
        scale = {name: sum(own or overall) / len(own or overall) for name, own in ratios.items()}
        return sum(files[name].rehearsal.seconds * scale[name] for name, _ in trainings)

    def bytes_needed(self) -> int:
        """A best model for each row that has none, and two checkpoints of the largest while one replaces the other."""
        files, pending = self.files(), self.pending()
        sizes = {name: 4 * files[name].rehearsal.training_parameters for name, _ in pending}
        kept = sum(sizes[name] for name, seed in pending if seed == 0)
        return kept + 2 * (SAVED_COPIES + 1) * max(sizes.values(), default=0)

    def check_disk(self) -> None:
        if (needed := self.bytes_needed()) > (free := shutil.disk_usage(self.folder.root).free):
            cause = f"the trainings need {needed >> 20} MB, and its disk has {free >> 20} MB free."
            raise InputError(self.folder.root, cause, "Free some space, or give --out a folder on another disk.")

    def train(self, name: str, seed: int) -> bool:
        """Train and score one seed, or record why that failed. Returns whether it worked."""
        file, run, began = self.files()[name], self.folder.run(name, seed), time.perf_counter()
        whole, file.failure = not run.exists(), None
        try:
            self._train(name, run, seed=seed, resume=True)
            scores = evaluate(run, self.data.root, self.split, device=file.training.device)
        except Exception as error:  # a row that diverges, or fills the card's memory, must not cost the others
            file.failure = f"seed {seed}: {_explained(error)}"
            warn(f"{name} failed at {file.failure} Going on with the other rows.")
        else:
            file.seeds[seed] = Result(scores=scores, seconds=time.perf_counter() - began if whole else None)
            metric = task_for(self.data.task).HEADLINE
            say(f"{name}, seed {seed}: {self.split} {metric} {scores[metric] or 0:.4f}")
        self.folder.save(name, file)
        for scored in file.seeds:
            self.folder.prune(name, scored)
        gc.collect()
        return file.failure is None

    def time(self) -> dict[str, float]:
        """Milliseconds from a frame to its result, for each row that has its trained model."""
        frame, _ = self.data.samples("val")[0].read()
        calls = {}
        for name, file in self.files().items():
            try:
                run = Run(self.folder.run(name, 0))
                network = run.trained_network()
            except InputError:  # it failed, or its run was taken away
                continue
            run.toolkit.fold(network)
            calls[name] = partial(run.model(network, run.spec(), file.training.device), frame)
        return latencies(calls)
