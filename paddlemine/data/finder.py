"""Finds the picture that an annotation means, though its path is stale, from Windows or in another letter case."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath

from paddlemine.common.errors import InputError
from paddlemine.common.images import IMAGE_SUFFIXES
from paddlemine.data.tree import Tree, split_in

NO_PICTURE = "Left out, as the picture is missing"


class Finder:
    def __init__(self, tree: Tree, files: list[Path]) -> None:
        self.tree, self.files = tree, files

    def _index(self, key: Callable[[Path], Hashable]) -> dict[Hashable, list[Path]]:
        index = defaultdict(list)
        for path in self.files:
            index[key(path)].append(path)
        return dict(index)

    @cached_property
    def _by_path(self) -> dict[Hashable, list[Path]]:
        return self._index(lambda path: path.as_posix().casefold())

    @cached_property
    def _by_place(self) -> dict[Hashable, list[Path]]:
        return self._index(lambda path: (self.tree.place(path), path.stem.casefold()))

    @cached_property
    def _by_folder(self) -> dict[Hashable, list[Path]]:
        return self._index(lambda path: (path.parent.name.casefold(), path.stem.casefold()))

    @cached_property
    def _by_stem(self) -> dict[Hashable, list[Path]]:
        return self._index(lambda path: path.stem.casefold())

    @cached_property
    def _places(self) -> set[tuple[str, ...]]:
        return set(map(self.tree.place, self.files))

    @cached_property
    def _splits(self) -> set[str]:
        return {name for place in self._places for name in place}

    @cached_property
    def _folder_names(self) -> set[str]:
        return {name.casefold() for parts in set(map(self.tree.parts, self.files)) for name in parts[-1:]}

    def beside(self, annotation: Path, stem: str, written: str = "") -> Path | None:
        """The picture of this stem in the annotation's own folder, or in its sibling."""
        return self._best(self._by_place.get((self.tree.place(annotation), stem.casefold()), []), annotation, written)

    def at(self, annotation: Path, written: str) -> Path | None:
        """The file at a written path, from the annotation's folder or from one above it."""
        written = written.strip().replace("\\", "/")
        for base in annotation.parents[: len(self.tree.parts(annotation)) + 1]:
            path = posixpath.normpath(posixpath.join(base.as_posix(), written))
            if found := self._by_path.get(path.casefold()):
                return next((exact for exact in found if exact.as_posix() == path), found[0])
        return None

    def elsewhere(self, annotation: Path, written: str) -> Path | None:
        """A file of the written name, unless its folders show that it is another camera's or another split's."""
        name = PurePosixPath(written.strip().replace("\\", "/").casefold())
        stem = name.stem if name.suffix in IMAGE_SUFFIXES else name.name
        if name.parent.name in self._folder_names:
            found = self._by_folder.get((name.parent.name, stem), [])
        else:
            found = self._by_stem.get(stem, [])
        return self._best([path for path in found if self._may_pair(annotation, path)], annotation, written)

    def outside(self, annotation: Path, written: str) -> Path | None:
        """A picture outside the folder, as where a user gives `labels` and the files name `../images`."""
        written = written.strip().replace("\\", "/")
        path = Path(os.path.normpath(annotation.parent / written))
        # A path that starts with two slashes would make Windows call another machine.
        usable = not written.startswith("//") and path.suffix.lower() in IMAGE_SUFFIXES
        return path if usable and os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file raises on a long name)

    def named(self, annotation: Path, written: str) -> Path | None:
        """The file that a list of many names."""
        return self.at(annotation, written) or self.elsewhere(annotation, written) or self.outside(annotation, written)

    def annotated_by(self, annotation: Path, written: str = "") -> Path | None:
        """The picture of a file that labels one. Its own name counts first: users copy and rename such files."""
        found = self.beside(annotation, annotation.stem, written) or (written and self.named(annotation, written))
        return found or self.elsewhere(annotation, annotation.stem)

    def _may_pair(self, annotation: Path, picture: Path) -> bool:
        here, there = self.tree.place(annotation), self.tree.place(picture)
        named = split_in(annotation) if annotation.stem.casefold() != picture.stem.casefold() else None
        split = named if named in self._splits else self.tree.split_of(annotation)
        splits = {split, self.tree.split_of(picture)} - {None}
        return len(splits) < 2 and (here not in self._places or there[: len(here)] == here)

    def _best(self, found: list[Path], annotation: Path, written: str) -> Path | None:
        if len(found) < 2:
            return found[0] if found else None
        tail = written.replace("\\", "/").casefold().split("/")[::-1]
        context = {*self.tree.place(annotation), annotation.stem.casefold()}

        def rank(path: Path) -> tuple[int, bool, int, bool]:
            pairs = zip(tail, (part.casefold() for part in reversed(path.parts)), strict=False)
            shared = list(takewhile(lambda pair: pair[0] == pair[1], pairs))
            near = len(context.intersection(self.tree.place(path)))
            return len(shared), path.parent == annotation.parent, near, path.stem == annotation.stem

        first, second = sorted(found, key=rank, reverse=True)[:2]
        if rank(first) == rank(second):
            names = " or ".join(str(path.relative_to(self.tree.root)) for path in (first, second))
            raise InputError(annotation, f"it could label {names}.", "Rename or remove one of the two pictures.")
        return first
