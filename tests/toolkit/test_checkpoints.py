import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from paddlemine.toolkit.checkpoints import WEIGHTS, Checkpoints
from paddlemine.toolkit.weights import read_state


def save(folder, step, score):
    return Checkpoints(folder).save(step, {"w": np.array([step])}, {"model.pdopt": {"step": step}}, score)


def step_in(path):
    return read_state(path)["w"][0]


def test_the_best_model_outlives_worse_ones_across_restarts(tmp_path):
    assert [save(tmp_path, step, score) for step, score in [(9, 0.5), (10, 0.7), (11, 0.6)]] == [True, True, False]
    assert step_in(Checkpoints(tmp_path).best_weights) == 10
    assert sorted(path.name for path in tmp_path.iterdir()) == ["best_model", "iter_11"]


@pytest.mark.parametrize("failing_call", range(12))
def test_a_full_disk_at_any_write_destroys_nothing(tmp_path, monkeypatch, failing_call):
    save(tmp_path, 1, 0.5)
    calls = iter(range(100))

    def failing(function):
        def call(*arguments, **options):
            if next(calls) == failing_call:
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for owner, name in [(os, "fsync"), (Path, "replace"), (Path, "rename"), (Path, "mkdir"), (shutil, "copyfile")]:
            patch.setattr(owner, name, failing(getattr(owner, name)))
        with pytest.raises(OSError, match="No space"):
            save(tmp_path, 2, 0.9)
    checkpoints = Checkpoints(tmp_path)
    assert step_in(checkpoints.best_weights) in (1, 2)
    checkpoints.settle()
    last = checkpoints.latest()
    assert step_in(last.folder / WEIGHTS) == last.step == step_in(checkpoints.best_weights)
