"""Run a segmentation bundle with Paddle Inference alone: python infer.py BUNDLE IMAGE MASK.png

Needs paddlepaddle, opencv-python-headless and pyyaml, and not paddlemine. It makes none of `paddlemine.load`'s checks.
"""

import contextlib
import sys
from pathlib import Path

import cv2
import numpy as np
import yaml
from paddle import inference

bundle, image, mask = map(Path, sys.argv[1:])
preprocess = yaml.safe_load((bundle / "bundle.yml").read_bytes())["preprocess"]
with contextlib.chdir(bundle):  # Paddle cannot open a Chinese path on Windows
    config = inference.Config("model.json", "model.pdiparams")  # add config.enable_use_gpu(256, 0) for a GPU
    config.disable_glog_info()
    predictor = inference.create_predictor(config)

frame = cv2.imdecode(np.fromfile(image, np.uint8), cv2.IMREAD_COLOR)
rgb = cv2.resize(frame, preprocess["size_hw"][::-1])[..., ::-1] / 255
batch = ((rgb - preprocess["mean"]) / preprocess["std"]).transpose(2, 0, 1)[None]

predictor.get_input_handle("x").copy_from_cpu(np.ascontiguousarray(batch, np.float32))
predictor.run()
labels = predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()[0].astype(np.uint8)

labels = cv2.resize(labels, frame.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
cv2.imencode(".png", labels)[1].tofile(mask)
