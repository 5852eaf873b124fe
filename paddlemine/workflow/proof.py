"""How an export proves itself: its float models must equal the trained network."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from paddlemine.common.console import say
from paddlemine.common.errors import PaddlemineError
from paddlemine.runtime.backends import CHOICES
from paddlemine.runtime.model import Model
from paddlemine.runtime.probes import probe_error
from paddlemine.runtime.task import task_for

MIN_AGREEMENT = 0.999
MAX_OUTPUT_ERROR = 1e-3
REPORT = "No bundle was written. Run `paddlemine doctor`, and report this with the run's config.yml."


def check_agreement(what: object, agreement: float) -> None:
    if not agreement >= MIN_AGREEMENT:
        raise PaddlemineError(
            what, f"it agrees with the trained network on only {agreement:.2%} of its results.", REPORT
        )


def check_float_models(folder: Path, reference: Model, frames: Sequence[np.ndarray]) -> float:
    """Raise unless every FP32 back end on the CPU equals `reference`. Returns their worst probe error."""
    spec, decode = reference.spec, task_for(reference.task).decode
    expected = [(frame, reference.outputs(frame)) for frame in frames]
    probe_errors = []
    for choice in CHOICES:
        if (choice.precision, choice.device) != ("fp32", "cpu") or not choice.available():
            continue
        engine = choice.open(folder)
        model, errors, agreements = Model(spec, engine, choice), [], []
        outputs = [*map(model.outputs, frames), *(model.batch_outputs(frames) if model.batch_size > 1 else ())]
        for got, (frame, wanted) in zip(outputs, cycle(expected)):
            size = frame.shape[:2]
            # Float32 keeps about six digits, so outputs beyond 100 get a tolerance in proportion.
            errors += [np.abs(a - b).max() / max(1, np.abs(b).max() / 100) for a, b in zip(got, wanted, strict=True)]
            agreements.append(decode(got, size, spec).agreement(decode(wanted, size, spec)))
        if not max(errors) <= MAX_OUTPUT_ERROR:
            raise PaddlemineError(
                choice, f"its outputs are off by {max(errors):.2g} from the trained network's.", REPORT
            )
        check_agreement(choice, float(np.mean(agreements)))
        say(f"{choice}: agrees on {np.mean(agreements):.3%}, outputs within {max(errors):.1e}")
        probe_errors.append(probe_error(folder, engine))
    return max(probe_errors)
