"""Starting an ablation's folder, or going on with it where the options allow."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paddlemine.common.atomic import check_target, staged_folder
from paddlemine.common.console import say
from paddlemine.common.errors import InputError
from paddlemine.data.dataset import Dataset, is_imported
from paddlemine.data.importer import open_dataset
from paddlemine.runtime.spec import TaskName
from paddlemine.workflow.ablate.folder import ANEW, BALANCED, DATA, MARKER, ROWS, AblationFile, Folder, digest
from paddlemine.workflow.ablate.options import Training
from paddlemine.workflow.train import exclusive


def continued(folder: Folder, new: AblationFile) -> AblationFile:
    """For an ablation that has begun, the stored options with those given now. `Folder.settle` judges the change."""
    if not ((old := folder.read()) and folder.begun()):
        return new
    for was, now in [
        (old.study, new.study),
        (old.data, new.data),
        tuple("--baselines" if file.baselines else "no --baselines" for file in (old, new)),
    ]:
        if was != now:
            raise InputError(folder.root, f"it was started with {was}, so it cannot go on with {now}.", ANEW)
    given = {key: value for key, value in new.options if value is not None}
    return old.model_copy(update={"options": old.options.model_copy(update=given)})


def _frames(folder: Folder, file: AblationFile, task: TaskName, fresh: bool) -> Dataset:
    """Until a row has begun, a raw source is read again, since its labels may have been corrected."""
    source, own, begun = Path(file.data), folder.root / DATA, folder.begun()
    if not (fresh or begun or source.is_relative_to(own)):
        shutil.rmtree(own, ignore_errors=True)
    if begun and is_imported(own):
        say("This ablation keeps the frames that it imported at its start. Frames added since then need a new one.")
    data = open_dataset(own if is_imported(own) else source, task, own)
    if data.splits.get("test"):
        data.verify("test")
    if digest(data) != file.frames and begun:
        raise InputError(data.root, "its frames or labels changed since the ablation began.", ANEW)
    if not begun:
        for stale in (ROWS, BALANCED):
            shutil.rmtree(folder.root / stale, ignore_errors=True)
    return data


@contextmanager
def opened(
    folder: Folder, file: AblationFile, task: TaskName, trainings: dict[str, Training], inputs: list[Path], force: bool
) -> Iterator[Dataset]:
    """Hold the folder for this process alone, and yield its frames."""
    root, exists = folder.root, (folder.root / MARKER).is_file()
    if root.is_relative_to(file.data):
        raise InputError(root, "it lies inside the source, which is never changed.", "Give --out a folder beside it.")
    if fresh := force or not exists:
        check_target(root, MARKER, force, inputs)
        if exists:
            with exclusive(root):  # --force must not pull it from under another process
                pass
        with staged_folder(root, MARKER, force, inputs) as staged:
            open_dataset(Path(file.data), task, staged / DATA)
            Folder(staged).write(file)
    with exclusive(root):
        data = _frames(folder, file, task, fresh)
        for name, training in trainings.items():
            folder.settle(name, training)
        folder.write(file.model_copy(update={"frames": digest(data)}))
        yield data
