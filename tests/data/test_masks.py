"""Masks, however they were saved."""

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from paddlemine.common.errors import InputError
from tests.data import sets
from tests.data.sets import frames, mask_of, put, truths

SCENE = frames()
IDS = [mask_of(frame) for frame in SCENE]
BINARY = [(mask == 1).astype(np.uint8) for mask in IDS]
RGB = np.uint8([[0, 0, 0], [255, 0, 0], [0, 255, 0]])
VOC = np.uint8([[0, 0, 0], [128, 0, 0], [0, 128, 0]])


def palette(mask, colours=RGB, order=(0, 1, 2)):
    image = Image.fromarray(np.uint8(order)[mask])
    image.putpalette(colours[np.argsort(order)].tobytes())
    return image


def png(array):
    return cv2.imencode(".png", array)[1].tobytes()


ID_FORMS = {
    "grey": lambda mask: mask,
    "palette": palette,
    "three channels": lambda mask: np.dstack([mask] * 3),
    "ids with alpha": lambda mask: np.dstack([mask] * 3 + [np.full_like(mask, 255)]),
    "16-bit": lambda mask: mask.astype(np.uint16),
    "16-bit in three channels": lambda mask: png(np.dstack([mask] * 3).astype(np.uint16)),
    "16-bit stretched": lambda mask: mask.astype(np.uint16) * 257,
    "blank palette": lambda mask: palette(mask, RGB * 0),
}
COLOUR_FORMS = {
    "rgb": lambda mask: RGB[mask],
    "rgba": lambda mask: np.dstack([np.where(mask[..., None], RGB[mask], 255), np.uint8(mask > 0) * 255]),
    "palette": palette,
    "palette in another order": lambda mask: palette(mask, order=(2, 0, 1)),
}
BINARY_FORMS = {
    "0 and 255": lambda mask: mask * 255,
    "1-bit": lambda mask: mask > 0,
    "white": lambda mask: np.dstack([mask * 255] * 3),
    "16-bit": lambda mask: mask.astype(np.uint16) * 65535,
    "palette": lambda mask: palette(mask, np.uint8([[0] * 3, [255] * 3, [9] * 3])),
    "alpha alone": lambda mask: np.dstack([mask * 0] * 3 + [mask * 255]),
}
quick = settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def write(src, masks, suffix=".png", **options):
    for frame, mask in zip(SCENE, masks, strict=True):
        put(src / "images" / f"{frame.stem}.jpg", sets.pixels(frame.seed))
        put(src / "masks" / f"{frame.stem}{suffix}", mask, **options)


def read(dataset):
    found = truths(dataset)
    return np.array([found[frame.stem] for frame in SCENE])


def mixes(forms):
    return given(names=st.lists(st.sampled_from(list(forms)), min_size=4, max_size=4))


@quick
@mixes(ID_FORMS)
def test_ids_in_any_mix_of_encodings(src, load, names):
    write(src, [ID_FORMS[name](mask) for name, mask in zip(names, IDS, strict=True)])
    dataset = load("seg")
    assert dataset.classes == ["0", "1", "2"]
    assert (read(dataset) == IDS).all()


@quick
@mixes(COLOUR_FORMS)
def test_one_colour_is_one_class_in_any_mix_of_encodings(src, load, names):
    write(src, [palette(IDS[0]), *(COLOUR_FORMS[name](mask) for name, mask in zip(names[1:], IDS[1:], strict=True))])
    assert (read(load("seg", classes=["bg", "belt", "miner"])) == IDS).all()


@quick
@mixes(BINARY_FORMS)
def test_two_classes_in_any_mix_of_encodings(src, load, names):
    write(src, [BINARY_FORMS[name](mask) for name, mask in zip(names, BINARY, strict=True)])
    dataset = load("seg")
    assert dataset.classes == ["0", "1"]
    assert (read(dataset) == BINARY).all()


def test_one_name_is_the_foreground_of_a_0_255_mask(src, load):
    write(src, [mask * 255 for mask in BINARY])
    assert load("seg", classes=["track"]).classes == ["background", "track"]
    with pytest.raises(InputError, match="0 and 255 only"):
        load("seg", classes=["a", "b", "c"])
    assert (read(load("seg", classes=["a", "b", "c"], rename={"255": "c"})) == np.array(BINARY) * 2).all()


