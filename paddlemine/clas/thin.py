"""Training without a PaddleClas checkout: the same YAML, on `paddle.Model`."""

import paddle

from paddlemine.clas.checks import augmentations
from paddlemine.clas.frames import TrainingFrames
from paddlemine.clas.parts import LOSSES, OPTIMIZERS, PARTS, SCHEDULES, TRANSFORMS
from paddlemine.clas.reporter import Reporter
from paddlemine.clas.schema import ClasConfig, unpack
from paddlemine.runtime.spec import Preprocess
from paddlemine.toolkit.job import Job


def train(job: Job, config: ClasConfig, preprocess: Preprocess) -> None:
    transforms = [PARTS[TRANSFORMS][name](**options) for name, options in augmentations(config)]
    frames = TrainingFrames(job.data.samples("train"), preprocess, transforms)
    loading = config.DataLoader.Train
    sampler = paddle.io.DistributedBatchSampler(frames, **loading.sampler.model_dump(exclude={"name"}))
    batches = paddle.io.DataLoader(frames, batch_sampler=sampler, **loading.loader.model_dump())

    lr, (loss, loss_options) = config.Optimizer.lr, unpack(config.Loss.Train[0])
    schedule = PARTS[SCHEDULES][lr.name](**lr.options)(config.Global.epochs, len(sampler))
    trainable = [weight for weight in job.network.parameters() if weight.trainable]
    optimizer = PARTS[OPTIMIZERS][config.Optimizer.name](**config.Optimizer.options)(schedule, trainable)
    amp = config.AMP and {
        "level": config.AMP.level,
        "init_loss_scaling": config.AMP.scale_loss,
        "use_dynamic_loss_scaling": config.AMP.use_dynamic_loss_scaling,
    }
    model = paddle.Model(job.network)
    model.prepare(optimizer, PARTS[LOSSES][loss](**loss_options), amp_configs=amp)

    reporter = Reporter(job, config.Global, len(sampler), optimizer)
    with reporter.running():
        for epoch in range(reporter.epochs_done, config.Global.epochs):
            sampler.set_epoch(epoch)
            for pixels, labels in batches:
                (value,) = model.train_batch([pixels], [labels])
                schedule.step()
                reporter.step(value.item())
            reporter.epoch()
