"""Gives each label its class id: from `--classes`, else the set's own list, else sorted names."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from paddlemine.data.findings import Findings
from paddlemine.data.names import BACKGROUND, IGNORED, class_key, in_order, tidy, without_background
from paddlemine.data.source import Label

MAX_SEG_CLASSES = 255
MAX_CLASSES = 10_000
DENSE_IDS = 32  # nameless ids below this keep their numbers; larger ones are grey levels, and are closed up


class ClassTable:
    """`names` in id order, and `ids` for each label: None for one that is not to be learnt."""

    def __init__(
        self,
        labels: Mapping[Label, Sequence[Path]],
        own: Mapping[int, str] | None,
        given: Sequence[str] | None,
        rename: Mapping[str, str],
        background: bool,
        findings: Findings,
    ) -> None:
        """`labels` has the files that use each. `background` is for shapes that are painted onto a mask."""
        self._findings = findings
        self._rename = {class_key(old): tidy(new) for old, new in rename.items()}
        self._renamed: set[str] = set()
        by_id = own or dict(enumerate(without_background(given) if background and given else given or ()))
        named = self._name(labels, by_id)
        numbers = [label for label in labels if isinstance(label, int)]
        if not by_id and numbers and max(numbers) < DENSE_IDS:
            by_id = {number: str(number) for number in range(max(numbers) + 1)}

        listed = [self._target(name) for name in given or [by_id[number] for number in sorted(by_id)]]
        classes: dict[str, str] = {}
        for name in listed:
            classes.setdefault(class_key(name), name)
        # Of several spellings the one in lower case sorts last, so the choice does not depend on the files' order.
        spellings = sorted(named.values(), key=lambda name: (name.isascii(), name))
        unlisted = {class_key(name): name for name in spellings if class_key(name) not in classes}
        unlisted.pop(IGNORED, None)
        for label, name in named.items():
            if class_key(name) in unlisted and not (background and class_key(name) == BACKGROUND):
                self._report_unlisted(name, labels[label], bool(given), bool(own))
        classes |= {key: unlisted[key] for key in sorted(unlisted, key=in_order)}
        classes.pop(IGNORED, None)
        if background or (BACKGROUND in classes and not given and (not by_id or BACKGROUND in self._rename.values())):
            classes = {BACKGROUND: BACKGROUND} | classes

        self.names = list(classes.values())
        order = {key: index for index, key in enumerate(classes)}
        self.ids = {label: order.get(class_key(name)) for label, name in named.items()}
        self._report_spellings(named, classes)
        for old in rename:
            if class_key(old) not in self._renamed:
                remedy = f"The classes are: {', '.join(self.names)}. For Chinese names, see --encoding too."
                findings.fault("--rename", f"no class is called `{old}`.", remedy)

    def _target(self, name: str) -> str:
        if (key := class_key(name)) in self._rename:
            self._renamed.add(key)
        return self._rename.get(key, tidy(name))

    def _name(self, labels: Mapping[Label, Sequence[Path]], by_id: Mapping[int, str]) -> dict[Label, str]:
        named: dict[Label, str] = {}
        beyond: dict[Path, list[int]] = {}
        for label, files in labels.items():
            if isinstance(label, str) or not by_id or str(label) in self._rename:
                named[label] = self._target(str(label))
            elif label in by_id:
                named[label] = self._target(by_id[label])
            else:
                for file in files:
                    beyond.setdefault(file, []).append(label)
        for file, numbers in beyond.items():
            values = ", ".join(map(str, sorted(numbers)[:12]))
            cause = f"it holds the id {values}, but the classes are numbered {min(by_id)} to {max(by_id)}."
            remedy = "Name every id in --classes or the class list (in masks, 0 too), or pass --rename ID=NAME."
            self._findings.fault(file, cause, remedy)
        for label in [label for label, name in named.items() if not name]:
            for file in labels[label]:
                self._findings.fault(file, "a label has no name.", "Name it in the labelling tool.")
            del named[label]
        return named

    def _report_unlisted(self, name: str, files: Sequence[Path], given: bool, own: bool) -> None:
        if given:
            remedy = f"Add it to --classes, or pass --rename with another class or {IGNORED} as its new name."
            self._findings.fault(files[0], f"its label `{name}` is not in --classes.", remedy)
        elif own:
            self._findings.note("Added after the classes of the set's own list", name)

    def _report_spellings(self, named: Mapping[Label, str], classes: Mapping[str, str]) -> None:
        for label, name in named.items():
            kept = classes.get(class_key(name))
            if kept is None:
                self._findings.note("Left out of training and scoring, as asked", label)
            elif isinstance(label, str) and label != kept:
                self._findings.note("Labels read as another name", f"`{label}` as `{kept}`")
        for name in classes.values():
            # 煤 in GBK is also valid UTF-8, for ú. Real names seldom consist of such letters alone.
            if all("\x80" <= letter <= "\u07ff" for letter in name):
                with suppress(UnicodeError):
                    chinese = name.encode("utf-8").decode("gb2312")
                    if chinese in classes:
                        cause = f"the class `{name}` is `{chinese}` in GBK, read as UTF-8."
                        self._findings.fault(self._findings.root, cause, "Run `data import` with --encoding gbk.")
                    else:
                        what = "Names that may be GBK; if so, run `data import` with --encoding gbk"
                        self._findings.note(what, name, chinese)
