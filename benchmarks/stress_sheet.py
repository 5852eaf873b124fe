"""The manual's sheet of the mine effects, at the stress test's strength, on a generated scene.

python benchmarks/stress_sheet.py docs/images/stress.jpg
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from paddlemine.common.images import write_image
from paddlemine.data.effects import stressed
from paddlemine.data.scenes import scenes_of
from paddlemine.workflow.stress import GROUPS


def tile(frame: np.ndarray, title: str) -> np.ndarray:
    small = cv2.resize(frame, (288, 162), interpolation=cv2.INTER_AREA)
    framed = cv2.copyMakeBorder(small, 22, 2, 2, 2, cv2.BORDER_CONSTANT, value=(255,) * 3)
    return cv2.putText(framed, title, (4, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0, 0, 0), 1, cv2.LINE_AA)


scene = scenes_of("belt").scene(3, 2.0)[0]
top, bottom = ([tile(stressed(scene, name, 3), name) for name in names] for names in GROUPS.values())
bottom += [np.full_like(top[0], 255), tile(scene, "clean")]
write_image(Path(sys.argv[1]), np.vstack([np.hstack(top), np.hstack(bottom)]))
