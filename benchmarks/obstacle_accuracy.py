"""Train obstacle/edge from scratch on a set of boxes, export it, and score the run and each precision of the bundle.

python benchmarks/obstacle_accuracy.py DATA OUT [--size 320] [--epochs 40] [--seed 0]
"""

import argparse
import time
from pathlib import Path

from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export
from paddlemine.workflow.run import Run
from paddlemine.workflow.train import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--size", type=int, default=320)
parser.add_argument("--epochs", type=int, default=40)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

began = time.process_time()
settings = {"epochs": options.epochs, "size_hw": (options.size, options.size), "seed": options.seed}
run = Run(train("obstacle/edge", options.data, options.out / "run", pretrained="none", resume=True, **settings))
print(f"Training: {(time.process_time() - began) / 60:.1f} minutes of processor time", flush=True)

# The last weights, so that the validation split chooses nothing.
last = run.checkpoints.latest().folder / "model.pdparams"
scores = evaluate(run.folder, run.data, weights=last)
print(f"Run: mAP50 {scores['map50']:.4f}, mAP50-95 {scores['map']:.4f}, by size {scores['per_size']}", flush=True)
for precision, record in export(run.folder, options.out / "bundle", weights=last, force=True).precisions.items():
    print(f"Bundle in {precision}: mAP50 {record.score:.4f} {record.reason}")
