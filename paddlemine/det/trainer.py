"""PaddleDetection's own trainer, with the run's progress, scoring and saving in place of its callbacks."""

import io
import logging
from contextlib import redirect_stdout
from typing import Any

import paddle
from ppdet.engine import Trainer
from ppdet.engine.callbacks import Callback, ComposeCallback, VisualDLWriter

from paddlemine.det.workspace import applied
from paddlemine.toolkit.checkpoints import WEIGHTS
from paddlemine.toolkit.job import Job
from paddlemine.toolkit.weights import read_state

LIVE, AVERAGE, OPTIMISER = "live.pdparams", "average.pdparams", "model.pdopt"


class _Report(VisualDLWriter):
    def __init__(self, trainer: Trainer, job: Job) -> None:
        super().__init__(trainer)
        self.trainer, self.job = trainer, job

    def on_epoch_end(self, status: dict[str, Any]) -> None:
        trainer, epochs = self.trainer, status["epoch_id"] + 1
        if epochs % trainer.cfg.snapshot_epoch and epochs < trainer.cfg.epoch:
            return
        files = {OPTIMISER: trainer.optimizer.state_dict()}
        if trainer.use_ema:  # the trainer has put the average into the model for now
            files |= {LIVE: status["weight"], AVERAGE: trainer.ema.state_dict}
        step = epochs * status["steps_per_epoch"]
        for name, score in self.job.checkpoint(step, trainer.model, files).items():
            self.vdl_writer.add_scalar(f"val/{name}", score, step)


class _Steps(Callback):
    """Every process watches its own loss."""

    def __init__(self, job: Job) -> None:
        self.job, self.step = job, job.resume.step if job.resume else 0

    def see_losses(self, network: Any, inputs: Any, losses: dict[str, Any]) -> None:
        if network.training:  # a stock detector is scored through the same call
            # Stock losses gain an axis in a batch without objects, and the trainer cannot log the mixture.
            losses.update({name: loss.reshape([]) for name, loss in losses.items()})
            self.loss = losses["loss"].detach()

    def on_step_end(self, status: dict[str, Any]) -> None:
        self.step += 1
        self.job.step(self.step, float(self.loss))


def _resume(trainer: Trainer, job: Job) -> None:
    if not (saved := job.resume):
        return
    trainer.start_epoch = saved.step // len(trainer.loader)
    trainer.model.set_state_dict(read_state(saved.folder / (LIVE if trainer.use_ema else WEIGHTS)))
    trainer.optimizer.set_state_dict(_tensors(read_state(saved.folder / OPTIMISER)))
    if trainer.use_ema:
        trainer.ema.resume(_tensors(read_state(saved.folder / AVERAGE)), saved.step)


def _tensors(state: dict[str, Any]) -> dict[str, Any]:
    return {key: value if isinstance(value, dict) else paddle.to_tensor(value) for key, value in state.items()}


def train(job: Job) -> None:
    on_gpu = job.device == "gpu"
    run = {
        "filename": "config",
        "use_gpu": on_gpu,
        "use_npu": False,
        "use_mlu": False,
        "amp": job.config.get("amp", on_gpu),
        "vdl_log_dir": str(job.checkpoints.folder),
    }
    if paddle.distributed.get_world_size() > 1:
        paddle.distributed.init_parallel_env()
    with applied(job.config | run) as config:
        config["model"] = job.network
        logging.getLogger("ppdet.data.source.coco").setLevel(logging.WARNING)
        with redirect_stdout(io.StringIO()):  # pycocotools prints its timings
            trainer, steps = Trainer(config), _Steps(job)
        _resume(trainer, job)
        reports = [] if job.rank else [_Report(trainer, job)]
        trainer._compose_callback = ComposeCallback([steps, *reports])
        hook = job.network.register_forward_post_hook(steps.see_losses)
        try:
            for report in reports:
                report.vdl_loss_step = steps.step
            with job.running(config.epoch * len(trainer.loader)):
                trainer.train()
        finally:
            hook.remove()
            for report in reports:
                report.vdl_writer.close()
