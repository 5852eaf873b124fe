import cv2
import numpy as np
import pytest

from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image, write_image
from paddlemine.data.balance import SHEET, augment, balance
from paddlemine.data.balance.poisson import blend
from paddlemine.data.dataset import Dataset
from paddlemine.data.importer import import_dataset
from paddlemine.runtime.det.boxes import intersections

RED, GREEN, BLUE = (20, 20, 220), (20, 220, 20), (220, 20, 20)
TRUCKS = [[10, 30, 30, 50], [40, 30, 60, 50], [70, 30, 90, 50], [100, 30, 120, 50]]
PERSON = [60, 64, 72, 84]


def write_set(folder, classes, frames, colour=RED, shade=0):
    """`frames` maps a split to each frame's (class id, box) pairs. The last class has `colour`, but is blue in val."""
    for split, layouts in frames.items():
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
        for number, objects in enumerate(layouts):
            frame, lines = np.full((96, 192, 3), 90 + 4 * number + shade, np.uint8), []
            for class_id, (x1, y1, x2, y2) in objects:
                last = BLUE if split == "val" else colour
                frame[y1:y2, x1:x2] = last if class_id == len(classes) - 1 else 200
                lines.append(f"{class_id} {(x1 + x2) / 384} {(y1 + y2) / 192} {(x2 - x1) / 192} {(y2 - y1) / 96}")
            write_image(folder / "images" / split / f"{split}{number}.png", frame)
            (folder / "labels" / split / f"{split}{number}.txt").write_text("\n".join(lines), encoding="utf-8")
    (folder / "classes.txt").write_text("\n".join(classes), encoding="utf-8")
    return folder


@pytest.fixture
def data(tmp_path):
    trucks = [(0, box) for box in TRUCKS]
    frames = {"train": [[*trucks, (1, PERSON)], *[trucks] * 6, []], "val": [[(1, PERSON)]] * 2}
    return import_dataset(write_set(tmp_path / "raw", ["truck", "行人"], frames), tmp_path / "数据 1", "det").root


def people(root):
    """For each person in a new frame: the box, the frame's other boxes, and the strongest channel."""
    for sample in Dataset(root).samples("train")[8:]:
        frame, boxes = sample.read()
        for row in np.flatnonzero(boxes.class_ids == 1):
            x1, y1, x2, y2 = boxes.xyxy[row].round().astype(int)
            colour = np.median(frame[y1:y2, x1:x2], (0, 1))
            yield boxes.xyxy[row], np.delete(boxes.xyxy, row, 0), colour.argmax() if np.ptp(colour) > 40 else None


@pytest.mark.parametrize(("weight", "value"), [(1, 70), (0.5, 85), (0, 100)])
def test_poisson_worked_example(weight, value):
    source, target = np.full((3, 3, 3), 80, np.uint8), np.full((3, 3, 3), 100, np.uint8)
    source[1, 1] = 50
    blended = blend(source, target, weight)
    target[1, 1] = value
    assert (blended == target).all()


def test_poisson_keeps_the_sources_gradients_at_the_targets_brightness():
    source = np.random.default_rng(0).integers(50, 100, (9, 14, 3), np.uint8)
    target = source + 60
    target[1:-1, 1:-1] = 0
    assert (blend(source, target, 1) == source + 60).all()


@pytest.mark.parametrize("change", augment.AUGMENTATIONS)
def test_an_augmentation_changes_the_frame_and_keeps_the_object_in_its_box(change):
    frame, xyxy = np.full((40, 60, 3), 30, np.uint8), np.array([[8, 20, 14, 26]], np.float32)
    frame[20:26, 8:14] = 200
    for seed in range(30):
        changed, moved = change(frame, xyxy, np.random.default_rng(seed))
        x1, y1, x2, y2 = moved[0].astype(int)
        inside = changed[y1:y2, x1:x2]
        assert (changed != frame).any() and inside.shape == (6, 6, 3) and (inside > 100).all(2).mean() >= 0.6


