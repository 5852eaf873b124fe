"""A classifier through `paddlemine.load`, against PaddleClas's own predictor on the same weights.

    python benchmarks/flow_speed.py BUNDLE DATA

DATA is an imported dataset, whose test split is scored. Both sides go from a 1080p frame to its class on two threads.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from timing import median_ms

import paddlemine
from paddlemine.data.dataset import Dataset


def stock_path(bundle: Path):
    import paddlemine.clas  # noqa: F401  (its repair lets the predictor open a Paddle 3 model)

    # isort: split
    from paddleclas.deploy.python.predict_cls import ClsPredictor
    from paddleclas.deploy.utils.config import get_config

    config = get_config(str(bundle / "inference.yml"), show=False)  # oneDNN, two threads
    config.Global.inference_model_dir = str(bundle)
    predictor = ClsPredictor(config)
    return lambda rgb: predictor.predict(rgb)[0]["class_ids"][0]


bundle, data = Path(sys.argv[1]), Dataset(Path(sys.argv[2]))
model, stock = paddlemine.load(bundle, device="cpu", threads=2), stock_path(bundle)
sides = {
    "stock": lambda frame: stock(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)),
    "stock, as its script flips the channels": lambda frame: stock(frame[:, :, ::-1]),
    f"ours, {model.choice}": lambda frame: model(frame).class_id,
}
labelled = list(data.labelled_frames("test", model.classes))
times = median_ms(sides, [cv2.resize(frame, (1920, 1080)) for frame, _ in labelled[:32]])
print("input {}x{}".format(*model.spec.preprocess.size_hw))
for name, side in sides.items():
    accuracy = np.mean([side(frame) == truth for frame, truth in labelled])
    print(f"{name}: {times[name]:.2f} ms, {times['stock'] / times[name]:.2f}x, accuracy {accuracy:.4f}")
