"""From a config and labelled frames to a run."""

import contextlib
import os
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from paddlemine.common.atomic import check_target, staged_folder
from paddlemine.common.console import console, say
from paddlemine.common.errors import InputError, PaddlemineError
from paddlemine.common.text import write_yaml
from paddlemine.common.video import is_url
from paddlemine.data.dataset import Dataset
from paddlemine.data.importer import open_dataset
from paddlemine.runtime.spec import Size
from paddlemine.runtime.task import task_for
from paddlemine.toolkit.config import dataset_of, find_config, override, read_config, relocate, task_of
from paddlemine.toolkit.interface import Settings
from paddlemine.workflow.run import CONFIG, DATA, FORMAT, MARKER, Run, RunFile
from paddlemine.workflow.toolkits import toolkit_for, use_device

LOCK = ".lock"


@dataclass(frozen=True)
class Request:
    """What decides a run. None leaves a value to the config."""

    config: str
    data: str
    epochs: int | None
    size: str | None
    batch_size: int | None
    pretrained: str | None
    seed: int | None
    overrides: list[str] | None


def _seed(seed: int) -> None:
    import paddle

    paddle.seed(seed)
    np.random.seed(seed)
    random.seed(seed)


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(folder, "another process is training this run.", "Wait for it, or stop it.") from None
    try:
        yield
    finally:
        lock.release()


def _create(request: Request, settings: Settings, out: Path, device: str, force: bool, dry_run: bool) -> Any:
    """Write the run, after every check that can fail. Returns the network that it starts from."""
    path = find_config(request.config)
    config = read_config(path)
    override(config, request.overrides or [])
    task = task_of(config, path)
    inputs = [Path(request.data), path, *filter(Path.is_file, [Path(request.pretrained or "")])]
    check_target(out, MARKER, force, inputs)
    if dry_run and any(out.glob("*/*.pdparams")):
        raise InputError(out, "it holds trained weights, which a dry run never replaces.", "Give --out another folder.")
    if (out / MARKER).is_file():
        with exclusive(out):  # --force must not pull a run from under its trainer
            pass
    toolkit, network = toolkit_for(task), None
    use_device(device)
    with staged_folder(out, MARKER, force, inputs) as folder:
        data = open_dataset(Path(request.data), task, folder / DATA)
        config = toolkit.fill(config, data, settings, str(path))
        toolkit.spec(config, data.classes, None, str(path))
        if not dry_run:
            network = _starting_network(toolkit, config, request.seed or 0)
        root = Path(relocate(str(data.root), folder, out))
        write_yaml(folder / CONFIG, relocate(config, folder, out), ascii_only=True)
        file = RunFile(format=FORMAT, task=task, classes=data.classes, data=str(root), request=asdict(request))
        write_yaml(folder / MARKER, file.model_dump())
    return network


def _starting_network(toolkit: Any, config: dict[str, Any], seed: int) -> Any:
    _seed(seed)
    network = toolkit.build(config)
    if source := toolkit.pretrained(config):
        toolkit.transfer(network, config, source)
    else:
        say("No pretrained weights: training starts from random ones.")
    return network


def _check_same(run: Run, request: Request) -> None:
    for name, value in asdict(request).items():
        if name != "data" and value is not None and value != (old := run.file.request.get(name)):
            cause = f"it was started with {name} {'unset' if old is None else old}, so it cannot resume with {value}."
            raise InputError(run.folder, cause, "Repeat the first command with --resume, or start a new run.")
    if request.data != run.file.request["data"] and Path(request.data) != run.data:
        cause = f"it was started on {run.file.request['data']}, so it cannot resume on {request.data}."
        raise InputError(run.folder, cause, "Pass the first --data, or start a new run with --pretrained.")


