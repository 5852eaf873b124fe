"""Calls Ultralytics, in the peer's own environment. versus_peer.py starts it, in the folder that it works in."""

import os
import shutil
import sys
import time
from pathlib import Path

import matplotlib
import numpy as np
import ultralytics
from timing import call_times

DEVICES = {"cpu": "cpu", "gpu": "0"}


def train(model: str, data: str, size: str, epochs: str, seed: str, device: str = "cpu") -> None:
    """`nbs=8` suits small sets far better than its default of 64."""
    ultralytics.YOLO(f"{model}.yaml").train(
        data=data, imgsz=int(size), epochs=int(epochs), seed=int(seed), pretrained=False, batch=8, nbs=8, cache="ram",
        amp=device != "cpu", device=DEVICES[device], plots=False, project=str(Path.cwd()), name="run",
    )  # fmt: skip
    Path("cpu_minutes.txt").write_text(str(time.process_time() / 60), "utf-8")


def export(data: str, height: str, width: str, out: str, device: str, share: str) -> None:
    """Its fastest form: OpenVINO INT8 on a CPU, TensorRT FP16 on a card."""
    int8 = {"format": "openvino", "int8": True, "data": data, "fraction": float(share)}
    form = int8 if device == "cpu" else {"format": "engine", "half": True}
    Path(ultralytics.YOLO("run/weights/best.pt").export(imgsz=[int(height), int(width)], **form)).rename(out)


def serve(model: str, task: str, height: str, width: str) -> None:
    """Answers each line of input, `COMMAND IN OUT`, whose files are NumPy's."""
    answers = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)  # its own messages must not pass for answers
    network, options = ultralytics.YOLO(model, task=task), {"imgsz": [int(height), int(width)], "verbose": False}
    for line in sys.stdin:
        command, source, out = line.split()
        frames = np.load(source)
        if command == "time":
            found = call_times(lambda frame: network.predict(frame, **options), frames)
        elif command in ("draw", "no-draw"):
            found = predict(network, str(frames), command == "draw", options)
        elif task == "semantic":
            found = network.predict(frames, **options)[0].semantic_mask.data.cpu().numpy().squeeze()
        elif task == "detect":  # mAP needs the whole curve
            found = network.predict(frames, conf=0.001, **options)[0].boxes.data.cpu().numpy()
        else:
            found = network.predict(frames, **options)[0].probs.data.cpu().numpy()
        np.save(out, found)
        print(file=answers)


def predict(network: ultralytics.YOLO, source: str, draw: bool, options: dict) -> float:
    """Frames a second after the first, on a folder or a video, as its users do it. Keeps no results in memory."""
    results = network.predict(
        source, True, save=draw, project=str(Path("predicted").resolve()), exist_ok=True, **options
    )
    next(results)
    start = time.perf_counter()
    return sum(1 for _ in results) / (time.perf_counter() - start)


font = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
shutil.copy(font, ultralytics.utils.USER_CONFIG_DIR / "Arial.ttf")  # or it downloads one
globals()[sys.argv[1]](*sys.argv[2:])
