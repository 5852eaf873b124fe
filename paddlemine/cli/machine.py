"""demo, setup, wheels, doctor and stock."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paddlemine.cli.models import Device, Force, Out
from paddlemine.cli.printing import print_scores, stdout_to_stderr

app = typer.Typer()


@app.command()
def demo(
    out: Out = Path("demo"),
    recipe: Annotated[str, Option(help="belt, track, coalrock, obstacle or flow.")] = "belt",
    device: Device = "auto",
    force: Force = False,
) -> None:
    """Train, export and run a model on generated scenes, then watch a clip with it, offline."""
    from paddlemine.install.demo import demo

    alarms: list[str] = []
    with stdout_to_stderr():
        scores = demo(out, recipe, force, device, alarms.append)
    note = scores.pop("note")
    print_scores(scores)
    print(f"\n{note}\n", *alarms, sep="\n")


@app.command()
def setup(
    device: Annotated[str, Option(help="cpu, gpu, or auto: gpu where there is an NVIDIA card.")] = "auto",
    wheels: Annotated[Path | None, Option(help="Install from this folder of wheels, with no index.")] = None,
) -> None:
    """Install Paddle and the toolkits where they are absent."""
    from paddlemine.install.setup import setup

    setup(device, wheels)


@app.command()
def wheels(
    platform: Annotated[str, Option(help="The offline machine: linux, linux-arm or windows.")],
    python: Annotated[str, Option(help="Its Python version, such as 3.12.")],
    out: Out = Path("wheels"),
    source: Annotated[Path | None, Option(help="A clone or wheel of paddlemine; by default the installed one.")] = None,
    latest: Annotated[bool, Option("--latest", help="Take the newest libraries, not a clone's tested ones.")] = False,
    force: Force = False,
) -> None:
    """Gather what a machine with no internet needs to run bundles and `watch`."""
    from paddlemine.install.wheels import gather

    print(gather(out, platform, python, source, latest, force))


@app.command()
def doctor(self_test: Annotated[bool, Option(help="Also train, export and run a tiny model.")] = True) -> None:
    """Show versions and devices, name known bad combinations, and try the whole road."""
    from paddlemine.common.console import console
    from paddlemine.install import doctor

    facts = doctor.facts()
    for name, value in facts.items():
        print(f"{name:24}{value}")
    problems = doctor.problems(doctor.installed(), facts["gpu"] != "none")
    print("\n".join(["", *(f"Problem: {problem}" for problem in problems)]) or "\nNo known bad combination.")
    if problems:
        raise typer.Exit(1)
    if not doctor.can_train(facts):
        print("Paddle is not installed: this machine runs bundles, and `paddlemine bench BUNDLE` tests that.")
    elif self_test:
        print("Self-test: training, exporting and running a tiny model...", flush=True)
        with stdout_to_stderr(), console.capture():
            doctor.self_test()
        print("Self-test passed.")


@app.command(context_settings={"allow_interspersed_args": False, "ignore_unknown_options": True})
def stock(
    script: Annotated[Path, Argument(help="A script in a checkout of PaddleSeg, PaddleDetection or PaddleClas.")],
    arguments: Annotated[list[str] | None, Argument(help="Passed to the script.")] = None,
) -> None:
    """Run a toolkit's unmodified script with our components registered."""
    from paddlemine.workflow.stock import stock

    stock(script, arguments or [])
