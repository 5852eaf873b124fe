"""Running an unmodified script of a toolkit's checkout, with our components registered and its faults repaired."""

import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from paddlemine.common.errors import InputError
from paddlemine.runtime.spec import TaskName
from paddlemine.workflow.toolkits import toolkit_for

CHECKOUT_PACKAGES: dict[str, TaskName] = {"paddleseg": "seg", "ppdet": "det", "ppcls": "cls"}


def stock(script: Path, arguments: Sequence[str]) -> None:
    if not script.is_file():
        raise InputError(
            script, "there is no such script.", "Give a script of a checkout, as in PaddleSeg/tools/train.py."
        )
    for root in script.resolve().parents:
        for package, task in CHECKOUT_PACKAGES.items():
            if (root / package / "__init__.py").is_file():
                # A script expects the package of its own checkout, not the installed wheel.
                sys.path.insert(0, str(root))
                toolkit_for(task)
                sys.path.insert(0, str(script.resolve().parent))
                sys.argv = [str(script), *arguments]
                runpy.run_path(str(script), run_name="__main__")
                return
    cause = "it is not inside a checkout of PaddleSeg, PaddleDetection or PaddleClas."
    raise InputError(script, cause, "Clone the toolkit, and give the script's path in that clone.")
