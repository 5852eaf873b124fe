"""The second pass: each item becomes a proven picture and its truth."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.common.images import MAX_IMAGE_BYTES
from paddlemine.common.text import read_bytes
from paddlemine.data.dataset import IGNORE
from paddlemine.data.geometry import paint, to_boxes
from paddlemine.data.mask_files import read_mask
from paddlemine.data.pictures import Picture, load_picture, turn_points, turn_upright
from paddlemine.data.source import Drawing, Item
from paddlemine.data.survey import Survey
from paddlemine.runtime.spec import Size


class Converted(NamedTuple):
    picture: Picture
    truth: Any  # as `Sample.read` gives it; None for a picture of an ignored class


def _other_size(item: Item, size_hw: Size, picture: Picture) -> InputError:
    height, width = picture.size_hw
    swapped = ", with its sides swapped" if size_hw == (width, height) else ""
    cause = f"it is made for {size_hw[1]}×{size_hw[0]} pixels, but {item.image.name} has {width}×{height}{swapped}."
    return InputError(item.annotation, cause, "Label the picture as it is now, or restore the one that was labelled.")


def _from_mask(item: Item, picture: Picture, survey: Survey) -> np.ndarray:
    mask = read_mask(item.annotation)
    if mask.pixels.shape != picture.size_hw:
        raise _other_size(item, mask.pixels.shape, picture)
    table = np.full(256, IGNORE, np.uint8)
    for pixel, code in mask.codes.items():
        class_id = survey.ids.get(survey.mask_labels[code])
        table[pixel] = IGNORE if class_id is None else class_id
    return cv2.LUT(mask.pixels, table)


def _drawn_unturned(item: Item, drawing: Drawing, picture: Picture, survey: Survey) -> bool:
    """Whether the labelling tool ignored the EXIF tag, and so showed the picture on its side."""
    if drawing.size_hw in (None, picture.size_hw):
        return False
    if picture.orientation < 5 or drawing.size_hw != picture.size_hw[::-1]:
        raise _other_size(item, drawing.size_hw, picture)  # type: ignore[arg-type]
    # Some tools show it upright and still record the stored size. Their shapes give them away.
    reach = np.concatenate([np.zeros((1, 2)), *(shape.points for shape in drawing.shapes)]).max(0)
    if (reach > np.array(picture.size_hw) + 2).any() and (reach <= np.array(picture.size_hw[::-1]) + 2).all():
        return False
    survey.findings.note("Labelled without their EXIF rotation, so the labels were turned with them", item.image)
    return True


def convert(item: Item, survey: Survey) -> Converted:
    findings = survey.findings
    drawing = item.read() if item.read else Drawing([])
    picture = load_picture(drawing.picture or read_bytes(item.image, MAX_IMAGE_BYTES), item.image, findings)
    if survey.task == "cls":
        return Converted(picture, survey.ids.get(item.labels[0]))
    if item.mask:
        return Converted(picture, _from_mask(item, picture, survey))

    unturned = _drawn_unturned(item, drawing, picture, survey)
    size_hw = picture.size_hw[::-1] if unturned else picture.size_hw
    shapes = drawing.shapes
    if drawing.fractions:
        shapes = [shape._replace(points=shape.points * size_hw[::-1]) for shape in shapes]
    if item.read and not shapes:
        findings.note("Kept as pictures of nothing, as they have no shapes", item.image)
    # One COCO file labels many pictures, so the picture is the better name for the place.
    where = item.annotation if item.annotation.stem == item.image.stem else item.image
    if survey.task == "seg":
        labels = paint(shapes, survey.ids, size_hw, where, findings)
        return Converted(picture, turn_upright(labels, picture.orientation) if unturned else labels)
    boxes = to_boxes(shapes, survey.ids, size_hw, where, findings)
    if unturned:
        corners = turn_points(boxes.xyxy.reshape(-1, 2, 2), picture.orientation, picture.size_hw)
        boxes = boxes._replace(xyxy=np.sort(corners, 1).reshape(-1, 4).astype(np.float32))
    return Converted(picture, boxes)
