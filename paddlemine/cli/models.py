"""train, export, eval, predict and bench."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paddlemine.cli.printing import print_json, print_table, stdout_to_stderr
from paddlemine.common.errors import InputError

app = typer.Typer()
MAX_SIDE = 4096

Out = Annotated[Path, Option("--out", "--save_dir", help="The folder to write.", show_default=False)]
Data = Annotated[Path | None, Option(help="An imported dataset, or a folder as a labelling tool wrote it.")]
Size = Annotated[str | None, Option(metavar="HxW", help="The network's input, height first, as in 384x640.")]
Weights = Annotated[Path | None, Option("--weights", "--model_path", help="Use this file for the run's best model.")]
Backend = Annotated[str, Option(help="auto, paddle, openvino, onnxruntime or tensorrt.")]
Precision = Annotated[str, Option(help="auto, fp32, fp16, bf16 or int8.")]
Device = Annotated[str, Option(help="auto, cpu or gpu.")]
Force = Annotated[bool, Option("--force", help="Replace what an earlier command wrote to --out.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]


def parse_size(text: str, option: str = "--size") -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,5})\s*(?:[xX×*,]\s*(\d{1,5}))?\s*", text)
    if match and all(0 < int(side) <= MAX_SIDE for side in match.groups(match[1])):
        return int(match[1]), int(match[2] or match[1])
    raise InputError(
        f"{option} {text}", f"it is not a size with sides up to {MAX_SIDE}.", "Write it as HxW, as in 384x640."
    )


@app.command()
def train(
    config: Annotated[str, Argument(help="A YAML file, or a shipped name such as belt/edge.")],
    out: Out,
    data: Data = None,
    epochs: Annotated[int | None, Option(min=1, help="Passes over the training frames.")] = None,
    size: Size = None,
    batch_size: Annotated[int | None, Option("--batch-size", "--batch_size", min=1, help="For each process.")] = None,
    pretrained: Annotated[str | None, Option(metavar="none|PATH|URL", help="The weights to start from.")] = None,
    device: Device = "auto",
    seed: Annotated[int | None, Option(min=0, max=2**31, help="Default 0.")] = None,
    overrides: Annotated[
        list[str] | None, Option("-o", "--opts", metavar="KEY=VALUE", help="Set a config key.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the run's last checkpoint.")] = False,
    force: Force = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Write the run's config.yml and stop.")] = False,
) -> None:
    """Train a recipe on labelled frames."""
    from paddlemine.workflow.train import train

    train(
        config,
        data,
        out,
        epochs=epochs,
        size_hw=parse_size(size) if size else None,
        batch_size=batch_size,
        pretrained=pretrained,
        device=device,
        seed=seed,
        overrides=overrides or (),
        resume=resume,
        force=force,
        dry_run=dry_run,
    )


@app.command()
def export(
    run: Annotated[Path, Argument(help="A folder that `train` wrote.")],
    out: Out,
    size: Size = None,
    weights: Weights = None,
    data: Annotated[Path | None, Option(help="The run's dataset, if it has moved.")] = None,
    force: Force = False,
) -> None:
    """Turn a run into a bundle, and prove it against the trained network."""
    from paddlemine.workflow.export import export

    export(run, out, size_hw=parse_size(size) if size else None, weights=weights, data=data, force=force)


@app.command()
def predict(
    bundle: Annotated[Path, Argument(help="A folder that `export` wrote; or a run, which is slower.")],
    source: Annotated[str, Argument(metavar="IMAGE|FOLDER|VIDEO|URL")],
    out: Out,
    draw: Annotated[bool, Option(help="Write annotated pictures or video.")] = True,
    masks: Annotated[bool, Option(help="Write a segmenter's masks.")] = True,
    labelme: Annotated[bool, Option("--labelme", help="Also write Labelme files, for a person to correct.")] = False,
    weights: Weights = None,
    backend: Backend = "auto",
    precision: Precision = "auto",
    device: Device = "auto",
    force: Force = False,
) -> None:
    """Run a bundle on pictures or video: overlays, masks, and a JSON line a frame."""
    from paddlemine.workflow.predict import predict
    from paddlemine.workflow.trial import open_source

    model, _ = open_source(bundle, weights, backend, precision, device)
    predict(model, source, out, draw=draw, masks=masks, labelme=labelme, force=force)


@app.command()
def bench(
    bundle: Annotated[Path, Argument(help="A folder that `export` wrote.")],
    frame: Annotated[str, Option(metavar="HxW", help="The camera's frame size.")] = "1080x1920",
    seconds: Annotated[float, Option(min=0, max=3600, help="How long to time each choice.")] = 2,
    as_json: Json = False,
) -> None:
    """Time each back end and precision on this machine, from a frame to its result."""
    from paddlemine.runtime.bench import bench

    with stdout_to_stderr():
        report = bench(bundle, parse_size(frame, "--frame"), seconds)
    print_json(report) if as_json else print_table(report["results"])
