"""One picture for a frame: the model's result, and beside it a heat map for each class."""

import math

import cv2
import numpy as np

from paddlemine.runtime.drawing import caption, class_caption
from paddlemine.toolkit.evidence import Box
from paddlemine.workflow.explain.explainer import NEAR_MISS, Explanation, HeatMap

SIDES = (640, 960)  # of a panel's longer side: room for a caption, and a sheet that fits a screen
LINE, GAP, GROUND = 26, 4, 32
DARK, WHITE, GREEN, RED, BLUE = (GROUND,) * 3, (255, 255, 255), (40, 110, 30), (30, 30, 170), (255, 150, 40)


def _tinted(grey: np.ndarray, heat: np.ndarray, found: bool) -> np.ndarray:
    """A near miss is plain blue, so that it is never taken for a finding."""
    paint = cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO) if found else np.full_like(grey, BLUE)
    share = heat * np.float32(0.65 / 255)
    return cv2.blendLinear(paint, grey, share, 1 - share)


def _headings(each: HeatMap, classes: list[str]) -> tuple[str, str]:
    finding, note = each.finding, each.finding.note
    if finding.instead is not None:
        note += f"; taken for {class_caption(classes, finding.instead)}"
    verdict = "found" if finding.found else "NOT FOUND"
    if each.heat is not None and not finding.found:
        verdict += ". Blue: the closest that it came"
    elif each.heat is None and (finding.found or finding.score >= NEAR_MISS):
        verdict += ". Empty map: try another --layer"
    return f"{class_caption(classes, finding.class_id)}: {verdict}", note


def _outline(canvas: np.ndarray, box: Box | None, scale: float, colour: tuple[int, int, int]) -> None:
    if box:
        x1, y1, x2, y2 = (round(value * scale) for value in box)
        cv2.rectangle(canvas, (x1, y1), (x2, y2), colour, 2)


def draw_sheet(frame: np.ndarray, explanation: Explanation) -> np.ndarray:
    """BGR uint8. A cross marks each map's peak, and a white rectangle the box that was asked about."""
    scale = float(np.clip(max(frame.shape[:2]), *SIDES)) / max(frame.shape[:2])
    height, width = (max(1, round(side * scale)) for side in frame.shape[:2])

    def fitted(picture: np.ndarray) -> np.ndarray:
        return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR)

    grey = cv2.cvtColor(cv2.cvtColor(fitted(frame), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    about = f"Grad-CAM at layer {explanation.layer}" if explanation.maps else "Nothing was found. Ask with --class NAME"
    more = f". {len(explanation.left_out)} more classes need --class" if explanation.left_out else ""
    panels = [(fitted(explanation.result.draw(frame)), f"The model's result{more}", about, DARK)]
    for each in explanation.maps:
        canvas = grey.copy() if each.heat is None else _tinted(grey, fitted(each.heat), each.finding.found)
        _outline(canvas, explanation.box, scale, WHITE)
        _outline(canvas, each.finding.closest, scale, BLUE)
        if each.peak_xy:
            point = tuple(int((value + 0.5) * scale) for value in each.peak_xy)
            for colour, thickness in ((DARK, 4), (WHITE, 2)):
                cv2.drawMarker(canvas, point, colour, cv2.MARKER_CROSS, 14, thickness)
        panels.append((canvas, *_headings(each, explanation.classes), GREEN if each.finding.found else RED))

    columns = 3 if len(panels) == 3 else math.ceil(len(panels) ** 0.5)
    cell_width, cell_height = max(width, SIDES[0]), height + 2 * LINE
    shape = (math.ceil(len(panels) / columns) * (cell_height + GAP) - GAP, columns * (cell_width + GAP) - GAP, 3)
    sheet = np.full(shape, GROUND, np.uint8)
    for index, (canvas, title, note, colour) in enumerate(panels):
        top, left = index // columns * (cell_height + GAP), index % columns * (cell_width + GAP)
        cell = sheet[top : top + cell_height, left : left + cell_width]
        cell[2 * LINE :, :width] = canvas
        caption(cell, title, (0, 0), colour, LINE)
        caption(cell, note, (0, LINE), DARK, LINE)
    return sheet