def test_255_among_ids_is_ignored_even_in_a_mask_that_has_nothing_else(src, load):
    masks = [BINARY[0] * 255, *IDS[1:]]
    write(src, masks)
    dataset = load("seg")
    assert dataset.classes == ["0", "1", "2"]
    assert (read(dataset) == masks).all()


def test_voc_colours_keep_their_ids_beside_id_masks(src, load):
    write(src, [VOC[IDS[0]], IDS[1], palette(IDS[2], VOC), VOC[IDS[3]]])
    assert (read(load("seg")) == IDS).all()


def test_a_colour_absent_from_one_mask_does_not_shift_the_others(src, load):
    masks = [IDS[0] * (IDS[0] == 2), *IDS[1:]]
    write(src, [RGB[mask] for mask in masks])
    dataset = load("seg", rename={"#FF0000": "belt", "#00ff00": "miner"})
    assert dataset.classes == ["background", "belt", "miner"]
    assert (read(dataset) == masks).all()
    assert load("seg").classes == ["background", "#00ff00", "#ff0000"]


def test_colours_are_not_guessed_onto_a_longer_list_or_onto_ids(src, load):
    write(src, [RGB[mask] for mask in IDS])
    with pytest.raises(InputError, match="#ff0000"):
        load("seg", classes=list("abcd"))
    put(src / "masks/f000.png", IDS[0])
    with pytest.raises(InputError, match="#ff0000"):
        load("seg")


def test_cvat_label_map_names_the_colours(src, load):
    write(src, [RGB[mask] for mask in IDS])
    put(src / "labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\nz:0,255,0::\ny:255,0,0::\n")
    dataset = load("seg")
    assert dataset.classes == ["background", "z", "y"]
    assert (read(dataset) == np.uint8([0, 2, 1])[IDS]).all()


@pytest.mark.parametrize("colour", [(255, 255, 255), (255, 0, 0), (128, 0, 0)])
@pytest.mark.parametrize(("suffix", "sigma"), [(".jpg", 0), (".png", 0.5), (".png", 2)])
def test_two_classes_saved_as_jpeg_or_with_soft_edges(src, load, said, colour, suffix, sigma):
    masks = [BINARY[0] * 0, *BINARY[1:]]
    images = [np.uint8([(0, 0, 0), colour])[mask] for mask in masks]
    write(src, [cv2.GaussianBlur(image, (0, 0), sigma) if sigma else image for image in images], suffix, quality=70)
    dataset = load("seg")
    assert len(dataset.classes) == 2
    assert (read(dataset) == masks).mean() > 0.995
    assert "soft edges" in said()


@pytest.mark.parametrize(
    ("suffix", "smear"),
    [
        (".jpg", lambda mask: mask),
        (".jpg", lambda mask: mask * 127),
        (".jpg", lambda mask: RGB[mask]),
        (".png", lambda mask: cv2.GaussianBlur(mask * 100, (0, 0), 1)),
        (".png", lambda mask: cv2.blur(mask, (2, 2))),
        (".png", lambda mask: cv2.GaussianBlur(RGB[mask], (0, 0), 1)),
    ],
)
def test_many_classes_smeared_are_refused(src, load, suffix, smear):
    write(src, map(smear, IDS), suffix)
    with pytest.raises(InputError, match=r"f000\.\w+: .*smeared.*\(0, "):
        load("seg")


def test_thin_and_tiny_objects_are_not_taken_for_smears(src, load):
    masks = np.array(IDS)
    masks[:, 2], masks[:, 44, ::3], masks[:, 46] = 3, 4, 255
    write(src, masks)
    assert (read(load("seg")) == masks).all()


def test_an_id_beyond_the_classes_is_named_with_its_file(src, load):
    write(src, [*IDS[:3], np.where(IDS[3] == 2, 7, IDS[3]).astype(np.uint8)])
    with pytest.raises(InputError, match=r"f003.png: it holds the id 7"):
        load("seg", classes=["a", "b", "c"])


@pytest.mark.parametrize(("mask", "words"), [(IDS[1].T, "48×64.*64×48.*swapped"), (IDS[1][::2, ::2], "32×24.*64×48")])
def test_a_mask_of_another_size_is_never_reshaped(src, load, mask, words):
    write(src, [IDS[0], mask, *IDS[2:]])
    with pytest.raises(InputError, match=f"f001.png: .*{words}"):
        load("seg")


def test_masks_of_one_value_are_refused(src, load):
    write(src, [mask * 0 for mask in IDS])
    with pytest.raises(InputError, match="at least two classes"):
        load("seg", classes=["a", "b"])