def _fit(run: Run, data: Dataset, network: Any, device: str, rank: int) -> None:
    from paddlemine.toolkit.job import Job

    device, seed = use_device(device), run.file.request.get("seed") or 0
    spec = run.spec()
    if data.classes != spec.classes:
        raise InputError(run.data, "its classes changed since the run began.", "Start a new run.")
    if rank == 0:
        run.checkpoints.settle()
    resume = run.checkpoints.latest()
    if resume:
        say(f"Resuming after step {resume.step}")
        network = run.toolkit.build(run.config)
    elif network is None:
        network = _starting_network(run.toolkit, run.config, seed)
    _seed(hash((seed, rank, resume.step if resume else 0)) % 2**32)
    headline = task_for(spec.task).HEADLINE

    def validate(layer: Any) -> dict[str, float]:
        scores = run.model(layer, spec, device).score(data.labelled_frames("val", spec.classes)).scores()
        return {headline: scores[headline] or 0.0} | {
            key: value for key, value in scores.items() if isinstance(value, float)
        }

    height, width = spec.preprocess.size_hw
    counts = f"{data.splits['train']} frames, validating on {data.splits['val']}"
    say(f"Training on {counts}, at {height}x{width}, on the {device.upper()}. Classes: {', '.join(spec.classes)}")
    try:
        run.toolkit.train(Job(run.config, data, network, device, rank, run.checkpoints, resume, validate))
    except OSError as error:
        cause = f"training stopped: {error.strerror or error}. What was saved before is intact."
        raise PaddlemineError(run.folder, cause, "Remove the cause, then repeat the command with --resume.") from error
    except KeyboardInterrupt:
        say("Stopped. Repeat the command with --resume to go on, or with --force to start again.")
        raise
    if last := run.checkpoints.latest():
        say(
            f"Best validation {headline} {last.scores[last.best_step]:.4f}, at step {last.best_step}. Run: {run.folder}"
        )


def train(
    config: str | Path,
    data: str | Path | None,
    out: str | Path,
    *,
    epochs: int | None = None,
    size_hw: Size | None = None,
    batch_size: int | None = None,
    pretrained: str | None = None,
    device: str = "auto",
    seed: int | None = None,
    overrides: Sequence[str] = (),
    resume: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> Path:
    """Train `config`, a YAML path or a shipped name, on `data`, an imported dataset or a raw one. Returns the run."""
    out = Path(out).resolve()
    if not (data := data or dataset_of(read_config(find_config(str(config))))):
        raise InputError(config, "it names no dataset that exists.", "Pass --data with your labelled frames.")
    if pretrained and not is_url(pretrained):
        pretrained = "none" if pretrained.lower() == "none" else str(Path(pretrained).resolve())
    name = str(Path(config).resolve() if Path(config).is_file() else config)
    size = "{}x{}".format(*size_hw) if size_hw else None
    request = Request(
        name, str(Path(data).resolve()), epochs, size, batch_size, pretrained, seed, list(overrides) or None
    )
    rank, processes = int(os.environ.get("PADDLE_TRAINER_ID", "0")), int(os.environ.get("PADDLE_TRAINERS_NUM", "1"))
    with contextlib.ExitStack() as stack:
        folder, network = out, None
        if rank:
            console.quiet = True
            stack.callback(setattr, console, "quiet", False)
        resuming = resume and (out / MARKER).is_file()
        if rank and not resuming:  # only rank 0 writes the run; the others, maybe on other machines, prepare a copy
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve() / "run"
        if not resuming:
            if (folder / MARKER).is_file() and not force:
                raise InputError(
                    out, "this run already exists.", "Pass --resume to go on with it, or --force to replace it."
                )
            network = _create(
                request, Settings(epochs, size_hw, batch_size, pretrained, processes), folder, device, force, dry_run
            )
        run = Run(folder)
        _check_same(run, request)
        if resuming and run.data == run.folder / DATA:
            say("This run keeps the frames that it imported at its start. Frames added since then need a new run.")
        if dry_run:
            say(f"Wrote {folder / CONFIG}")
            return out
        if rank == 0:
            stack.enter_context(exclusive(folder))
        # A new run's dataset has just been verified.
        dataset = open_dataset(run.data, run.file.task, run.folder / DATA) if resuming else Dataset(run.data)
        _fit(run, dataset, network, device, rank)
    return out
