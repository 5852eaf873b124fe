"""Pascal VOC, as labelImg writes it: one XML file a picture."""

from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from paddlemine.common.errors import InputError
from paddlemine.data.finder import NO_PICTURE, Finder
from paddlemine.data.findings import Findings
from paddlemine.data.readers.files import glimpse, read_xml
from paddlemine.data.source import REDRAW, Drawing, Item, Shape, labels_of, limit_shapes, to_points, to_size
from paddlemine.runtime.spec import TaskName


def _drawing(root: Element | None, path: Path) -> Drawing:
    if root is None:
        return Drawing([])
    if root.tag != "annotation":
        raise InputError(path, f"its root is <{root.tag}>, not VOC's <annotation>.", "Export the labels as Pascal VOC.")
    objects, shapes = list(root.iter("object")), []
    limit_shapes(len(objects), path)
    for entry in objects:
        name = entry.findtext("name", "")
        corners = [entry.findtext(f"bndbox/{key}") for key in ("xmin", "ymin", "xmax", "ymax")]
        if None in corners:
            raise InputError(path, f"`{name}` has no <bndbox> with xmin, ymin, xmax and ymax.", REDRAW)
        shapes.append(Shape(name, "rectangle", to_points(corners, path)))
    return Drawing(shapes, to_size(root.findtext("size/height"), root.findtext("size/width")))


def _read(path: Path, encoding: str | None) -> Drawing:
    return _drawing(read_xml(path, encoding), path)


def read(finder: Finder, task: TaskName, findings: Findings) -> list[Item]:
    tree, items = finder.tree, []
    for path in tree.files(".xml"):
        with findings.collecting():
            if not finder.beside(path, path.stem) and b"annotation" not in glimpse(path):
                continue
            root = read_xml(path, tree.encoding)
            labels = labels_of(_drawing(root, path).shapes)
            written = "" if root is None else root.findtext("filename", "")
            # Converters leave a wrong <filename> more often than users rename one file of a pair.
            image = finder.beside(path, path.stem, written) or finder.elsewhere(path, path.stem)
            if image := image or finder.annotated_by(path, written):
                items.append(Item(image, path, tree.split_of(image, path), labels, partial(_read, path, tree.encoding)))
            else:
                findings.note(NO_PICTURE, path, written)
    return items
