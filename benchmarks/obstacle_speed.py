"""A detector through `paddlemine.load`, against PaddleDetection's deploy path on the same weights.

    python benchmarks/obstacle_speed.py CHECKOUT OUT [--bundle BUNDLE --data DATA]

CHECKOUT is a clone of PaddleDetection, whose deploy/python/preprocess.py prepares the input of Paddle Inference
(oneDNN). Both sides go from a 1080p frame to its boxes on two threads. DATA is an imported dataset.

Without --bundle, obstacle/paper is first trained in OUT, briefly and on small generated scenes, and then exported at
384x640 for frames that each hold sixteen other scenes, so that the objects keep the size that it learnt.
"""

import argparse
import sys
from pathlib import Path

import cv2
import numpy as np
from timing import median_ms

import paddlemine
from paddlemine.common.text import read_yaml
from paddlemine.data.dataset import Boxes, Dataset
from paddlemine.data.findings import Findings
from paddlemine.data.pictures import load_picture
from paddlemine.data.scenes import obstacle, write_scenes
from paddlemine.data.writer import DatasetWriter
from paddlemine.runtime import det
from paddlemine.workflow.export import export
from paddlemine.workflow.toolkits import toolkit_for
from paddlemine.workflow.train import train

# The paper's SGD needs thousands of steps from random weights.
QUICK = [
    "OptimizerBuilder={optimizer: {type: AdamW}, regularizer: null}",
    "LearningRate.base_lr=0.002",
    "AnchorHead.object_gain=30",
    "AnchorHead.class_gain=10",
    "TrainReader.sample_transforms.0.ScaledMosaic.scale=[0.8, 1.2]",
]


def write_grids(folder: Path, counts: dict[str, int]) -> None:
    folder.mkdir()
    with DatasetWriter(folder, "det", obstacle.CLASSES) as writer:
        for number, split in enumerate(split for split, count in counts.items() for _ in range(count)):
            frames, truths = zip(*(obstacle.scene(1000 + 16 * number + cell) for cell in range(16)), strict=True)
            frame = cv2.resize(np.vstack([np.hstack(frames[row : row + 4]) for row in (0, 4, 8, 12)]), (1920, 1080))
            moved = [t._replace(xyxy=0.75 * (t.xyxy + [n % 4 * 640, n // 4 * 360] * 2)) for n, t in enumerate(truths)]
            boxes = Boxes(*map(np.concatenate, zip(*moved, strict=True)))
            picture = load_picture(cv2.imencode(".jpg", frame)[1].tobytes(), folder, Findings(folder))
            writer.add(split, writer.store(number, "grid", picture, boxes), "generated")
        writer.finish()


def prepare(out: Path) -> None:
    scenes = write_scenes("obstacle", out / "scenes", {"train": 200, "val": 8})
    settings = {"epochs": 10, "size_hw": (96, 160), "batch_size": 4, "pretrained": "none", "overrides": QUICK}
    run = train("obstacle/paper", scenes, out / "run", resume=True, **settings)
    if not (out / "grids").exists():
        write_grids(out / "grids", {"train": 8, "val": 12})
    export(run, out / "bundle", size_hw=(384, 640), data=out / "grids")


def stock_path(checkout: Path, bundle: Path, classes: list[str]):
    sys.path[:0] = [str(checkout), str(checkout / "deploy" / "python")]
    toolkit_for("det")
    import preprocess
    from paddle import inference

    steps = [
        getattr(preprocess, step.pop("type"))(**step) for step in read_yaml(bundle / "infer_cfg.yml")["Preprocess"]
    ]
    config = inference.Config(str(bundle / "model.json"), str(bundle / "model.pdiparams"))
    config.disable_glog_info()
    config.enable_mkldnn()
    config.set_cpu_math_library_num_threads(2)
    predictor = inference.create_predictor(config)

    def boxes(frame):
        image, inputs = preprocess.preprocess(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), steps)
        for name, value in (inputs | {"image": image}).items():
            predictor.get_input_handle(name).copy_from_cpu(np.array([value], np.float32))
        predictor.run()
        rows = predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
        return det.Detections(rows[:, 2:], rows[:, 1], rows[:, 0].astype(int), classes, np.zeros(len(classes)))

    return boxes


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("checkout", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--bundle", type=Path)
parser.add_argument("--data", type=Path)
options = parser.parse_args()
bundle = options.bundle or options.out / "bundle"
if not options.bundle and not bundle.exists():
    prepare(options.out)
    sys.exit("The bundle is ready. Repeat the command on an idle machine to time it.")

model, data = paddlemine.load(bundle, device="cpu", threads=2), Dataset(options.data or options.out / "grids")
stock, labelled = stock_path(options.checkout, bundle, model.classes), list(data.labelled_frames("val", model.classes))
times = median_ms({"stock": stock, "ours": model}, [cv2.resize(frame, (1920, 1080)) for frame, _ in labelled[:8]])
scorers = {"stock": det.scorer(model.spec), "ours": model.score(labelled)}
for frame, truth in labelled:
    scorers["stock"].add_boxes(stock(frame), truth)
print("input {}x{}, ours on {}".format(*model.spec.preprocess.size_hw, model.choice))
for name, scorer in scorers.items():
    print(f"{name}: {times[name]:.2f} ms, {times['stock'] / times[name]:.2f}x, mAP50 {scorer.scores()['map50']:.4f}")
