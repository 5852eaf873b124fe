"""The whole road on generated scenes, offline."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import paddlemine
from paddlemine.common.atomic import staged_folder
from paddlemine.common.console import say
from paddlemine.common.text import write_yaml
from paddlemine.data.scenes import scenes_of, write_clip, write_scenes
from paddlemine.monitor.engine import Engine
from paddlemine.monitor.site import load_site
from paddlemine.runtime.task import Scores, task_for
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.export import export
from paddlemine.workflow.predict import predict
from paddlemine.workflow.toolkits import toolkit_for
from paddlemine.workflow.train import train

MARKER = "demo.txt"
NOTICE = "The demo's scenes are generated. Its scores prove the installation, not how well a model sees in a mine."
SCENES = {"train": 160, "val": 24, "test": 40}


def demo(
    out: Path,
    recipe: str = "belt",
    force: bool = False,
    device: str = "auto",
    announce: Callable[[str], object] = say,
    **options: Any,
) -> Scores:
    """Returns the bundle's scores on scenes that neither trained it nor picked its checkpoint or precision.

    `announce` is given the lines of `watch`.
    `options` replace the scene counts (`scenes`) and the arguments of `train`.
    """
    scenes = scenes_of(recipe)
    toolkit_for(scenes.TASK)
    with staged_folder(out, MARKER, force) as folder:
        (folder / MARKER).write_text(NOTICE + "\n", encoding="utf-8")
    say(f"{NOTICE}\n[1/5] Drawing {recipe} scenes")
    data = write_scenes(recipe, out / "scenes", options.pop("scenes", SCENES))
    say(f"[2/5] paddlemine train {recipe}/edge")
    run = train(f"{recipe}/edge", data, out / "run", pretrained="none", device=device, **{**scenes.DEMO, **options})
    say("[3/5] paddlemine export")
    export(run, out / "bundle")
    say("[4/5] paddlemine eval and predict, on new scenes")
    scores = {**evaluate(out / "bundle", data, "test", device=device), "note": NOTICE}
    (out / "scores.json").write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")
    model = paddlemine.load(out / "bundle", device=device)
    predict(model, write_clip(recipe, out / "clip.mp4"), out / "predictions", masks=False)
    headline = task_for(scenes.TASK).HEADLINE
    say(f"{headline} {scores[headline]:.3f} on generated scenes. Annotated video: {out / 'predictions' / 'clip.mp4'}")
    say("[5/5] paddlemine watch, on that clip")
    camera = {"name": recipe, "source": "clip.mp4", "model": "bundle", **scenes.camera()}
    write_yaml(out / "site.yml", {"store": "events", "device": device, "cameras": [camera]})
    engine = Engine(load_site(out / "site.yml"), lambda *_: model, announce)
    engine.run()
    announce(f"Events: {len(engine.store.events())}. To list them: paddlemine events {out / 'site.yml'}")
    return scores
