"""The figures of docs/judge.md: what `eval --report` costs, and how often its intervals hold the truth.

python benchmarks/report.py cost BUNDLE DATA [--frames 5000] [--no-plain]
python benchmarks/report.py coverage

DATA is an imported dataset, whose validation frames are repeated up to `--frames`. Run it on Linux.
"""

import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import typer

from paddlemine.data.dataset import Dataset
from paddlemine.data.writer import DatasetWriter, Stored
from paddlemine.runtime import cls
from paddlemine.runtime.spec import ModelSpec, Preprocess
from paddlemine.workflow.intervals import Bootstrap

app = typer.Typer()


def repeat(data: Dataset, frames: int, out: Path) -> None:
    def link(path: Path, name: str) -> str:
        (out / (name + path.suffix)).symlink_to(path)
        return name + path.suffix

    with DatasetWriter(out, data.task, data.classes) as writer:
        for number, sample in enumerate(islice(cycle(data.samples("val")), frames)):
            image = link(sample.image, f"images/{number}")
            label = link(sample.label, f"masks/{number}") if isinstance(sample.label, Path) else sample.label
            writer.add("val", Stored(image, (0, 0), label), image)  # scoring takes sizes from the pictures
        writer.finish()


def run(*arguments: object) -> str:
    command = [sys.executable, "-m", "paddlemine", "eval", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{usage.ru_utime + usage.ru_stime:.1f} s of processor time, {usage.ru_maxrss >> 10} MB of memory"


@app.command()
def cost(bundle: Path, data: Path, frames: int = 5000, plain: bool = True) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, page = Path(name), Path(name, "report.html")
        repeat(Dataset(data), frames, folder)
        if plain:
            print(f"{frames} frames, eval: {run(bundle, '--data', folder)}")
        spent = run(bundle, "--data", folder, "--report", page)
        print(f"{frames} frames, eval --report: {spent}, a file of {page.stat().st_size / 1e6:.2f} MB")


@app.command()
def coverage(trials: int = 400, accuracy: float = 0.7) -> None:
    """A simulated classifier is right or wrong for a whole scene, and a scene lasts so many frames on average."""
    preprocess = Preprocess(size_hw=(8, 8), mean=(0, 0, 0), std=(1, 1, 1))
    spec, rng = ModelSpec(task="cls", classes=["right", "wrong"], preprocess=preprocess), np.random.default_rng(0)
    for frames, scene in product((100, 400), (1, 3, 10)):
        held = 0
        for _ in range(trials):
            scorer = cls.scorer(spec)
            for right in (rng.random(frames + 1) < accuracy)[(rng.random(frames) < 1 / scene).cumsum()]:
                scorer.add([np.float32([[right, 0.5]])], (8, 8), 0)
            low, high = Bootstrap.of(scorer.evidence(), np.arange(frames)).score().interval
            held += low <= accuracy <= high
        print(f"{frames} frames in scenes of {scene}: {held / trials:.0%}")


if __name__ == "__main__":
    app()