def test_the_command_tops_up_a_rare_class_at_plausible_places(command, data, tmp_path):
    before = {path: path.read_bytes() for path in data.rglob("*.*")}
    done = command("data", "balance", data, "--out", tmp_path / "平衡")
    new = Dataset(tmp_path / "平衡")
    counts = np.bincount(np.concatenate([sample.label.class_ids for sample in new.samples("train")]))
    assert done.status == 0 and new.splits == {"train": 8 + 4 * 4, "val": 2} and counts[1] >= 20
    assert ["行人", "1", str(counts[1])] in [line.split()[:3] for line in done.out.splitlines()]
    for box, others, channel in people(new.root):
        assert not intersections(box, others).any() and channel == 2  # red: none came from val
        assert abs(box[3] - PERSON[3]) <= 4 and 16 <= box[3] - box[1] <= 24
    assert (new.root / "val.json").read_bytes() == before[data / "val.json"] and read_image(new.root / SHEET).size
    assert before == {path: path.read_bytes() for path in data.rglob("*.*")}


def test_the_same_seed_gives_the_same_set_and_pasting_can_be_off(data, tmp_path):
    for name in "ab":
        balance(data, tmp_path / name, seed=3)
    assert (tmp_path / "a/train.json").read_bytes() == (tmp_path / "b/train.json").read_bytes()
    report = balance(data, tmp_path / "c", share=1, pasting=False)
    assert report == ((8, 40), {"truck": (28, 140, 0), "行人": (1, 5, 0)})


def test_a_small_object_is_pasted_though_its_class_is_common(tmp_path):
    frames = {"train": [[(0, [50, 60, 56, 66])], [(0, PERSON)]], "val": [[(0, PERSON)]]}
    assert balance(write_set(tmp_path / "raw", ["rock"], frames), tmp_path / "out").objects["rock"].pasted == 1


@pytest.mark.parametrize(("classes", "frames"), [(["dog", "行人"], 24), (["Truck", "行人"], 27)])
def test_an_extra_set_lends_frames_only_if_it_labels_every_class(data, tmp_path, classes, frames):
    layouts = {"train": [[(1, [100, 20, 112, 44])]] * 3, "val": [[(1, PERSON)]]}
    report = balance(data, tmp_path / "out", write_set(tmp_path / "more", classes, layouts, GREEN, 40))
    assert report.frames == (8, frames) and {channel for *_, channel in people(tmp_path / "out")} == {1, 2}


def test_an_extra_set_cannot_bring_back_a_held_out_frame(data, tmp_path):
    more = write_set(tmp_path / "more", ["truck", "行人"], {"train": [[(1, PERSON)]], "val": [[]]})
    held_out = read_image(Dataset(data).samples("val")[0].image)
    write_image(more / "images/train/train0.png", cv2.resize(held_out, None, fx=2, fy=2))
    assert balance(data, tmp_path / "out", more).frames == (8, 24)
    assert {channel for *_, channel in people(tmp_path / "out")} == {2}


def test_bad_input_loses_nothing(data, tmp_path, scenes):
    done = tmp_path / "done"
    balance(data, done)
    strangers = write_set(tmp_path / "more", ["dog"], {"train": [[(0, PERSON)]], "val": [[]]})
    masks = import_dataset(scenes("belt"), tmp_path / "masks", "seg").root
    for arguments, options, message in [
        ((data, done), {}, "already exists"),
        ((data, data), {"force": True}, "is an input"),
        ((done, tmp_path / "out"), {}, "balanced already"),
        ((data, tmp_path / "out"), {"share": 0}, "--share"),
        ((data, done, strangers), {"force": True}, "none of its classes"),
        ((masks, tmp_path / "out"), {}, "imported for seg"),
    ]:
        with pytest.raises(InputError, match=message):
            balance(*arguments, **options)
    assert Dataset(done).splits["train"] == 24 and not (tmp_path / "out").exists()
