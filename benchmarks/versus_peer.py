"""Ultralytics as the other side: it runs in an environment of its own, through peer_worker.py."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from versus_cases import Case

from paddlemine.common.text import write_yaml
from paddlemine.data.dataset import Dataset

WORKER = Path(__file__).resolve().with_name("peer_worker.py")
TASKS = {"seg": "semantic", "det": "detect", "cls": "classify"}
OFFLINE = {
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "CI": "true",
    "NNCF_CI": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


class Peer:
    def __init__(self, python: str, case: Case, data: Dataset, folder: Path) -> None:
        self.python, self.case, self.data, self.folder = python, case, data, folder.resolve()
        self.copy = self.folder / ("data" if case.task == "cls" else "data.yaml")

    def train(self, seed: int, device: str = "cpu") -> None:
        if not (self.folder / "cpu_minutes.txt").exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            self._copy_data()
            self._call("train", self.case.peer, self.copy, max(self.case.size_hw), self.case.epochs, seed, device)

    def export(self, size_hw: tuple[int, int], device: str) -> Path:
        suffix = "_int8_openvino_model" if device == "cpu" else ".engine"  # it tells formats by their names
        model = self.folder / "{}x{}{}".format(*size_hw, suffix)
        if not model.exists():
            share = (
                1.0 if size_hw == self.case.size_hw else 0.1
            )  # of the calibration frames: other sizes are only timed
            self._call("export", self.copy, *size_hw, model, device, share)
        return model

    @contextlib.contextmanager
    def serving(self, size_hw: tuple[int, int], device: str) -> Iterator[Callable[[str, np.ndarray], np.ndarray]]:
        """Gives `ask`: ("find", a frame) to what it finds there, ("time", frames) to milliseconds, and ("draw" or
        "no-draw", a path) to frames a second."""
        command = self._command("serve", self.export(size_hw, device), TASKS[self.case.task], *size_hw)
        with subprocess.Popen(**command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as worker:

            def ask(what: str, frames: np.ndarray) -> np.ndarray:
                np.save(self.folder / "in.npy", frames)
                print(what, "in.npy out.npy", file=worker.stdin)
                if not worker.stdout.readline():
                    raise RuntimeError("the peer stopped")
                return np.load(self.folder / "out.npy")

            yield ask

    def _command(self, *arguments: object) -> dict:
        (self.folder / "config").mkdir(exist_ok=True)
        environment = {**os.environ, **OFFLINE, "YOLO_CONFIG_DIR": str(self.folder / "config")}
        return {"args": [self.python, WORKER, *map(str, arguments)], "cwd": self.folder, "env": environment}

    def _call(self, *arguments: object) -> None:
        subprocess.run(**self._command(*arguments), check=True)

    def _copy_data(self) -> None:
        """In its own layout. It writes caches beside the data, so it gets a copy."""
        for split in ("train", "val"):
            for index, sample in enumerate(self.data.samples(split)):
                name = f"{index}{sample.image.suffix}"
                if self.case.task == "cls":
                    shutil.copy(sample.image, self._place(f"data/{split}/{sample.label}/{name}"))
                    continue
                shutil.copy(sample.image, self._place(f"images/{split}/{name}"))
                if self.case.task == "seg":
                    shutil.copy(sample.label, self._place(f"masks/{split}/{index}.png"))
                    continue
                frame, boxes = sample.read()
                low, high = (boxes.xyxy.reshape(-1, 2, 2) / frame.shape[1::-1]).transpose(1, 0, 2)
                rows = np.column_stack([boxes.class_ids, (low + high) / 2, high - low])
                np.savetxt(self._place(f"labels/{split}/{index}.txt"), rows, "%g")
        if self.case.task != "cls":
            layout = {"path": str(self.folder), "train": "images/train", "val": "images/val"}
            masks = {"masks_dir": "masks"} if self.case.task == "seg" else {}
            write_yaml(self.copy, {**layout, **masks, "names": dict(enumerate(self.data.classes))})

    def _place(self, name: str) -> Path:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name
