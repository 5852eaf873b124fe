"""Latency and memory of each back end and precision that this machine can run."""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil

from paddlemine.common.console import track
from paddlemine.common.errors import PaddlemineError
from paddlemine.runtime.backends import CHOICES, Choice
from paddlemine.runtime.bundle import PROBES, read_manifest
from paddlemine.runtime.loading import open_proven
from paddlemine.runtime.spec import Size

WARM_UP, LEAST_RUNS = 2, 5


def _measure(folder: Path, choice: Choice, frame_hw: Size, seconds: float) -> dict[str, Any]:
    try:
        model = open_proven(folder, read_manifest(folder), choice, None)
    except PaddlemineError as error:
        return {"error": error.cause}
    with np.load(folder / PROBES) as probes:
        frame = cv2.resize(probes["pixels"][0], frame_hw[::-1])
    times: list[float] = []
    while len(times) < WARM_UP + LEAST_RUNS or sum(times[WARM_UP:]) < seconds:
        start = time.perf_counter()
        model(frame)
        times.append(time.perf_counter() - start)
    median = statistics.median(times[WARM_UP:])
    return {
        "median_ms": round(1000 * median, 2),
        "p95_ms": round(1000 * float(np.percentile(times[WARM_UP:], 95)), 2),
        "fps": round(1 / median, 1),
        "memory_mb": psutil.Process().memory_info().rss >> 20,
    }


def bench(folder: Path, frame_hw: Size = (1080, 1920), seconds: float = 2) -> dict[str, Any]:
    """From a frame to its finished result. Each choice gets a process of its own, so that its memory is its own."""
    manifest = read_manifest(folder)
    choices = [c for c in CHOICES if c.precision in manifest.precisions and c.backend != "tensorrt" and c.available()]
    rows = []
    for choice in track(choices, "Timing", len(choices)):
        request = json.dumps([str(folder.absolute()), asdict(choice), frame_hw, seconds])
        done = subprocess.run([sys.executable, "-m", __name__, request], stdout=subprocess.PIPE, check=False)
        result = json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else {"error": "it crashed"}
        record = manifest.precisions[choice.precision]
        rows.append({**asdict(choice), "admitted": record.admitted, manifest.metric: record.score, **result})
    return {"frame_hw": list(frame_hw), "size_hw": list(manifest.preprocess.size_hw), "results": rows}


if __name__ == "__main__":
    path, fields, size, duration = json.loads(sys.argv[1])
    print(json.dumps(_measure(Path(path), Choice(**fields), tuple(size), duration)))
