"""Pictures and their masks, in sibling folders."""

import re

from paddlemine.data.finder import NO_PICTURE, Finder
from paddlemine.data.findings import Findings
from paddlemine.data.source import Item
from paddlemine.runtime.spec import TaskName


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    items = []
    for path in finder.tree.masks:
        with findings.collecting():
            stem = re.sub(r"[_.-](mask|label|gt|seg|jpe?g|png)$", "", path.stem, flags=re.IGNORECASE)
            if image := finder.annotated_by(path) or finder.beside(path, stem) or finder.elsewhere(path, stem):
                items.append(Item(image, path, finder.tree.split_of(image, path), mask=path))
            else:
                findings.note(NO_PICTURE, path)
    return items
