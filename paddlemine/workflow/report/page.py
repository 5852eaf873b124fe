"""From a trial's outcome to the page."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import paddlemine
from paddlemine.runtime.bundle import Manifest
from paddlemine.workflow import intervals
from paddlemine.workflow.report import charts
from paddlemine.workflow.report.advice import advise
from paddlemine.workflow.report.analysis import Analysis
from paddlemine.workflow.report.conditions import Conditions
from paddlemine.workflow.report.pictures import Pictures
from paddlemine.workflow.report.training import read_training
from paddlemine.workflow.report.words import TEMPLATES, Word, percent, say
from paddlemine.workflow.trial import Outcome, Trial

GENERATOR = (
    '<meta name="generator" content="paddlemine report'  # by which a later report knows that it may replace this
)


def render(trial: Trial, outcome: Outcome, conditions: Sequence[Conditions], weights: Path | None) -> str:
    analysis = Analysis(outcome.spec, outcome.scores, outcome.bootstrap, conditions)
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"say": say, "Word": Word, "charts": charts, "intervals": intervals}
    environment.filters |= {"percent": percent, "digits": "{:,}".format}
    return environment.get_template("report.html").render(
        version=paddlemine.__version__,
        written=f"{datetime.now():%Y-%m-%d %H:%M}",
        trial=trial,
        weights=weights,
        analysis=analysis,
        advice=advise(analysis),
        pictures=Pictures(trial, outcome, analysis),
        training=read_training(trial.run) if trial.run else None,
        manifest=trial.model.spec if isinstance(trial.model.spec, Manifest) else None,
    )
