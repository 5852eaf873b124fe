"""Training on the engine of a PaddleClas checkout. The loop is its own; reading, saving and scoring are ours."""

import importlib
import logging
import random
from functools import partial
from typing import Any
from unittest.mock import patch

from ppcls.data import create_operators
from ppcls.engine import engine as stock
from ppcls.utils.config import AttrDict, create_attr_dict

from paddlemine.clas.checks import augmentations
from paddlemine.clas.frames import TrainingFrames
from paddlemine.clas.reporter import Reporter
from paddlemine.clas.schema import ClasConfig
from paddlemine.common.errors import InputError
from paddlemine.runtime.spec import Preprocess
from paddlemine.toolkit.job import Job


def train(job: Job, config: ClasConfig, preprocess: Preprocess) -> None:
    try:
        engine = _build_engine(job, config)
        transforms = create_operators([{name: options} for name, options in augmentations(config)])
    except (TypeError, ValueError, KeyError, AssertionError) as error:
        raise InputError(job.checkpoints.folder, f"PaddleClas refused the config: {error}.", "Correct it.") from None
    engine.train_dataloader.dataset = TrainingFrames(job.data.samples("train"), preprocess, transforms)
    average = engine.model_ema.module if engine.ema else None
    reporter = Reporter(job, config.Global, engine.iter_per_epoch, engine.optimizer[0], average)
    stock_epoch = engine.train_epoch_func

    def epoch(*arguments: Any) -> None:
        stock_epoch(*arguments)
        reporter.epoch()

    engine.train_epoch_func = epoch
    loop = importlib.import_module(stock_epoch.__module__)
    with (
        reporter.running(),
        patch.object(stock, "init_model", lambda *_: {"epoch": reporter.epochs_done}),
        patch.object(stock.save_load, "save_model", lambda *_, **__: None),
        patch.object(loop, "update_loss", lambda _, losses, __: reporter.step(float(losses["loss"]))),
    ):
        engine.train()


def _build_engine(job: Job, config: ClasConfig) -> Any:
    settings = AttrDict(config.model_dump(mode="json", exclude_none=True, exclude={"Metric"}), profiler_options=None)
    settings["Global"] |= {
        "device": job.device,
        "seed": random.randrange(1 << 30),  # it follows the run's seed; the engine adds the rank
        "pretrained_model": None,
        "checkpoints": "ours",  # any value makes the engine ask `init_model` where to start
        "eval_during_train": False,
        "use_visualdl": False,
    }
    create_attr_dict(settings)
    quiet_logger = partial(stock.init_logger, log_level=logging.ERROR)
    with patch.multiple(stock, build_model=lambda *_: job.network, init_logger=lambda **_: quiet_logger()):
        return stock.Engine(settings, mode="train")
