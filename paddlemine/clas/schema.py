"""The keys of a PaddleClas config that we honour. Named parts, such as the optimiser, are checked in `checks`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt

from paddlemine.common.text import Schema

Single = Annotated[dict[str, dict[str, Any] | None], Field(min_length=1, max_length=1)]  # `- Name: {key: value}`


class Named(BaseModel):
    model_config = ConfigDict(extra="allow")
    name: str

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Arch(Named):
    class_num: int | None = None
    pretrained: str | Literal[False] | None = None


class Optimizer(Named):
    lr: Named


class Global(Schema):
    epochs: PositiveInt
    eval_interval: PositiveInt = 1
    save_interval: NonNegativeInt = 0
    print_batch_step: PositiveInt = 10
    use_visualdl: bool = True
    eval_during_train: Literal[True] = True
    to_static: Literal[False] = False
    checkpoints: None = None
    pretrained_model: None = None
    image_shape: tuple[Literal[3], int, int] | None = None
    # For the stock tools alone: `train` has --device and --out.
    device: Literal["cpu", "gpu"] | None = None
    output_dir: str = "./output"
    save_inference_dir: str = "./inference"


class Amp(Schema):
    use_amp: bool = True
    level: Literal["O1"] = "O1"
    scale_loss: PositiveFloat = 128
    use_dynamic_loss_scaling: bool = True
    use_fp16_test: Literal[False] = False
    use_promote: Literal[False] = False


class Ema(Schema):
    decay: float = Field(gt=0, lt=1)


class DecodeImage(Schema):
    to_rgb: Literal[True] = True
    channel_first: Literal[False] = False
    backend: Literal["cv2"] = "cv2"


class ResizeImage(Schema):
    size: Annotated[tuple[int, int], BeforeValidator(lambda size: (size, size) if isinstance(size, int) else size)]
    interpolation: Literal["bilinear"] = "bilinear"
    backend: Literal["cv2"] = "cv2"


class NormalizeImage(Schema):
    scale: Literal["1.0/255.0"] = "1.0/255.0"
    mean: tuple[float, float, float]
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    order: Literal["", "hwc"]


class Frames(Schema):
    name: Literal["ImageNetDataset"] = "ImageNetDataset"
    image_root: str | None = None
    cls_label_path: str | None = None
    transform_ops: list[Single]


class Sampler(Schema):
    name: Literal["DistributedBatchSampler"] = "DistributedBatchSampler"
    batch_size: PositiveInt
    drop_last: bool = False
    shuffle: bool = False


class Workers(Schema):
    num_workers: NonNegativeInt = 0
    use_shared_memory: bool = True


class Loader(Schema):
    dataset: Frames
    sampler: Sampler
    loader: Workers = Workers()


class Loaders(Schema):
    Train: Loader
    Eval: Loader


class Losses(Schema):
    Train: list[Single] = Field(min_length=1)
    Eval: list[Single] | None = None


class TopOne(Schema):
    topk: tuple[Literal[1]]


class Metrics(Schema):
    Train: tuple[dict[Literal["TopkAcc"], TopOne]] | None = None
    Eval: tuple[dict[Literal["TopkAcc"], TopOne]]


class ClasConfig(Schema):
    Global: Global
    AMP: Amp | None = None
    EMA: Ema | None = None
    Arch: Arch
    Loss: Losses
    Optimizer: Optimizer
    DataLoader: Loaders
    Metric: Metrics
    Infer: dict[str, Any] | None = None  # for the stock tools/infer.py


def unpack(single: Single) -> tuple[str, dict[str, Any]]:
    ((name, options),) = single.items()
    return name, options or {}
