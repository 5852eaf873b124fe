"""What `MineEffects` does for an edge preset: train with and without it, and score both under `eval --stress`.

    python benchmarks/stress.py STAND_INS OUT [--cases belt coalrock] [--short] [--no-rarity without with]

It trains as `versus.py` does, and scores the exports on the validation split. `--short` is for choosing settings: about
half the size and half the epochs, no export, and scores on five blocks of ten frames kept out of the training split.
`--no-rarity` trains the named sides of a segmenter without `rarity` in its losses. What OUT already holds is not
trained again.
"""

import argparse
import shutil
from pathlib import Path

from versus_cases import CASES, Case

from paddlemine.common.text import read_yaml, write_yaml
from paddlemine.data.dataset import MARKER, Dataset
from paddlemine.toolkit.config import find_config, read_config
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export
from paddlemine.workflow.train import train

BLOCK, BLOCKS = 10, 5
SIDES = ("without", "with")


def tuning_set(data: Dataset, folder: Path) -> Path:
    if not folder.exists():
        shutil.copytree(data.root, folder)
        rows = data.split_file("train").read_text("utf-8").splitlines(keepends=True)
        period = -(-len(rows) // (BLOCK * BLOCKS))
        held = [row for index, row in enumerate(rows) if index // BLOCK % period == min(3, period - 1)]
        splits = {"train": [row for row in rows if row not in held], "val": held}
        for name, lines in splits.items():
            (folder / f"{name}.txt").write_text("".join(lines), "utf-8")
        counts = {name: len(lines) for name, lines in splits.items()}
        write_yaml(folder / MARKER, read_yaml(folder / MARKER) | {"splits": counts})
    return folder


def config_for(case: Case, effects: bool, rarity: bool) -> dict:
    """The shipped preset, with the transform or without."""
    config = read_config(find_config(f"{case.recipe}/edge"))
    if case.task == "seg":
        steps, default = config["train_dataset"]["transforms"], {"type": "MineEffects"}
        for loss in [] if rarity else config["loss"]["types"]:
            loss.pop("rarity", None)
    else:
        steps, default = config["DataLoader"]["Train"]["dataset"]["transform_ops"], {"MineEffects": {}}
    shipped = [step for step in steps if "MineEffects" in str(step)]
    steps[:] = [step for step in steps if step not in shipped]
    steps[-1:-1] = (shipped or [default]) if effects else []
    return config


def measure(case: Case, data: Path, out: Path, config: dict, short: bool) -> dict:
    out.mkdir(exist_ok=True)
    write_yaml(out / "config.yml", config)
    size_hw = tuple(-(-side // 64) * 32 for side in case.size_hw) if short else case.size_hw
    model, options = out / "run", {"epochs": case.epochs // (1 + short), "pretrained": "none", "seed": 0}
    train(out / "config.yml", data, model, size_hw=size_hw, resume=True, **options)
    if not short:
        if not (out / "bundle").exists():
            export(model, out / "bundle")
        model = out / "bundle"
    return evaluate(model, data, stress=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stand_ins", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--cases", nargs="+", choices=[n for n in CASES if CASES[n].task != "det"], default=["belt"])
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--no-rarity", nargs="+", choices=SIDES, default=[])
    options = parser.parse_args()
    for name in options.cases:
        case, out = CASES[name], options.out / (f"{name}_short" if options.short else name)
        out.mkdir(parents=True, exist_ok=True)
        dataset = case.dataset(options.stand_ins, out, 0)
        data = tuning_set(dataset, out / "tuning") if options.short else dataset.root
        for side in SIDES:
            config = config_for(case, side == "with", side not in options.no_rarity)
            scores = measure(case, data, out / side, config, options.short)
            stress = scores["stress"]
            print(f"{name} {side} the transform, {scores['precision']}:")
            for title, row in {"clean": stress["clean"], **stress["effects"]}.items():
                people = f", pedestrians found {row['found']['pedestrian']:.2f}" if "pedestrian" in row["found"] else ""
                print(f"  {title}: {stress['headline']} {row['score']:.3f}, loss {row.get('loss', 0):.3f}{people}")
            print("  mean loss:", ", ".join(f"{group} {loss:.3f}" for group, loss in stress["mean_loss"].items()))


if __name__ == "__main__":
    main()
