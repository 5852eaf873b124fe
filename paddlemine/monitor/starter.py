"""A first site file: one camera, one rule and the page. What a class means is never guessed from its name."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml

from paddlemine.common.atomic import staged_file, write_bytes
from paddlemine.common.console import warn
from paddlemine.common.errors import InputError
from paddlemine.common.images import list_images, read_image
from paddlemine.common.text import validate
from paddlemine.common.video import VideoWriter, is_url, without_secrets
from paddlemine.monitor.page.settings import Page
from paddlemine.monitor.rules import RULES
from paddlemine.monitor.site import FORMAT, Site
from paddlemine.monitor.sources import MISREAD_LOGIN, file_frames, misread_login
from paddlemine.runtime.bundle import read_manifest
from paddlemine.runtime.spec import ModelSpec, Preprocess

HEADING = """\
# To try this file, add --check to the `paddlemine watch` command. docs/reference/site.md lists every key.
# For another camera, copy the entry under `cameras` and give it another name.
# Paths are relative to this file. `loop` plays a video for ever, in place of a live camera.
"""
SLIDES_NOTE = "# `moving` and `ignore` suit a slide show. Remove both for a fixed camera: they switch off checks.\n"
# The options that a rule cannot do without, and what each of them means.
NEEDS = {
    "contact": {"subject": "the class of people", "zone": "the class that they must not touch"},
    "obstacle": {"zone": "the class of the track or road"},
    "deviation": {"zone": "the class of the belt"},
    "coverage": {"subject": "the class that must not pile up"},
    "load": {"speeds": "each class's speed in percent, as CLASS=60,CLASS=100"},
}
WHOLE_PICTURE = [[0, 0], [1, 0], [1, 1], [0, 1]]
SLIDES, SLIDE_S, SLIDE_RATE, SLIDE_SIDE = 40, 5, 5, 1280
REMEDY = "Correct the options. `paddlemine site --help` lists them."


def _usual_rule(specs: Sequence[ModelSpec]) -> str:
    if any(spec.postprocess.get("interface") for spec in specs):
        return "interface"
    tasks = {spec.task for spec in specs}
    return "contact" if "seg" in tasks else "obstacle" if "det" in tasks else "load"


def _classes(specs: Sequence[ModelSpec]) -> list[str]:
    return list(dict.fromkeys(name for spec in specs for name in spec.classes if name != "background"))


def _rule(kind: str, keys: dict[str, Any], specs: Sequence[ModelSpec]) -> dict[str, Any]:
    if kind not in RULES:
        raise InputError(f"--rule {kind}", "there is no such rule.", f"Choose from: {', '.join(RULES)}.")
    if kind == "obstacle" and not any(spec.task == "seg" for spec in specs):
        keys = {"zone": WHOLE_PICTURE} | keys  # too many alarms, not too few, until a zone is drawn
    if missing := [f"--{key}, {meaning}" for key, meaning in NEEDS.get(kind, {}).items() if key not in keys]:
        remedy = f"The classes are: {', '.join(_classes(specs))}. For another rule, give --rule: {', '.join(RULES)}."
        raise InputError(f"the {kind} rule", f"it needs {'; and '.join(missing)}.", remedy)
    return {"type": kind, **keys}


def _path(path: Path, site_file: Path) -> str:
    """Relative where the two can be moved together."""
    path, folder = Path(os.path.abspath(path)), os.path.abspath(site_file.parent)  # noqa: PTH100, which keeps links
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _write_slides(folder: Path, clip: Path) -> None:
    """Each picture stays long enough for an alarm to be raised, or withdrawn."""
    if not (pictures := list_images(folder)):
        raise InputError(folder, "it holds no pictures.", "Give --source a camera's address, a video or pictures.")
    height, width = read_image(pictures[0]).shape[:2]
    scale = min(1, SLIDE_SIDE / max(height, width))
    size_hw = max(1, round(height * scale)), max(1, round(width * scale))
    fit = Preprocess(size_hw=size_hw, mean=(0, 0, 0), std=(1, 1, 1))
    with staged_file(clip) as partial, VideoWriter(partial, SLIDE_RATE) as writer:
        for slide, picture in enumerate(pictures[:: -(-len(pictures) // SLIDES)]):
            frame = fit(read_image(picture))
            for repeat in range(SLIDE_S * SLIDE_RATE):
                writer.write(slide * SLIDE_S + repeat / SLIDE_RATE, frame)


def _summary(rule: dict[str, Any], specs: Sequence[ModelSpec]) -> Iterator[str]:
    named = [*rule.get("subject", ()), rule.get("zone")]
    yield f"Rule: {yaml.safe_dump(rule, allow_unicode=True, sort_keys=False, default_flow_style=True).strip()}"
    if "subject" in rule and (others := [name for name in _classes(specs) if name not in named]):
        yield f"These classes raise nothing: {', '.join(others)}."
    if rule.get("zone") == WHOLE_PICTURE:
        yield "The zone is the whole picture. Draw a smaller one on the page's Zones tab."


def write_site(
    out: Path,
    bundles: Sequence[Path],
    source: str,
    kind: str | None,
    keys: dict[str, Any],
    *,
    name: str,
    moving: bool = False,
    force: bool = False,
) -> list[str]:
    """`keys` are those of the rule of type `kind`. Returns lines that say what will be watched.

    A stream is not opened, so the file can be written away from the site. A folder of pictures becomes a video.
    """
    specs = [read_manifest(bundle) for bundle in bundles]
    rule = _rule(kind or _usual_rule(specs), keys, specs)
    if misread_login(source):
        remedy = "Write that in its place, in single quotes on Linux, and set that environment variable."
        raise InputError("--source", f"{MISREAD_LOGIN}.", remedy)
    live = is_url(source) or (source.isdecimal() and not Path(source).exists())
    slides = not live and Path(source).is_dir()
    clip = out.with_name(f"{out.stem}-slides.mp4")
    for path in (out, clip) if slides else (out,):
        if path.is_dir() or (path.exists() and not force):
            raise InputError(path, "it already exists.", "Give --out another file, or pass --force to replace a file.")

    camera: dict[str, Any] = {"name": name, "source": source}
    if not live:  # without `loop`, `watch` would end, and its page with it, as soon as the file was analysed
        file = _path(clip if slides else Path(source), out)
        camera |= {"source": f"./{file}" if file.isdecimal() else file, "loop": True}
    if moving or slides:
        camera["moving"] = True
    if slides:
        camera["ignore"] = ["frozen"]
    camera |= {"model": [_path(bundle, out) for bundle in bundles], "rules": [rule]}
    content = {"format": FORMAT, "store": "events", "cameras": [camera], "page": {"port": Page().port}}
    (checked,) = validate(Site, content, "paddlemine site", REMEDY, {"folder": out.parent}).cameras
    try:
        RULES[rule["type"]](checked.rules[0], checked, specs)
    except ValueError as error:
        raise InputError(f"the {rule['type']} rule", f"{error}.", REMEDY) from None

    if not (live or slides):
        with closing(file_frames(checked)) as frames:  # type: ignore[type-var]
            next(frames, None)
    out.parent.mkdir(parents=True, exist_ok=True)
    lines = list(_summary(rule, specs))
    if slides:
        _write_slides(Path(source), clip)
        lines.append(f"The camera is {clip}, a slide show of the pictures. An alarm lasts a little into the next one.")
    if without_secrets(source) != source and not re.search(r"\$\{\w+\}", source):
        warn(f"{out} may hold a password. Write ${{CAMERA_PASSWORD}} in its place, and set that environment variable.")
    text = yaml.safe_dump(content, allow_unicode=True, sort_keys=False, default_flow_style=None, width=120)
    write_bytes(out, (HEADING + SLIDES_NOTE * slides + text).encode("utf-8"))
    return lines
