"""The time and memory of `explain` over a folder of 1080p frames, beside `predict` on the same run. Linux.

python benchmarks/explain_speed.py RUN
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

from paddlemine.common.images import write_image
from paddlemine.data.scenes import belt

FEW, MANY = 10, 150

with tempfile.TemporaryDirectory() as scratch:
    for index in range(MANY):
        (folder := Path(scratch, "all", "few" if index < FEW else "rest")).mkdir(parents=True, exist_ok=True)
        write_image(folder / f"{index}.jpg", cv2.resize(belt.scene(index)[0], (1920, 1080)))
    for command in ("explain", "predict"):
        seconds, megabytes = [], []
        for source in ("all/few", "all"):
            arguments = [command, sys.argv[1], Path(scratch, source), "--out", Path(scratch, "out"), "--force"]
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-m", "paddlemine", *arguments]).pid, 0)
            assert status == 0
            seconds.append(time.perf_counter() - start)
            megabytes.append(usage.ru_maxrss // 1024)
        each = (seconds[1] - seconds[0]) / (MANY - FEW)
        print(f"{command}: {seconds[0] - FEW * each:.1f} s to start, {1000 * each:.0f} ms a frame; {megabytes} MB")
