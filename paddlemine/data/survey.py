"""The first pass over a labelled folder: its form, pictures, splits and classes. Nothing is written."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TypeVar

from paddlemine.common.console import track
from paddlemine.common.errors import InputError
from paddlemine.common.images import open_image
from paddlemine.common.machine import cores
from paddlemine.common.text import check_encoding
from paddlemine.data.classes import MAX_CLASSES, MAX_SEG_CLASSES, ClassTable
from paddlemine.data.dataset import ALL
from paddlemine.data.findings import Findings
from paddlemine.data.mask_codes import interpret
from paddlemine.data.mask_files import Code, read_mask
from paddlemine.data.names import BACKGROUND, IGNORED, are_nameless, class_key, without_background
from paddlemine.data.readers import read_source
from paddlemine.data.readers.class_list import read_class_list, read_colour_list
from paddlemine.data.source import Item, Label
from paddlemine.data.splits import assign_splits
from paddlemine.data.tree import Tree, split_named
from paddlemine.runtime.spec import TaskName

T = TypeVar("T")
SMALL_FILE = 16 << 10


@dataclass(frozen=True)
class Options:
    classes: Sequence[str] | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    form: str | None = None
    earlier_splits: Mapping[str, str] = field(default_factory=dict)
    split: str | None = None  # the one to score; None for training
    model_classes: Sequence[str] | None = None  # names for ids that have none


def each(work: Callable[[Item], T], items: Sequence[Item], title: str, findings: Findings) -> Iterator[tuple[Item, T]]:
    """`work` on all cores, in order and a batch at a time. An item with a fault is recorded and passed over."""

    def attempt(item: Item) -> tuple[Item, T] | None:
        with findings.collecting():
            return item, work(item)
        return None

    # With small files nearly all the work is Python's, and threads would only fight over its lock.
    sizes = [item.image.stat().st_size for item in items[:: 1 + len(items) // 8] if item.image.is_file()]
    workers = min(cores(), 8) if max(sizes, default=0) > SMALL_FILE else 1
    with ThreadPoolExecutor(workers) as pool:
        apply = pool.map if workers > 1 else map
        batches = (apply(attempt, items[row : row + 16 * workers]) for row in range(0, len(items), 16 * workers))
        yield from filter(None, track((result for batch in batches for result in batch), title, len(items)))


def folder_of(source: Path) -> Path:
    path = Path(os.path.abspath(source))  # noqa: PTH100 (resolving links would change the folder names)
    if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
        return path.parent
    if not path.is_dir():
        cause = "it is a file, not a folder." if path.exists() else "it does not exist."
        raise InputError(source, cause, "Give the folder that holds both pictures and labels; unpack an archive first.")
    return path


class Survey:
    def __init__(self, source: Path, task: TaskName, options: Options) -> None:
        check_encoding(options.encoding)
        self.task, self.options, self.root = task, options, folder_of(source)
        self.findings = findings = Findings(self.root)
        tree = Tree(self.root, options.encoding, findings)
        self.form, self.items = read_source(tree, task, options.form, findings)
        self._scored = self._choose_splits(tree)
        for item in self._scored:
            if item.image != item.annotation or item.read is None:
                with findings.collecting():
                    open_image(item.image, item.image).close()
        self.mask_labels: dict[Code, Label] = {}
        self._name_classes(tree)
        self.items = self._scored
        if not findings.failed:
            self._check_enough()

    def _choose_splits(self, tree: Tree) -> list[Item]:
        """The items to convert: all of them for training, and one split for scoring."""
        wanted, items = self.options.split, self.items
        held_out = split_named(self.root.name) in ("val", "test") and not any(item.split for item in items)
        if wanted and (wanted == ALL or (held_out and _has_training_sibling(self.root))):
            for item in items:
                item.split = wanted
            return items
        loose = assign_splits(items, tree, self.options.earlier_splits, self.task == "cls", self.findings)
        chosen = [item for item in items if wanted in (None, item.split)]
        if wanted and items and not chosen:
            splits = ", ".join(sorted({str(item.split) for item in items}))
            remedy = f"It has: {splits}. Choose with --split; for frames that the model never saw, pass --split {ALL}."
            raise InputError(self.root, f"it has no `{wanted}` split.", remedy)
        if wanted and any(item.split == wanted for item in loose):
            what = (
                f"Only what training on this folder takes as `{wanted}` is scored; for new footage pass --split {ALL}"
            )
            self.findings.note(what, f"{len(chosen)} of {len(items)} pictures")
        return chosen

    def _name_classes(self, tree: Tree) -> None:
        options, findings = self.options, self.findings
        masked = [item for item in self.items if item.mask]
        numbered = bool(masked) or any(isinstance(label, int) for item in self.items for label in item.labels)
        painted = self.task == "seg" and not masked
        own, given = None, options.classes
        with findings.collecting():
            own = read_class_list(tree, findings, numbered)
        if own and not numbered and self.task != "seg":
            # Labelme's list starts with a background, which only masks have.
            used = {class_key(str(label)) for label in {label for item in self.items for label in item.labels}}
            own = {
                number: name for number, name in own.items() if class_key(name) in used or without_background([name])
            }
        if numbered and not own and not given and options.model_classes and not are_nameless(options.model_classes):
            given = options.model_classes
        if masked:
            colour_names = read_colour_list(tree)
            own = own or dict(enumerate(colour_names.values())) or None
            # One name for a mask is that of its foreground.
            given = [BACKGROUND, *given] if given and len(given) == 1 else given
            own = {0: BACKGROUND, 1: next(iter(own.values()))} if own and len(own) == 1 else own
            self._read_masks(masked, list(own.values()) if own else given, colour_names)
        files: dict[Label, list[Path]] = defaultdict(list)
        for item in self.items:
            for label in item.labels:
                files[label].append(item.annotation)
        if masked:
            files.pop(IGNORED, None)
        table = ClassTable(files, own, given, options.rename, painted, findings)
        self.classes, self.ids = table.names, table.ids
        limit = MAX_SEG_CLASSES if self.task == "seg" else MAX_CLASSES
        if len(self.classes) > limit:
            raise InputError(
                self.root, f"it has {len(self.classes)} classes, past the limit of {limit}.", "Merge some."
            )

    def _read_masks(self, items: list[Item], names: Sequence[str] | None, colour_names: Mapping[int, str]) -> None:
        def codes_of(item: Item) -> tuple[tuple[Code, ...], bool]:
            mask = read_mask(item.annotation)
            return tuple(mask.codes.values()), mask.softened

        users: dict[tuple[Code, ...], list[Item]] = defaultdict(list)
        files: dict[Code, list[Path]] = defaultdict(list)
        softened = []
        for item, (codes, soft) in each(codes_of, items, "Reading masks", self.findings):
            users[codes].append(item)
            for code in codes:
                files[code].append(item.annotation)
            if soft:
                softened.append(item.annotation)
                self.findings.note("Masks with soft edges, cut into two classes", item.annotation)
        renamed = set(map(class_key, self.options.rename))
        self.mask_labels = interpret(files, softened, names, colour_names, renamed, self.findings)
        for codes, group in users.items():
            labels = tuple({self.mask_labels[code] for code in codes})
            for item in group:
                item.labels = labels

    def _check_enough(self) -> None:
        """Refuse what would train to a loss of zero, and name the classes that a split lacks."""
        present: dict[str, set[int | None]] = defaultdict(set)
        for item in self.items:
            present[str(item.split)].update(map(self.ids.get, item.labels))
        painted = {0} if self.task == "seg" and not self.mask_labels else set()
        found = {index for index in chain(painted, *present.values()) if index is not None}
        if not self.items:
            cause = "\n".join(["no picture is left.", *(f"  {w}: {p[0]}" for w, p in self.findings.notes().items())])
            remedy = "Give the folder that holds both pictures and labels. If names look garbled, see --encoding."
            self.findings.fault(self.root, cause, remedy)
        elif self.options.split is None and len(found) < (1 if self.task == "det" else 2):
            names = "".join(f" but `{self.classes[index]}`" for index in found)
            needed = "one class" if self.task == "det" else "two classes"
            self.findings.fault(self.root, f"its labels hold no class{names}.", f"Training needs at least {needed}.")
        for split, ids in present.items() if self.options.split is None else ():
            for index in sorted(set(range(len(self.classes))) - ids - painted):
                self.findings.note(f"Classes missing from {split}", self.classes[index])


def _has_training_sibling(folder: Path) -> bool:
    return any(split_named(path.name) == "train" for path in folder.parent.iterdir())
