"""The whole road on generated scenes, offline."""

import json
from pathlib import Path
from typing import Any

import paddlemine
from paddlemine.common.atomic import staged_folder
from paddlemine.common.console import say
from paddlemine.data.scenes import scenes_of, write_clip, write_scenes
from paddlemine.runtime.task import Scores, task_for
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export
from paddlemine.workflow.predict import predict
from paddlemine.workflow.toolkits import toolkit_for
from paddlemine.workflow.train import train

MARKER = "demo.txt"
NOTICE = "The demo's scenes are generated. Its scores prove the installation, not how well a model sees in a mine."
SCENES = {"train": 160, "val": 24, "test": 40}


def demo(out: Path, recipe: str = "belt", force: bool = False, device: str = "auto", **options: Any) -> Scores:
    """Returns the bundle's scores on scenes that neither trained it nor picked its checkpoint or precision.

    `options` replace the scene counts (`scenes`) and the arguments of `train`.
    """
    scenes = scenes_of(recipe)
    toolkit_for(scenes.TASK)
    with staged_folder(out, MARKER, force) as folder:
        (folder / MARKER).write_text(NOTICE + "\n", encoding="utf-8")
    say(f"{NOTICE}\n[1/4] Drawing {recipe} scenes")
    data = write_scenes(recipe, out / "scenes", options.pop("scenes", SCENES))
    say(f"[2/4] paddlemine train {recipe}/edge")
    run = train(f"{recipe}/edge", data, out / "run", pretrained="none", device=device, **{**scenes.DEMO, **options})
    say("[3/4] paddlemine export")
    export(run, out / "bundle")
    say("[4/4] paddlemine eval and predict, on new scenes")
    scores = {**evaluate(out / "bundle", data, "test", device=device), "note": NOTICE}
    (out / "scores.json").write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")
    model = paddlemine.load(out / "bundle", device=device)
    predict(model, write_clip(recipe, out / "clip.mp4"), out / "predictions", masks=False)
    headline = task_for(scenes.TASK).HEADLINE
    say(f"{headline} {scores[headline]:.3f} on generated scenes. Annotated video: {out / 'predictions' / 'clip.mp4'}")
    return scores
