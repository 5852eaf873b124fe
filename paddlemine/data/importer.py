"""From a user's labelled folder to a dataset, whole or not at all."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from paddlemine.common.atomic import check_target, staged_folder
from paddlemine.common.console import say
from paddlemine.common.errors import InputError
from paddlemine.data.convert import convert
from paddlemine.data.dataset import MARKER, ORIGINS, Dataset, is_imported
from paddlemine.data.findings import note_lines
from paddlemine.data.source import Item
from paddlemine.data.survey import Options, Survey, each, folder_of
from paddlemine.data.writer import DatasetWriter, Stored
from paddlemine.runtime.spec import TaskName


def _earlier_splits(out: Path) -> dict[str, str]:
    """The split of each source file in the dataset that is about to be replaced."""
    with suppress(OSError, ValueError, KeyError), (out / ORIGINS).open(encoding="utf-8") as file:
        return {row["source"]: row["split"] for row in map(json.loads, file)}
    return {}


def _write(survey: Survey, out: Path, force: bool) -> Dataset:
    findings = survey.findings
    findings.raise_faults()
    numbers = {item.image: number for number, item in enumerate(survey.items, 1)}
    with (
        staged_folder(out, MARKER, force, [survey.root]) as folder,
        DatasetWriter(folder, survey.task, survey.classes) as writer,
    ):

        def store(item: Item) -> Stored | None:
            picture, truth = convert(item, survey)
            if truth is None or findings.failed:
                return None
            return writer.store(numbers[item.image], item.image.stem, picture, truth)

        for item, stored in each(store, survey.items, "Importing", findings):
            if stored:
                writer.add(str(item.split), stored, findings.name(item.image))
        findings.raise_faults()
        writer.finish()
    dataset = Dataset(out)
    splits = ", ".join(f"{count} {split}" for split, count in dataset.splits.items())
    say(f"Read {survey.root} as {survey.form}: {splits}")
    say("Classes: " + ", ".join(f"{index} {name}" for index, name in enumerate(dataset.classes)))
    dataset.notes = list(note_lines(findings.notes(), 3))
    for line in dataset.notes:
        say(line)
    return dataset


def import_dataset(
    source: Path,
    out: Path,
    task: TaskName,
    *,
    classes: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    encoding: str | None = None,
    force: bool = False,
    form: str | None = None,
) -> Dataset:
    """Write the labelled folder `source`, in any form of `task`, as a dataset at `out`, and print a summary."""
    root = folder_of(source)
    if out.resolve().is_relative_to(root.resolve()):
        raise InputError(out, "it lies inside the source, which is never changed.", "Give --out a folder beside it.")
    if (out / MARKER).exists() and not is_imported(out):
        raise InputError(out, f"its {MARKER} is not one of ours, so it is not ours to replace.", "Give another --out.")
    check_target(out, MARKER, force, [root])
    options = Options(classes, rename or {}, encoding, form, _earlier_splits(out))
    return _write(Survey(root, task, options), out, force)


def open_dataset(
    source: Path, task: TaskName, scratch: Path, *, split: str | None = None, model_classes: Sequence[str] | None = None
) -> Dataset:
    """An imported dataset as it is, or a raw folder imported into `scratch`.

    Without `split` it is opened for training, and has `train` and `val`. With it, only that split need exist.
    """
    root, needed = folder_of(source), [split] if split else ["train", "val"]
    if is_imported(root):
        dataset = Dataset(root)
        if dataset.task != task:
            remedy = f"Use a {dataset.task} model, or import the labelled folder again with --task {task}."
            raise InputError(root, f"it was imported for {dataset.task}, and the model is for {task}.", remedy)
        for name in needed:
            dataset.verify(name)
        return dataset
    survey = Survey(root, task, Options(split=split, model_classes=model_classes))
    survey.findings.raise_faults()
    for name in set(needed) - {item.split for item in survey.items}:
        remedy = "Training needs `train` and `val`: add labelled pictures, or take them out of their split folders."
        raise InputError(root, f"it has no pictures for the `{name}` split.", remedy)
    return _write(survey, scratch, False)
