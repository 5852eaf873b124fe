"""A run's curves: the loss from its VisualDL logs, and the validation score from its checkpoints."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paddlemine.common.console import warn
from paddlemine.workflow.run import Run

LOSS_TAGS = ("Train/loss", "loss")  # the second is PaddleDetection's
MAX_POINTS = 150


@dataclass
class Training:
    loss: np.ndarray  # rows of step and value; none if the logs are gone
    scores: np.ndarray
    best_step: int


def read_losses(folder: Path) -> np.ndarray:
    """Rows of step and loss. Where a resumed run repeated steps, the later log counts."""
    from google.protobuf.message import DecodeError
    from visualdl.proto.record_pb2 import Record
    from visualdl.reader.record_reader import RecordReader

    losses: dict[int, float] = {}
    for path in sorted(folder.glob("vdlrecords.*.log")):
        try:
            for record in iter(RecordReader(str(path)).get_next, None):
                losses |= {each.id: each.value for each in Record.FromString(record).values if each.tag in LOSS_TAGS}
        except (DecodeError, OverflowError, MemoryError):  # the last two for noise in a record's length
            warn(f"{path} is cut short or damaged, so the loss curve may have a gap.")
    rows = np.array(sorted(losses.items()), np.float64).reshape(-1, 2)
    return rows[np.isfinite(rows[:, 1])]


def read_training(run: Run) -> Training | None:
    """None for a run without checkpoints."""
    if (last := run.checkpoints.latest()) is None:
        return None
    loss = read_losses(run.folder)
    loss = loss[loss[:, 0] <= last.step]
    if len(loss) > MAX_POINTS:
        loss = np.array([part.mean(0) for part in np.array_split(loss, MAX_POINTS)])
    return Training(loss, np.array(sorted(last.scores.items()), float), last.best_step)
