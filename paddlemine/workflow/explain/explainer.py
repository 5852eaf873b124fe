"""A run's network, asked frame by frame what it found and what that rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from paddlemine.common.errors import InputError
from paddlemine.data.names import class_key
from paddlemine.runtime.backends import Choice
from paddlemine.runtime.bundle import MARKER as BUNDLE
from paddlemine.runtime.model import Model
from paddlemine.runtime.spec import Size
from paddlemine.toolkit.evidence import Box, Finding, Look
from paddlemine.workflow.explain.layers import choose_layer
from paddlemine.workflow.run import Run
from paddlemine.workflow.toolkits import use_device

if TYPE_CHECKING:
    from paddle import Tensor

    from paddlemine.toolkit.gradcam import Tap

NEAR_MISS = 0.1  # below this score a class that was not found gets no map: scaled to its peak, noise would look sure
MAX_MAPS = 15  # of the classes that are explained unasked


@dataclass(frozen=True)
class HeatMap:
    finding: Finding
    heat: np.ndarray | None  # uint8 at the frame's height and width; None where nothing can be shown
    peak_xy: tuple[int, int] | None

    @classmethod
    def of(cls, finding: Finding, heat: np.ndarray, within: Box | None) -> "HeatMap":
        """Grad-CAM lights up all that is alike, so a question about one place is answered there alone.

        The frame's scale is kept: a missed miner stays fainter than one who was found.
        """
        if within:
            (x1, y1, x2, y2), whole, heat = within, heat, np.zeros_like(heat)
            heat[y1:y2, x1:x2] = whole[y1:y2, x1:x2]
        _, highest, _, peak_xy = cv2.minMaxLoc(heat)
        return cls(finding, cv2.convertScaleAbs(heat, alpha=255), peak_xy) if highest else cls(finding, None, None)


@dataclass(frozen=True)
class Explanation:
    result: Any  # as `predict` gives it
    maps: list[HeatMap]
    left_out: list[int]  # classes that were found, past `MAX_MAPS`
    classes: list[str]
    layer: str
    box: Box | None

    def to_json(self) -> dict[str, Any]:
        maps = [
            {
                "class": self.classes[each.finding.class_id],
                "found": each.finding.found,
                "score": round(each.finding.score, 4),
                "peak": each.peak_xy,
                "closest": each.finding.closest,
                "instead": None if each.finding.instead is None else self.classes[each.finding.instead],
            }
            for each in self.maps
        ]
        line = {"result": self.result.to_json(), "layer": self.layer, "box": self.box, "maps": maps}
        return line | {"left_out": [self.classes[index] for index in self.left_out]}


class Explainer:
    """Call it on a BGR uint8 frame, from one thread at a time.

    `classes` names those to explain, found or not; by default they are those found in each frame. `box` narrows the
    question to a part of the frame.
    """

    def __init__(
        self,
        run: str | Path,
        *,
        classes: Sequence[str] = (),
        box: Box | None = None,
        layer: str | None = None,
        size_hw: Size | None = None,
        weights: Path | None = None,
        device: str = "auto",
    ) -> None:
        if Path(run, BUNDLE).is_file():
            cause = "it is a bundle, which cannot give the gradients that a heat map needs."
            raise InputError(run, cause, "Give the run that it was exported from, on a machine that can train.")
        if box and not classes:
            raise InputError("--box", "it asks about a class, and none is named.", "Add --class NAME.")
        opened = Run(Path(run))
        self.class_ids, self.box = _class_ids(classes, opened.file.classes), box
        self._task = opened.toolkit.heat
        if box and not self._task.LOCAL:
            raise InputError("--box", "this model judges the frame as a whole.", "Leave it out.")
        from paddlemine.toolkit.gradcam import samples_corners  # needs the `train` extra, which the run has found
        from paddlemine.toolkit.graph import FromPixels

        choice = Choice("network", "fp32", use_device(device))
        self.spec, self.network = opened.spec(size_hw), opened.trained_network(weights)
        for parameter in self.network.parameters():
            parameter.stop_gradient = True  # so the way back ends at the layer, and nothing before it is kept
        self._graph = FromPixels(self.network, opened.toolkit.raw_outputs(self.network), self.spec.preprocess)
        self._model = Model(self.spec, self._engine, choice)
        # Labels that have a place teach a network to centre its cells. A classifier has none.
        self._corners = not self._task.LOCAL and samples_corners(self.network)
        own = self._task.layer(self.network)
        self.layer = own if own and not layer else self._choose_layer(layer, run)

    def _engine(self, pixels: np.ndarray) -> list[np.ndarray]:
        import paddle

        outputs = self._graph(paddle.to_tensor(pixels))
        self._output: Tensor = outputs[0][0]
        return [output.numpy() for output in outputs]

    def _choose_layer(self, asked: str | None, run: str | Path) -> str:
        from paddlemine.toolkit.gradcam import reached, tapped

        size_hw = self.spec.preprocess.size_hw
        with tapped(self.network, [name for name, _ in self.network.named_sublayers()], size_hw) as taps:
            self._engine(np.zeros((1, *size_hw, 3), np.uint8))
        return choose_layer(reached(self._output.sum(), taps), asked, len(self.spec.classes), run)

    def look(self, frame: np.ndarray) -> tuple[Look, list["Tap"]]:
        """One pass of the network, and the maps that the layer gave in it."""
        from paddlemine.toolkit.gradcam import tapped

        with tapped(self.network, [self.layer], self.spec.preprocess.size_hw) as taps:
            result = self._model(frame)
        return Look(self._output, result, self.spec, frame.shape[:2]), taps

    def heat(self, scalar: "Tensor", taps: Sequence["Tap"], frame_hw: Size) -> np.ndarray:
        """Grad-CAM of a scalar from that pass: float32 of `frame_hw`, from 0 to 1."""
        from paddlemine.toolkit.gradcam import grad_cam, in_frame

        return in_frame(grad_cam(scalar, taps), self.spec.preprocess, frame_hw, self._corners)

    def __call__(self, frame: np.ndarray) -> Explanation:
        (look, taps), maps = self.look(frame), []
        box = self.box and inside(self.box, look.frame_hw)
        found = [] if self.class_ids else self._task.found(look.result)
        for class_id in self.class_ids or found[:MAX_MAPS]:
            finding, scalar = self._task.evidence(look, class_id, box)
            if scalar is not None and (finding.found or finding.score >= NEAR_MISS):
                maps.append(HeatMap.of(finding, self.heat(scalar, taps, look.frame_hw), box or finding.closest))
            else:
                # Where so faint a score is highest is noise too. What fills the user's own box is still a fact.
                instead = finding.instead if box or not finding.closest else None
                maps.append(HeatMap(replace(finding, closest=None, instead=instead), None, None))
        return Explanation(look.result, maps, found[MAX_MAPS:], self.spec.classes, self.layer, box)


def _class_ids(names: Sequence[str], classes: Sequence[str]) -> list[int]:
    ids = {class_key(name): index for index, name in enumerate(classes)}
    for name in names:
        if class_key(name) not in ids:
            raise InputError(f"--class {name}", "the run has no such class.", f"Choose from: {', '.join(classes)}.")
    return list(dict.fromkeys(ids[class_key(name)] for name in names))


def inside(box: Box, frame_hw: Size) -> Box:
    (x1, y1, x2, y2), (height, width) = box, frame_hw
    x1, y1, x2, y2 = max(x1, 0), max(y1, 0), min(x2, width), min(y2, height)
    if x1 >= x2 or y1 >= y2:
        cause = f"it holds no pixel of a frame that is {width} wide and {height} high."
        raise InputError(f"--box {','.join(map(str, box))}", cause, "Give X1,Y1,X2,Y2 in the frame's own pixels.")
    return x1, y1, x2, y2
