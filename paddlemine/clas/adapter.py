"""PaddleClas behind the workflow's toolkit interface."""

import importlib
import warnings
from collections.abc import Callable

import paddle
from paddle import Tensor
from paddle.nn import Layer

from paddlemine.clas import compat, heat, networks
from paddlemine.clas.config import fill, parse, preprocess, spec
from paddlemine.clas.deploy import save_stock, stock_agreement
from paddlemine.clas.flownet import FlowNet
from paddlemine.common.console import say
from paddlemine.toolkit import weights
from paddlemine.toolkit.graph import fold_branches as fold
from paddlemine.toolkit.interface import Config, Schedule
from paddlemine.toolkit.job import Job

__all__ = ["fill", "fold", "heat", "save_stock", "spec", "stock_agreement"]


def build(config: Config) -> Layer:
    return networks.build(parse(config).Arch)


def pretrained(config: Config) -> str | None:
    return parse(config).Arch.pretrained or None


def transfer(network: Layer, config: Config, source: str) -> None:
    if isinstance(network, FlowNet):
        network.transfer(source)
    else:
        weights.transfer(network, source, what="network")


def train(job: Job) -> None:
    config, has_engine = parse(job.config), compat.has_engine()
    if not (job.device == "gpu" and config.AMP and config.AMP.use_amp):
        config.AMP = None
    if job.rank == 0:
        say("Trainer: the engine of your PaddleClas checkout" if has_engine else "Trainer: built in, on paddle.Model")
    trainer = importlib.import_module(f"paddlemine.clas.{'engine' if has_engine else 'thin'}")
    # The guard is as in `networks.build`, for the names of the optimiser's own tensors.
    with paddle.utils.unique_name.guard(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "To copy construct|There are some unused values")  # about Paddle's own code
        trainer.train(job, config, preprocess(config, None, "config"))


def schedule(config: Config) -> Schedule:
    settings = parse(config).Global
    return Schedule(settings.epochs, -(-settings.epochs // settings.eval_interval))


def raw_outputs(network: Layer) -> Callable[[Tensor], list[Tensor]]:
    return lambda pixels: [network(pixels)]
