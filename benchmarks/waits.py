"""What a user waits for, as whole commands on a small and a large input.

    python benchmarks/waits.py STAND_INS OUT --python PEER_PYTHON [--parts start predict memory data model]

OUT is what versus.py wrote. Frames a second count from the first result, so that neither side's start counts.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path

import cv2
import numpy as np
from versus_cases import CASES
from versus_ours import Ours, command
from versus_peer import Peer

from paddlemine.common.images import read_image, write_image
from paddlemine.common.video import VideoWriter
from paddlemine.workflow.predict_files import RESULTS

SMALL, LARGE = 40, 340  # frames of 1080p


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_mb(arguments: list[str]) -> float:
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / 1024


def ours(*arguments: object) -> float:
    return seconds(partial(peak_mb, command(*arguments)))


def sides(name: str) -> tuple[Ours, Peer]:
    case, out = CASES[name], options.out / name
    data = case.dataset(options.stand_ins, out, 0)
    return Ours(case, data, out / "ours0_seed0"), Peer(options.python, case, data, out / "peer0_seed0")


def footage(name: str, count: int, size_wh: tuple[int, int], rate: int = 25) -> Path:
    """CamVid's validation sequence, back and forth, as a video or a folder of pictures."""
    if not (path := scratch / name).exists():
        frames = [
            cv2.resize(read_image(each), size_wh) for each in sorted(options.stand_ins.glob("camvid/*/val/*.jpg"))
        ]
        looped = enumerate(islice(cycle(frames + frames[::-1]), count))
        if path.suffix:
            with VideoWriter(path, rate) as writer:
                for index, frame in looped:
                    writer.write(index / rate, frame)
        else:
            path.mkdir()
            for index, frame in looped:
                write_image(path / f"{index:04}.jpg", frame)
    return path


def inputs() -> dict[str, dict[int, Path]]:
    forms = {"folder": "", "video": ".mp4"}
    return {
        kind: {n: footage(f"{n}{suffix}", n, (1920, 1080)) for n in (SMALL, LARGE)} for kind, suffix in forms.items()
    }


def minutes() -> list[Path]:
    return [footage(f"{count}min.mp4", 600 * count, (480, 360), 10) for count in (1, 10)]


def start() -> None:
    bundle, picture = sides("belt")[0].export(CASES["belt"].size_hw), inputs()["folder"][SMALL] / "0000.jpg"
    script = "import paddlemine, sys; paddlemine.load(sys.argv[1])(sys.argv[2])"
    for name, arguments in {
        "--help": command("--help"),
        "first result, command": command("predict", bundle, picture, "--out", scratch / "out", "--force"),
        "first result, Python": [sys.executable, "-c", script, bundle, picture],
    }.items():
        print(f"{name}: {statistics.median(seconds(partial(peak_mb, arguments)) for _ in range(5)):.2f} s")


def our_rate(bundle: Path, source: Path, draw: str) -> float:
    """Frames a second, from the first result to the last write."""
    shutil.rmtree(out := scratch / "out", ignore_errors=True)
    arguments = command("predict", bundle, source, "--out", out, "--no-masks", f"--{draw}")  # the peer writes no masks
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not ((out / RESULTS).exists() and (out / RESULTS).stat().st_size):
            time.sleep(0.005)
        first = time.time()
    assert process.returncode == 0, arguments
    last = max(path.stat().st_mtime for path in out.rglob("*"))
    return ((out / RESULTS).read_bytes().count(b"\n") - 1) / (last - first)


def predict() -> None:
    for name in options.cases:
        mine, peer = sides(name)
        bundle = mine.export(mine.case.size_hw)
        with peer.serving(mine.case.size_hw, "cpu") as ask:
            ask("find", read_image(inputs()["folder"][SMALL] / "0000.jpg"))  # its start must not share our turn
            for kind, draw, count in product(options.kinds, options.draw, options.frames):
                source = inputs()[kind][count].resolve()
                turns = [
                    (our_rate(bundle, source, draw), ask(draw, np.array(str(source)))) for _ in range(options.turns)
                ]
                fps = np.median(turns, 0)
                print(f"{name}, {kind} of {count}, {draw}: {fps.round()} fps, {fps[0] / fps[1]:.2f}x", flush=True)


def memory() -> None:
    bundle = sides("belt")[0].export(CASES["belt"].size_hw)
    for video in minutes():
        print(f"{video.name}: {peak_mb(command('predict', bundle, video, '--out', scratch / 'out', '--force')):.0f} MB")


def data() -> None:
    for source, task in {"ore": "det", "potholes": "det", "camvid": "seg"}.items():
        out = ["--out", scratch / source, "--force"]
        print(
            f"data import, {source}: {ours('data', 'import', options.stand_ins / source, '--task', task, *out):.1f} s"
        )
        if task == "det":
            print(
                f"data balance: {ours('data', 'balance', scratch / source, '--out', scratch / 'even', '--force'):.1f} s"
            )


def model() -> None:
    for name in options.cases:
        mine, bundle = sides(name)[0], scratch / f"{name}_bundle"
        print(f"export, {name}: {ours('export', mine.run, '--out', bundle, '--force'):.1f} s")
        for split in ("val", "train"):
            took = ours("eval", bundle, "--data", mine.data.root, "--split", split)
            print(f"eval, {name}, {mine.data.splits[split]} frames: {took:.1f} s")


PARTS = {part.__name__: part for part in (inputs, minutes, start, predict, memory, data, model)}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("stand_ins", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--python", required=True, type=os.path.abspath)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--cases", nargs="+", choices=CASES, default=["belt", "obstacle"])
parser.add_argument("--kinds", nargs="+", choices=["folder", "video"], default=["folder", "video"])
parser.add_argument("--draw", nargs="+", choices=["no-draw", "draw"], default=["no-draw", "draw"])
parser.add_argument("--frames", nargs="+", type=int, choices=[SMALL, LARGE], default=[SMALL, LARGE])
parser.add_argument("--turns", type=int, default=3)
options = parser.parse_args()
(scratch := options.out / "waits").mkdir(exist_ok=True)
for part in options.parts:
    PARTS[part]()
shutil.rmtree(scratch / "out", ignore_errors=True)
