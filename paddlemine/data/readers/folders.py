"""A folder of pictures for each class, with the splits above or below."""

from paddlemine.data.finder import Finder
from paddlemine.data.findings import Findings
from paddlemine.data.names import class_key
from paddlemine.data.source import Item
from paddlemine.data.tree import split_named
from paddlemine.runtime.spec import TaskName

NOT_CLASSES = {"images", "jpegimages", "annotations"}
EMPTY = "Put pictures of this class into it, or remove the folder."


def _without_split(parts: tuple[str, ...]) -> tuple[tuple[str, ...], str | None]:
    """A lone folder called `train` is a class: mines have trains."""
    for row, name in enumerate(parts if len(parts) > 1 else ()):
        if split := split_named(name):
            return parts[:row] + parts[row + 1 :], split
    return parts, None


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    tree = finder.tree
    folders = {parts: _without_split(parts) for parts in (tree.parts(path / "_") for path in tree.folders[1:])}
    parents = {parts[:-1] for parts in folders}
    filled = set(map(tree.parts, tree.images))
    leaves = [folders[parts][0] for parts in folders if parts in filled or parts not in parents]
    # An archive often wraps the classes in one more folder.
    depth = 0
    while leaves and min(map(len, leaves)) > depth + 1 and len({parts[depth] for parts in leaves}) == 1:
        depth += 1
    items = []
    for path in tree.images:
        parts, split = folders.get(tree.parts(path), ((), None))
        if len(parts) > depth:
            items.append(Item(path, path.parent, split, (parts[depth],)))
    names = {class_key(str(item.labels[0])) for item in items}
    if names & NOT_CLASSES or all(map(split_named, names)):
        return []
    for parts in (parts for parts in folders if parts not in parents):
        name = folders[parts][0][depth]
        if class_key(name) not in names and not (split_named(name) and any(item.split for item in items)):
            findings.fault(tree.root.joinpath(*parts), "this class folder holds no pictures.", EMPTY)
    return items
