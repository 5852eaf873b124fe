"""The figures of docs/measurements/data.md.

python benchmarks/data_import.py speed --video FILE --paddleseg CHECKOUT --work DIR
python benchmarks/data_import.py scale --work DIR
python benchmarks/data_import.py limits --work DIR
python benchmarks/data_import.py labelme --python PYTHON_WITH_LABELME --work DIR
python benchmarks/data_import.py coco --data COCO_FOLDER --work DIR

Run it from the repository's root, on Linux. Generated sets stay in `--work` and are used again.
"""

import base64
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import typer
from pycocotools.coco import COCO

from paddlemine.common.video import VideoReader
from paddlemine.data.importer import import_dataset

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.data import sets
from tests.data.test_importer import PAST_LIMITS, write_past_limit

OFFLINE = {"ORT_DISABLE_TELEMETRY": "1", "QT_QPA_PLATFORM": "offscreen"}
app = typer.Typer(add_completion=False)
Folder = typer.Option()
LABELME_MASKS = """
import pathlib, sys
import numpy as np
from labelme import utils
from labelme._label_file import read_label_file
for path in pathlib.Path(sys.argv[1]).glob("*.json"):
    file = read_label_file(str(path))
    size = utils.img_data_to_arr(file.image_data).shape
    np.save(path.with_suffix(".npy"), utils.shapes_to_label(size, file.shapes, {"a": 1})[0])
"""


def run(command: list, out: Path, memory: int = resource.RLIM_INFINITY) -> tuple[int, str]:
    """The exit status, and what the command cost."""
    shutil.rmtree(out, ignore_errors=True)
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, command), str(out)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, processor = time.perf_counter() - began, f"{usage.ru_utime:.1f} user + {usage.ru_stime:.1f} system"
    return os.waitstatus_to_exitcode(status), f"{seconds:.2f} s, {processor}, {usage.ru_maxrss >> 10} MB"


def ours(source: Path, task: str) -> list:
    return ["-c", "from paddlemine.cli import main; main()", "data", "import", source, "--task", task, "--out"]


def blob(rng: np.random.Generator, size_wh: tuple[int, int], corners: int = 24) -> list:
    angles = np.sort(rng.uniform(0, 2 * np.pi, corners))[:, None]
    radii = rng.uniform(0.05, 0.3) * rng.uniform(0.7, 1, (corners, 1))
    return ((rng.uniform(0.1, 0.9, 2) + radii * np.hstack([np.cos(angles), np.sin(angles)])) * size_wh).tolist()


@app.command()
def speed(video: Path = Folder, paddleseg: Path = Folder, work: Path = Folder, count: int = 1000) -> None:
    """Labelme frames at 1080p with five polygons each and the picture embedded, as Labelme saves by default."""
    source, rng = work / f"labelme{count}", np.random.default_rng(0)
    for index, _, frame in () if source.exists() else VideoReader(video).select(lambda index: index < count):
        jpeg = cv2.imencode(".jpg", cv2.resize(frame, (1920, 1080)))[1].tobytes()
        shapes = [sets.shape(name, blob(rng, (1920, 1080))) for name in ("belt", "belt", "rail", "rail", "miner")]
        content = sets.labelme_file(shapes, f"{index}.jpg", imageHeight=1080, imageWidth=1920)
        sets.put(source / f"{index}.jpg", jpeg)
        sets.put(source / f"{index}.json", content | {"imageData": base64.b64encode(jpeg).decode()})
    print("labelme2seg.py", *run([paddleseg / "tools/data/labelme2seg.py", source], work / "out"))
    print("paddlemine    ", *run(ours(source, "seg"), work / "out"))


@app.command()
def scale(work: Path = Folder, counts: str = "10000,100000") -> None:
    """YOLO boxes on 64×48 pictures."""
    sample = sets.yolo(work / "sample", sets.frames(1))
    for count in map(int, counts.split(",")):
        source = work / f"yolo{count}"
        for file in () if source.exists() else sample.glob("*/f000.*"):
            content = file.read_bytes()
            for index in range(count):
                sets.put(source / file.parent.name / f"{index:06}{file.suffix}", content)
        print(count, *run(ours(source, "det"), work / f"out{count}"))


@app.command()
def limits(work: Path = Folder) -> None:
    """Each must exit with 2, in an address space of 2 GB."""
    for name in PAST_LIMITS:
        print(
            name,
            *run(ours(work / "limits" / name, write_past_limit(work / "limits" / name, name)), work / "out", 2 << 30),
        )


def print_agreement(name: str, pairs: list[tuple[np.ndarray, np.ndarray]]) -> None:
    pixels = min((a == b).mean() for a, b in pairs)
    labelled = sum(((a == b) & (a > 0)).sum() for a, b in pairs) / sum(((a > 0) | (b > 0)).sum() for a, b in pairs)
    print(f"{name}: {len(pairs)} pictures, the worst agrees on {pixels:.4%}; of labelled pixels, {labelled:.4%} agree")


@app.command()
def labelme(python: Path = Folder, work: Path = Folder) -> None:
    """Random shapes of each type, against the masks of the `labelme` package."""
    rng = np.random.default_rng(0)
    corners = {
        "polygon": 12,
        "rectangle": 2,
        "oriented_rectangle": 4,
        "circle": 2,
        "line": 2,
        "linestrip": 6,
        "mask": 2,
    }
    for kind, count in corners.items():
        for index in range(50):
            shape = sets.shape("a", blob(rng, (640, 480), count), kind)
            if kind == "mask":
                (x, y), bitmap = rng.integers(0, 300, 2).tolist(), rng.integers(0, 2, (90, 120), np.uint8)
                png = base64.b64encode(cv2.imencode(".png", bitmap)[1]).decode()
                shape |= {"points": [[x, y], [x + 119, y + 89]], "mask": png}
            sets.put(work / kind / f"{index}.jpg", np.zeros((480, 640, 3), np.uint8))
            content = sets.labelme_file([shape], f"{index}.jpg", imageHeight=480, imageWidth=640)
            sets.put(work / kind / f"{index}.json", content)
        subprocess.run([python, "-c", LABELME_MASKS, work / kind], check=True, env=os.environ | OFFLINE)
        found = sets.truths(import_dataset(work / kind, work / "out", "seg", force=True))
        print_agreement(kind, [(mask, np.load(work / kind / f"{stem}.npy")) for stem, mask in found.items()])


@app.command()
def coco(data: Path = Folder, work: Path = Folder) -> None:
    """A real set, against the masks of pycocotools laid over each other in order."""
    dataset = import_dataset(data, work / "out", "seg", force=True)
    found, pairs = sets.truths(dataset), []
    for file in map(COCO, data.rglob("*.json")):
        for image in file.imgs.values():
            mask = np.zeros((image["height"], image["width"]), np.uint8)
            for entry in file.imgToAnns[image["id"]]:
                mask[file.annToMask(entry) > 0] = dataset.classes.index(file.cats[entry["category_id"]]["name"])
            pairs.append((found[Path(image["file_name"]).stem], mask))
    print_agreement("coco", pairs)


if __name__ == "__main__":
    app()
