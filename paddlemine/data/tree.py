"""The files of a labelled folder, listed once, and what their folders' names say."""

import os
import re
from collections import defaultdict
from functools import cached_property, lru_cache
from pathlib import Path

from paddlemine.common.errors import InputError
from paddlemine.common.images import IMAGE_SUFFIXES, is_junk
from paddlemine.data.dataset import is_imported
from paddlemine.data.findings import Findings

MAX_FILES = 1_000_000
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training", "trainval", "训练", "训练集"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "验证", "验证集"), "val"),
    **dict.fromkeys(("test", "testing", "测试", "测试集"), "test"),
}
MASK_WORDS = {"mask", "masks", "label", "labels", "annotation", "annotations", "ann", "gt", "标签", "标注", "掩码"}
MASK_WORDS |= {"segmentationclass", "segmentationclasspng"}
ROLE_WORDS = MASK_WORDS | {"image", "images", "img", "imgs", "jpegimages", "图片", "图像", "xml", "json", "dir"}
# Converters write these beside the real masks.
RENDERINGS = re.compile(r"visuali[sz]ation$|^segmentationobject", re.IGNORECASE)
Place = tuple[str, ...]


def words(name: str) -> list[str]:
    """The words of a file or folder name. A year after a split's name is no word: `train2017`."""
    return [re.sub(r"^(train|val|test)20\d\d$", r"\1", word) for word in re.findall(r"[^\W_]+", name.casefold())]


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return " ".join(SPLIT_WORDS.get(word, word) for word in words(name) if word not in ROLE_WORDS)


def split_named(folder_name: str) -> str | None:
    return SPLIT_WORDS.get(_plain(folder_name))


def split_in(file: Path) -> str | None:
    """The split that a file's own name mentions, as in `instances_val2017.json`."""
    return next((SPLIT_WORDS[word] for word in words(file.stem) if word in SPLIT_WORDS), None)


def _holds_masks(folders: tuple[str, ...]) -> bool:
    """The innermost folder that has a role decides: `mask set/images` holds pictures."""
    roles = (ROLE_WORDS.intersection(words(name)) - {"dir"} for name in reversed(folders))
    return not MASK_WORDS.isdisjoint(next(filter(None, roles), ()))


class Tree:
    def __init__(self, root: Path, encoding: str | None, findings: Findings) -> None:
        self.root, self.encoding = root, encoding
        self.folders: list[Path] = []
        self.images: list[Path] = []
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._places: dict[tuple[str, ...], Place] = {}
        seen, count = {root.resolve()}, 0

        def unlisted(error: OSError) -> None:
            findings.fault(error.filename, f"it cannot be listed ({error.strerror}).", "Check the path.")

        for parent, folders, names in os.walk(root, onerror=unlisted, followlinks=True):
            count += len(names)
            if count > MAX_FILES:
                raise InputError(root, f"it holds more than {MAX_FILES:,} files.", "Give the dataset's own folder.")
            here = Path(parent)
            self.folders.append(here)
            folders[:] = [name for name in sorted(folders) if self._enters(here / name, seen, findings)]
            for path in (here / name for name in sorted(names) if not is_junk(name)):
                suffix = path.suffix.lower()
                (self.images if suffix in IMAGE_SUFFIXES else self._files[suffix]).append(path)
        for path in self.files(".heic", ".gif", ".jfif", ".avif", ".jp2"):
            findings.note("Left out, as pictures of this type are not read (save them as JPEG or PNG)", path)

    def _enters(self, folder: Path, seen: set[Path], findings: Findings) -> bool:
        if is_junk(folder.name) or (
            folder.is_symlink() and any(path.is_relative_to(folder.resolve()) for path in seen)
        ):
            return False
        if is_imported(folder) or RENDERINGS.search(folder.name):
            findings.note("Left out, as these folders hold a tool's output", folder)
            return False
        seen.add(folder.resolve())
        return True

    def files(self, *suffixes: str) -> list[Path]:
        return [path for suffix in suffixes for path in self._files.get(suffix, ())]

    def parts(self, path: Path) -> tuple[str, ...]:
        """The folders between the root and a file."""
        return path.parts[len(self.root.parts) : -1]

    def place(self, path: Path) -> Place:
        """A file's folders without their role, so that `images/valid` and `val/labels` are one place."""
        parts = self.parts(path)
        if parts not in self._places:
            self._places[parts] = tuple(name for name in map(_plain, parts) if name)
        return self._places[parts]

    def split_of(self, *paths: Path) -> str | None:
        """The first split that the folders of these files name."""
        inside = (path for path in paths if path.parts[: len(self.root.parts)] == self.root.parts)
        return next((name for path in inside for name in self.place(path) if name in SPLIT_WORDS), None)

    @cached_property
    def masks(self) -> list[Path]:
        """Images that are labels: those in a folder such as `masks`, and `a_mask.png` beside `a.jpg`."""
        annotations = {path.with_suffix("") for path in self.files(".json", ".xml", ".txt")}
        annotated = {self.parts(path) for path in self.images if path.with_suffix("") in annotations}
        folders = set(filter(_holds_masks, set(map(self.parts, self.images)) - annotated))
        masks = [path for path in self.images if self.parts(path) in folders or path.name.lower().endswith("_mask.png")]
        return masks if len(masks) < len(self.images) else []

    @cached_property
    def pictures(self) -> list[Path]:
        masks = set(self.masks)
        return [path for path in self.images if path not in masks]
