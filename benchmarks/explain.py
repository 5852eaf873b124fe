"""Whether heat maps point at the object on new generated scenes, and whether they depend on the weights.

    python benchmarks/explain.py WORK [--scenes 200] [--first-seed 100000] [--layer NAME] [--cases belt ...]

It trains each case as the demo does, into WORK, unless that run is there. The default layers were chosen on the
scenes from seed 5000. `--picture FILE` also writes the picture of docs/explain.md.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr

from paddlemine.common.images import write_image
from paddlemine.data.scenes import CLIP_SECONDS, belt, flow, obstacle, write_scenes
from paddlemine.workflow.explain import Explainer
from paddlemine.workflow.explain.sheet import draw_sheet
from paddlemine.workflow.run import Run
from paddlemine.workflow.train import train

SPLITS = {"train": 160, "val": 24}
RECIPES = {"belt": belt, "obstacle": obstacle, "flow": flow, "person": flow}


def scene(case, seed):
    """A frame, and the pixels of each class that is in it, by name."""
    time = np.random.default_rng(seed).uniform(0, CLIP_SECONDS)
    if case == "belt":
        frame, labels = belt.scene(seed, time)
        return frame, {belt.CLASSES[index]: labels == index for index in np.unique(labels) if index}
    if case == "flow":  # bare belt is evidence of little coal, so the object is the belt with its load
        frame, class_id, parts = flow.scene_with_parts(seed, time)
        return frame, {flow.CLASSES[class_id]: parts > 0}
    frame, boxes = obstacle.scene(seed, time)
    objects = {}
    for (x1, y1, x2, y2), class_id in zip(boxes.xyxy.astype(int), boxes.class_ids, strict=True):
        objects.setdefault(obstacle.CLASSES[class_id], np.zeros(frame.shape[:2], bool))[y1:y2, x1:x2] = True
    # `person` is a classifier whose object is small, among trucks and potholes: is somebody on the road?
    return frame, {name: mask for name, mask in objects.items() if case in ("obstacle", name)}


def trained(case, work):
    run, data, recipe = work / case / "run", work / case / "scenes", RECIPES[case].__name__.rpartition(".")[2]
    if run.is_dir():
        return run
    if case == "person":
        for seed, split in enumerate(np.repeat(list(SPLITS), list(SPLITS.values()))):
            frame, objects = scene(case, seed)
            (folder := data / split / next(iter(objects), "nobody")).mkdir(parents=True, exist_ok=True)
            write_image(folder / f"{seed}.jpg", frame)
    else:
        write_scenes(recipe, data, SPLITS)
    return train(f"{recipe}/edge", data, run, pretrained="none", device="cpu", **RECIPES[case].DEMO)


def pointing(explainer, scenes):
    """Each class that is in a scene or is reported there counts once. No margin is allowed around the object."""
    outcomes, chances = dict.fromkeys(["on the object", "beside it", "empty map", "not found", "false finding"], 0), []
    for frame, objects in scenes:
        peaks = {explainer.spec.classes[each.finding.class_id]: each.peak_xy for each in explainer(frame).maps}
        for name in (objects.keys() | peaks.keys()) - {"nobody"}:
            chances.append(objects[name].mean() if name in objects else 0)
            if name not in peaks or name not in objects:
                outcomes["not found" if name in objects else "false finding"] += 1
            elif peaks[name] is None:
                outcomes["empty map"] += 1
            else:
                outcomes["on the object" if objects[name][peaks[name][::-1]] else "beside it"] += 1
    return f"{outcomes['on the object'] / len(chances):.1%} of {len(chances)}, chance {np.mean(chances):.1%} {outcomes}"


def randomised(run, explainer, scenes, part):
    """The same pixels, boxes or class, explained by a network whose tensors under `part` are fresh."""
    import paddle

    paddle.seed(0)
    opened, other = Run(run), Explainer(run, layer=explainer.layer, device="cpu")
    fresh = {
        key: value for key, value in opened.toolkit.build(opened.config).state_dict().items() if key.startswith(part)
    }
    other.network.set_state_dict(other.network.state_dict() | fresh)
    correlations, hits = [], []
    for frame, objects in scenes:
        explanation, (look, taps) = explainer(frame), other.look(frame)
        for each in explanation.maps:
            if each.heat is None or (name := explanation.classes[each.finding.class_id]) not in objects:
                continue
            _, scalar = opened.toolkit.heat.evidence(
                replace(look, result=explanation.result), each.finding.class_id, None
            )
            heat = other.heat(scalar, taps, look.frame_hw)
            hits.append(heat.any() and objects[name].flat[heat.argmax()])
            if heat[::4, ::4].any():
                correlations.append(spearmanr(each.heat[::4, ::4], heat[::4, ::4], axis=None).statistic)
    ranks = f"rank correlation {np.mean(correlations):+.2f} (absolute {np.mean(np.abs(correlations)):.2f})"
    return f"{ranks}, {len(hits) - len(correlations)} of {len(hits)} maps empty, peak on the object {np.mean(hits):.1%}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("work", type=Path)
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument("--layer")
    parser.add_argument("--cases", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    for case in options.cases:
        run = trained(case, options.work)
        explainer = Explainer(run, layer=options.layer, device="cpu")
        scenes = [scene(case, options.first_seed + index) for index in range(options.scenes)]
        print(f"{case}, layer {explainer.layer}: {pointing(explainer, scenes)}")
        for part in ("head", ""):
            print(f"  random {part or 'network'}: {randomised(run, explainer, scenes[:50], part)}", flush=True)
        if options.picture and case == "belt":
            sheet = draw_sheet(scenes[0][0], explainer(scenes[0][0]))
            write_image(options.picture, cv2.resize(sheet, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA))


if __name__ == "__main__":
    main()
