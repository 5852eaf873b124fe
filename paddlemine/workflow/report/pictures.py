"""The report's pictures. Their number is fixed, and their frames are read again, so that none is kept meanwhile."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import cv2
import numpy as np

from paddlemine.data.effects import stressed
from paddlemine.runtime.task import task_for
from paddlemine.workflow.report.analysis import Analysis
from paddlemine.workflow.trial import Outcome, Trial

WORST_FRAMES, MISSED_OBJECTS = 8, 12
FRAME_SIDE, CROP_SIDE, THUMBNAIL_SIDE = 640, 240, 200
# Colour at full resolution, or thin coloured boxes fade.
JPEG = [cv2.IMWRITE_JPEG_QUALITY, 80, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]


@dataclass
class WorstFrame:
    name: str
    truth: str  # each picture is a data address
    answer: str
    missed: dict[str, int]  # objects, by class name


@dataclass
class MissedObject:
    name: str  # of its frame
    class_name: str
    box: str  # as `explain --box` takes it
    picture: str


def _address(picture: np.ndarray, side: int) -> str:
    if (scale := side / max(picture.shape[:2])) < 1:
        size = [max(1, round(length * scale)) for length in picture.shape[1::-1]]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    content = cv2.imencode(".jpg", picture, JPEG)[1].tobytes()
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"


def spread(blocks: np.ndarray) -> np.ndarray:
    """A new order for things in these blocks: the first of each block, then the second. Neighbours look alike."""
    seen: Counter[int] = Counter()
    turns = []
    for block in blocks.tolist():
        turns.append(seen[block])
        seen[block] += 1
    return np.argsort(turns, kind="stable")


def _close_up(frame: np.ndarray, xyxy: np.ndarray) -> np.ndarray:
    """The object, outlined, with as much again around it."""
    size = np.array(frame.shape[1::-1])
    window = np.minimum(max(2 * (xyxy[2:] - xyxy[:2]).max(), size.min() / 6, 1), size).astype(int)
    corner = ((xyxy[:2] + xyxy[2:] - window) / 2).clip(0, size - window).astype(int)
    scale = CROP_SIDE / window.max()
    crop = frame[corner[1] : corner[1] + window[1], corner[0] : corner[0] + window[0]]
    crop = cv2.resize(
        crop,
        (window * scale).round().clip(1).astype(int).tolist(),
        interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR,
    )
    start, end = ((xyxy.reshape(2, 2) - corner) * scale + [[-3], [3]]).astype(int).tolist()
    cv2.rectangle(crop, start, end, (0, 0, 0), 4)
    return cv2.rectangle(crop, start, end, (0, 230, 255), 2)


class Pictures:
    def __init__(self, trial: Trial, outcome: Outcome, analysis: Analysis) -> None:
        self._model, self._names, self._analysis = trial.model, outcome.names, analysis
        self._missed = analysis.objects[~analysis.objects["found"]]

        @lru_cache(maxsize=1)
        def read(index: int) -> tuple[np.ndarray, Any]:
            return next(trial.dataset.labelled_samples([outcome.samples[index]], trial.model.classes))[1:]

        self._read = read

    def thumbnail(self, index: int, effect: str | None = None) -> str:
        frame = self._read(index)[0]
        return _address(stressed(frame, effect, index) if effect else frame, THUMBNAIL_SIDE)

    def worst_frames(self) -> list[WorstFrame]:
        errors = self._analysis.evidence.errors
        worst = np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)]
        # The worst of each block, but from the worse half alone, or a block with little wrong would fill a place.
        worst = worst[: max(WORST_FRAMES, len(worst) // 2)]
        chosen = np.sort(spread(self._analysis.whole.blocks[worst])[:WORST_FRAMES])
        return [self._worst_frame(index) for index in worst[chosen].tolist()]

    def _worst_frame(self, index: int) -> WorstFrame:
        (frame, truth), model = self._read(index), self._model
        task, missed = task_for(model.task), self._missed["class_id"][self._missed["frame"] == index]
        answer = task.decode(model.outputs(frame), frame.shape[:2], self._analysis.spec).draw(frame)
        return WorstFrame(
            self._names[index],
            _address(task.draw_truth(frame, truth, model.classes), FRAME_SIDE),
            _address(answer, FRAME_SIDE),
            dict(Counter(model.classes[class_id] for class_id in missed.tolist()).most_common()),
        )

    def missed_objects(self) -> Sequence[MissedObject]:
        """The largest, which are the least excusable. The classes take turns, the weakest first."""
        largest = self._missed[np.argsort(-self._missed["area"], kind="stable")]
        rows = [row.id for row in self._analysis.weakest_first]
        queues = [largest[(largest["class_id"] == index) & (largest["area"] > 0)] for index in rows]
        queues = [queue[spread(self._analysis.whole.blocks[queue["frame"]])[:MISSED_OBJECTS]] for queue in queues]
        chosen = [each for turn in zip_longest(*queues) for each in turn if each is not None][:MISSED_OBJECTS]
        return [
            MissedObject(
                self._names[each["frame"]],
                self._model.classes[each["class_id"]],
                ",".join(f"{value:.0f}" for value in each["xyxy"]),
                _address(_close_up(self._read(int(each["frame"]))[0], each["xyxy"]), CROP_SIDE),
            )
            for each in sorted(chosen, key=lambda each: rows.index(each["class_id"]))
        ]
