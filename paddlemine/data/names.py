"""Class names: which spellings are one class, and how a dataset's classes map onto a model's."""

import re
import unicodedata
from collections.abc import Sequence

BACKGROUND = "background"
IGNORED = "__ignore__"  # Labelme's name for what is not to be learnt


def tidy(name: str) -> str:
    visible = "".join(letter for letter in name if letter.isspace() or unicodedata.category(letter)[0] != "C")
    text = " ".join(visible.split())
    return BACKGROUND if text.casefold() == "_background_" else text


def class_key(name: str) -> str:
    """Equal for names of one class, whatever their letter case, spacing and width."""
    key = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return BACKGROUND if key in ("背景", "__background__") else key


def in_order(name: str) -> list[str | int]:
    """A sort key that puts `2` before `10`."""
    return [int(part) if row % 2 else part for row, part in enumerate(re.split(r"([0-9]{1,9})", class_key(name)))]


def are_nameless(classes: Sequence[str]) -> bool:
    """Whether these classes are known by their ids or colours alone."""
    return all(re.fullmatch(r"[0-9]+|#[0-9a-f]{6}|background", name) for name in classes)


def without_background(classes: Sequence[str]) -> list[str]:
    return [name for name in classes if class_key(name) not in (BACKGROUND, IGNORED)]


def match_classes(classes: Sequence[str], model_classes: Sequence[str]) -> list[int | None]:
    """The model's id for each class, by name. Ids without names take the model's names."""
    ids = {class_key(name): index for index, name in enumerate(model_classes)}
    if are_nameless(classes) and not are_nameless(model_classes):
        # Polygon classes are counted after the background, and mask ids from it.
        named = without_background(model_classes) if BACKGROUND in classes else model_classes
        ids |= {str(number): ids[class_key(name)] for number, name in enumerate(named)}
    elif model_classes[0] == "0" and BACKGROUND in classes and "0" not in classes:
        ids[BACKGROUND] = 0  # nameless masks on one side, and shapes drawn over their 0 on the other
    elif BACKGROUND in ids and BACKGROUND not in classes:
        ids.setdefault("0", ids[BACKGROUND])
    return [ids.get(class_key(name)) for name in classes]
