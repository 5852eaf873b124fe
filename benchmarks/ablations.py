"""Each vision recipe's ablation on its stand-in, small enough for an hour of one core. Prints the tables.

python benchmarks/ablations.py STAND_INS OUT [--cases belt flow]

Repeating it goes on where it stopped, or times the finished rows again.
"""

import argparse
import json
import shutil
from pathlib import Path

from versus_cases import CASES

from paddlemine.common.text import read_yaml, write_yaml
from paddlemine.data.dataset import MARKER, Dataset
from paddlemine.nn.resnet import IMAGENET_RESNET18
from paddlemine.workflow.ablate import ablate
from paddlemine.workflow.ablate.tables import markdown
from paddlemine.workflow.toolkits import toolkit_for
from paddlemine.workflow.train import train

PICKING_SHARE = 0.2  # of the validation frames pick the checkpoint; the rest are scored
THREE_LEVELS = "yolov5s,augment,balance:WeightFreeBiFPN"
# The papers' networks at a quarter of their width; the U-Net at an eighth.
REDUCED = {
    "belt": {
        "seeds": 3, "epochs": 3, "size_hw": (96, 128),
        "overrides": ["model.backbone={type: STDCNet, base: 16, layers: [4, 5, 3]}", "model.context_channels=32",
                      "model.decoder_channels=[16, 24, 32]", "model.head_channels=16"],
    },
    "track": {
        "seeds": 3, "epochs": 3, "size_hw": (96, 128),
        "overrides": ["model.backbone={type: STDCNet, base: 16, layers: [2, 2, 2]}", "model.context_channels=32",
                      "model.fusion_channels=64", "model.auxiliary_channels=16"],
    },
    "coalrock": {"seeds": 3, "epochs": 5, "size_hw": (64, 64), "overrides": ["model.widths=[8, 16, 32, 64, 128]"]},
    "obstacle": {
        "seeds": 2, "epochs": 6, "size_hw": (96, 96), "batch_size": 8,
        "overrides": ["CSPDarkNet.width_mult=0.125", "WeightFreeBiFPN.widths=[32, 32, 64, 128]",
                      "WeightFreeBiFPN.lateral=[32, 64, 64]", "WeightFreeBiFPN.top_down=[64, 64]",
                      f"{THREE_LEVELS}.widths=[32, 64, 128]", f"{THREE_LEVELS}.lateral=[32, 64]",
                      f"{THREE_LEVELS}.top_down=[64]",
                      # obstacle/edge's optimiser: the paper's SGD needs far more steps
                      "OptimizerBuilder={optimizer: {type: MuonAdamW, decay: 0.1}, regularizer: null}"],
    },
    "flow": {
        "seeds": 3, "epochs": 15, "size_hw": (64, 64),
        "overrides": ["Arch.widths=[16, 32, 64, 128]", "Global.eval_interval=5"],
    },
}  # fmt: skip
PRETRAINED_ON = {"belt": "coalrock", "track": "coalrock", "coalrock": "belt"}  # whose stand-in trains the encoder
PRETRAINING_EPOCHS = {"coalrock": 7, "belt": 3}  # about 300 steps on each


def with_test_split(data: Dataset, out: Path) -> Path:
    """A copy in which the first validation frames stay `val`, and the rest become `test`."""
    if data.splits.get("test"):
        return data.root
    if not out.exists():
        shutil.copytree(data.root, out)
        count = round(PICKING_SHARE * data.splits["val"])
        path = data.split_file("val")
        for split, part in {"val": slice(count), "test": slice(count, None)}.items():
            if data.task == "det":
                coco = json.loads(path.read_bytes())
                ids = {image["id"] for image in coco["images"][part]}
                boxes = [box for box in coco["annotations"] if box["image_id"] in ids]
                text = json.dumps(coco | {"images": coco["images"][part], "annotations": boxes})
            else:
                text = "".join(path.read_text("ascii").splitlines(True)[part])
            (out / split).with_suffix(path.suffix).write_text(text, "ascii")
        splits = data.splits | {"val": count, "test": data.splits["val"] - count}
        write_yaml(out / MARKER, read_yaml(out / MARKER) | {"splits": splits})
    return out


def frames(name: str) -> Path:
    (folder := options.out / name).mkdir(parents=True, exist_ok=True)
    return with_test_split(CASES[name].dataset(options.stand_ins, folder, 0), folder / "frames")


def starting_weights(name: str) -> list[str]:
    """The toolkits' published weights are for the full width."""
    if name == "flow":
        return [IMAGENET_RESNET18]
    if not (other := PRETRAINED_ON.get(name)):
        return ["none"]
    same = {key: REDUCED[name][key] for key in ("size_hw", "overrides")}
    out, epochs = options.out / name / "pretraining", PRETRAINING_EPOCHS[other]
    train(f"{name}/paper", frames(other), out, epochs=epochs, pretrained="none", resume=True, **same)
    return ["none", f"transfer={out / 'best_model' / 'model.pdparams'}"]


def register_narrow_stdc() -> None:
    """PaddleSeg registers only STDC1 and STDC2, whose width is fixed."""
    toolkit_for("seg")
    from paddleseg.cvlibs import manager
    from paddleseg.models.backbones.stdcnet import STDCNet

    manager.BACKBONES.add_component(STDCNet)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("stand_ins", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--cases", nargs="+", choices=REDUCED, default=list(REDUCED))
options = parser.parse_args()

register_narrow_stdc()
for case in options.cases:
    out = options.out / case / "ablation"
    print(markdown(ablate(case, frames(case), out, pretrained=starting_weights(case), **REDUCED[case])), flush=True)
