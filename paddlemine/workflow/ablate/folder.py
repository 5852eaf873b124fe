"""An ablation on disk: `ablation.yml`, the imported frames, and for each row `rows/NAME/row.yml` with its runs."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

from pydantic import Field

from paddlemine.common.errors import InputError
from paddlemine.common.text import Schema, read_versioned, write_yaml
from paddlemine.common.video import without_secrets
from paddlemine.data.balance import balance
from paddlemine.data.dataset import Dataset, is_imported
from paddlemine.workflow.ablate.options import Options, Training
from paddlemine.workflow.ablate.study import Balance

FORMAT = 1
MARKER = "ablation.yml"
DATA, BALANCED, ROWS, ROW = "data", "balanced", "rows", "row.yml"
SAVED_COPIES = 4  # of the weights, at most: themselves, the optimiser's two, and the best model
ANEW = "Repeat the first command to go on; or give --out another folder, or pass --force to start again."


class AblationFile(Schema):
    format: int
    study: str  # a recipe's name, or an absolute path
    baselines: bool
    data: str  # the source's absolute path
    frames: str = ""  # a digest of the splits
    options: Options


class Rehearsal(Schema):
    """What a few steps of a row showed."""

    size_hw: tuple[int, int]
    steps: int
    seconds: float  # expected for one seed
    transferred: float  # the share of the parameters that the pretrained weights set
    parameters: int  # of the layers that inference runs
    training_parameters: int
    macs: int


class Result(Schema):
    scores: dict[str, Any]  # as `eval --json` gives them
    seconds: float | None  # None for a training that was interrupted


class RowFile(Schema):
    format: int
    training: Training
    rehearsal: Rehearsal
    seeds: dict[int, Result] = Field(default_factory=dict)
    failure: str | None = None


def digest(data: Dataset) -> str:
    files = [data.split_file(split).read_bytes() for split, count in data.splits.items() if count]
    return hashlib.sha256(b"".join([repr(data.classes).encode(), *files])).hexdigest()[:12]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self) -> AblationFile | None:
        path = self.root / MARKER
        return read_versioned(path, AblationFile, FORMAT, "Pass --force to start again.") if path.is_file() else None

    def write(self, file: AblationFile) -> None:
        write_yaml(self.root / MARKER, file.model_dump(mode="json"))

    def row(self, name: str) -> RowFile | None:
        path = self.root / ROWS / name / ROW
        remedy = "Delete this row's folder, and it is trained again."
        return read_versioned(path, RowFile, FORMAT, remedy) if path.is_file() else None

    def save(self, name: str, row: RowFile) -> None:
        (self.root / ROWS / name).mkdir(parents=True, exist_ok=True)
        write_yaml(self.root / ROWS / name / ROW, row.model_dump(mode="json"))

    def run(self, name: str, seed: int) -> Path:
        return self.root / ROWS / name / f"seed{seed}"

    def begun(self, name: str = "*") -> bool:
        """Whether this row, or any, holds work that other options would waste. A failed training is none."""
        for path in self.root.glob(f"{ROWS}/{name}/{ROW}"):
            row = self.row(path.parent.name)
            if row and (row.seeds or (not row.failure and any(path.parent.glob("*/*/*.pdparams")))):
                return True
        return False

    def settle(self, name: str, training: Training) -> None:
        """Forget a row that was checked with other options; refuse them if it has begun."""
        if not (row := self.row(name)) or row.training == training:
            return
        if self.begun(name):
            key, old, new = next((k, v, getattr(training, k)) for k, v in row.training if v != getattr(training, k))
            old, new = ("unset" if value is None else without_secrets(value) for value in (old, new))
            how = (
                "a config that has changed since" if key == "config" else f"{key} {old}, so it cannot go on with {new}"
            )
            remedy = f"{ANEW} To train this row alone again, delete {ROWS}/{name}."
            raise InputError(self.root, f"its row {name} was trained with {how}.", remedy)
        shutil.rmtree(self.root / ROWS / name)

    def prune(self, name: str, seed: int) -> None:
        """Of a scored training, keep the best model of seed 0 alone, to be timed and perhaps exported."""
        run = self.run(name, seed)
        for path in [run] if seed else run.glob("iter_*"):
            shutil.rmtree(path, ignore_errors=True)

    def frames(self, data: Dataset, options: Balance | None) -> Dataset:
        """`data`, or its balanced copy, which all rows with these options share."""
        if options is None:
            return data
        out = self.root / BALANCED / f"{options.share:g}{'_pasted' * options.paste}"
        if not is_imported(out):
            balance(data.root, out, share=options.share, pasting=options.paste)
        return Dataset(out)
