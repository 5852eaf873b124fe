"""One reader a format. `read_source` finds the one that a folder holds."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from paddlemine.common.errors import InputError
from paddlemine.data.dataset import SPLITS
from paddlemine.data.finder import Finder
from paddlemine.data.findings import Findings
from paddlemine.data.readers import coco, folders, labelme, lists, masks, voc, yolo
from paddlemine.data.source import Item
from paddlemine.data.tree import Tree
from paddlemine.runtime.spec import TaskName

Reader = Callable[[Finder, TaskName, Findings], list[Item]]
READERS: dict[TaskName, dict[str, Reader]] = {
    "seg": {"lists": lists.read, "labelme": labelme.read, "masks": masks.read, "coco": coco.read, "yolo": yolo.read},
    "det": {"labelme": labelme.read, "voc": voc.read, "coco": coco.read, "yolo": yolo.read},
    "cls": {"lists": lists.read, "labelme": labelme.read, "folders": folders.read},
}


class Trial(NamedTuple):
    items: list[Item]
    findings: Findings
    labelled: int


def _one_a_picture(items: list[Item], tree: Tree, findings: Findings) -> list[Item]:
    """Where two annotations claim a picture, the one in its own folder and of its own name wins."""

    def rank(item: Item) -> tuple[bool, bool, int]:
        alien = item.annotation.stem.casefold() != item.image.stem.casefold()
        far = not alien and tree.place(item.annotation) != tree.place(item.image)
        return alien, far, (*SPLITS, None).index(item.split)

    kept: dict[Path, Item] = {}
    for item in items:
        other = kept.setdefault(item.image, item)
        if other is item:
            continue
        first, second = sorted((other, item), key=rank)
        kept[item.image] = first
        repeated = first.annotation == second.annotation and first.read is None and first.labels == second.labels
        if first.split != second.split and rank(first)[:2] == rank(second)[:2]:
            findings.note("Listed in two splits, and kept in the first of train, val and test", item.image)
        elif rank(first) != rank(second) or repeated:
            findings.note("Left out, as the picture has another annotation", second.annotation, item.image.name)
        else:
            cause = (
                f"it is labelled twice, in {findings.name(first.annotation)} and {findings.name(second.annotation)}."
            )
            findings.fault(item.image, cause, "Remove the annotation that is out of date.")
    return list(kept.values())


def read_source(tree: Tree, task: TaskName, form: str | None, findings: Findings) -> tuple[str, list[Item]]:
    """The form's name and its items. Of several forms, the one that labels most pictures is read."""
    readers = READERS[task]
    if form is not None and form not in readers:
        raise InputError("--form", f"`{form}` is not a form of {task} data.", f"Give one of: {', '.join(readers)}.")
    finder = Finder(tree, tree.images if task == "cls" else tree.pictures)
    trials: dict[str, Trial] = {}
    for name in [form] if form else readers:
        # Masks and class folders are what lists point at, and a folder of flagged pictures is no class.
        explicit = ("lists", "labelme") if task == "cls" else ("lists",)
        if name in ("masks", "folders") and any(trials[other].labelled for other in explicit if other in trials):
            continue
        found = Findings(tree.root)
        items = readers[name](finder, task, found)
        labelled = len({item.image for item in items if item.read or item.mask or item.labels})
        if labelled or found.failed or found.notes():
            trials[name] = Trial(items, found, labelled)
    if not trials:
        forms = {"seg": "Labelme, mask, list, COCO or YOLO", "det": "VOC, COCO, YOLO or Labelme"}
        labels = f"{forms[task]} labels" if task in forms else "class folders or lists"
        cause = f"it holds {len(tree.images)} pictures, and no {labels} for --task {task}."
        raise InputError(tree.root, cause, "Give the folder that holds both pictures and labels, and check the task.")

    # A form with faults counts as found, so that a broken set is not passed over for a stray file of another form.
    form = max(trials, key=lambda name: trials[name].labelled + sum(map(len, trials[name].findings.faults().values())))
    items, found, _ = trials.pop(form)
    findings.extend(found)
    for name, (_, _, labelled) in trials.items():
        if labelled:
            findings.note("Labels in another form were not read (choose with --form)", name, f"{labelled} pictures")
    items = _one_a_picture(items, tree, findings)
    lists.apply_split_lists(items, finder, task, findings)
    used = {path for item in items for path in (item.image, item.mask)}
    for path in () if findings.failed else finder.files:
        if path not in used:
            findings.note("Left out, as they have no annotation and may be unlabelled", path)
    return form, items
