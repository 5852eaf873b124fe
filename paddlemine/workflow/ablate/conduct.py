"""The steps of `ablate`, from its options to its tables."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from paddlemine.common.console import say, warn
from paddlemine.common.errors import InputError
from paddlemine.runtime.spec import Size
from paddlemine.workflow.ablate.folder import FORMAT, ROWS, AblationFile, Folder
from paddlemine.workflow.ablate.opening import continued, opened
from paddlemine.workflow.ablate.options import (
    Options,
    absolute_sources,
    common_task,
    config_paths,
    owners_of,
    training_of,
    weight_files,
)
from paddlemine.workflow.ablate.rows import Rows, duration
from paddlemine.workflow.ablate.study import find_study, read_table
from paddlemine.workflow.ablate.summary import Summary, no_weights, summarise
from paddlemine.workflow.ablate.tables import NAME, start_of, write_tables
from paddlemine.workflow.toolkits import toolkit_for, use_device

SEEDS = 3


def _announce(work: Rows, summary: Summary) -> None:
    for row in summary["rows"]:
        if row["name"] in work.trainings:
            each = duration(work.seconds_for([(row["name"], 0)]))
            say(f"{row['name']}: {row['steps']} steps from {start_of(row)} weights, about {each} a seed")
        elif row["status"] == "unmeasured":
            warn(f"the row {row['name']} is left out: {no_weights(row['name'])}")
    if pending := work.pending():
        cost = f"about {duration(work.seconds_for(pending))}, and at most {1 + (work.bytes_needed() >> 20)} MB of disk"
        say(f"{len(pending)} trainings to go: {cost}. If it is stopped, repeat the command to go on.")


def _train_all(work: Rows, after_each: Callable[[], None]) -> None:
    """A row that fails gets no further seeds."""
    pending, done = work.pending(), 0
    while pending:
        (name, seed), left = pending[0], duration(work.seconds_for(pending))
        say(f"\nTraining {done + 1} of {done + len(pending)}: {name}, seed {seed}. About {left} left.")
        worked = work.train(name, seed)
        pending, done = [pair for pair in pending[1:] if worked or pair[0] != name], done + 1
        after_each()


def ablate(
    recipe: str | Path,
    data: str | Path,
    out: str | Path,
    *,
    baselines: bool = False,
    seeds: int | None = None,
    rows: Sequence[str] = (),
    epochs: int | None = None,
    size_hw: Size | None = None,
    batch_size: int | None = None,
    pretrained: Sequence[str] = (),
    device: str = "auto",
    overrides: Sequence[str] = (),
    force: bool = False,
    dry_run: bool = False,
) -> Summary:
    """Train a table of `recipe`, a name or a study's file, or go on with the one in `out`. Gives what `--json` prints.

    `pretrained` holds `SOURCE` or `ROW=SOURCE`, and `overrides` holds `KEY=VALUE` or `ROW:KEY=VALUE`.
    """
    study, folder = find_study(str(recipe)), Folder(Path(out).resolve())
    table, source = read_table(study, baselines), Path(data).resolve()
    options = Options(
        seeds=seeds,
        epochs=epochs,
        size=size_hw,
        batch_size=batch_size,
        pretrained=absolute_sources([pretrained] if isinstance(pretrained, str) else pretrained) or None,
        overrides=list(overrides) or None,
    )
    name = str(study if study == Path(recipe).resolve() else recipe)
    file = AblationFile(format=FORMAT, study=name, baselines=baselines, data=str(source), options=options)
    if force and dry_run and folder.begun():
        raise InputError(out, "it holds trained rows, which a dry run never replaces.", "Give --out another folder.")
    if not force:
        file = continued(folder, file)
    options, configs = file.options, config_paths(table, study)
    chosen, task = table.chosen(list(rows)), common_task(configs, study)
    toolkit, device = toolkit_for(task), use_device(device)
    trainings = {name: training_of(name, table, configs[name], options, toolkit, device) for name in table.rows}
    owners = owners_of(chosen, table, trainings)

    inputs = [source, study, *configs.values(), *weight_files(options)]
    distinct = {owner: trainings[owner] for owner in owners.values() if owner}
    if force and (folder.root / ROWS).is_dir():  # a mistyped option must not cost the rows that are trained
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            trial = Folder(Path(scratch, "trial"))
            with opened(trial, file, task, trainings, inputs, False) as frames:
                Rows(trial, frames, configs, distinct, 1).check(folder.root)
    with opened(folder, file, task, trainings, inputs, force) as frames:
        work = Rows(folder, frames, configs, distinct, options.seeds or SEEDS)
        work.check(folder.root)
        work.check_disk()
        _announce(work, summary := summarise(table, owners, work, file, {}))
        if dry_run:
            return summary
        _train_all(work, lambda: write_tables(folder.root, summarise(table, owners, work, file, {})))
        say("\nTiming the rows in turns")
        write_tables(folder.root, summary := summarise(table, owners, work, file, work.time()))
    say(f"Tables: {folder.root / NAME}.md, .csv and .json")
    return summary
