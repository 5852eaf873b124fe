"""The Paddle Inference model as PaddleClas's own deployments read it."""

import shutil
from pathlib import Path

import numpy as np
import paddle
from paddle import nn

from paddlemine.clas.config import resize_op
from paddlemine.common.text import write_yaml
from paddlemine.runtime.backends.paddle_inference import run_stock_model
from paddlemine.runtime.bundle import STOCK
from paddlemine.runtime.cls.result import Classification
from paddlemine.runtime.spec import ModelSpec
from paddlemine.toolkit.graph import save_graph
from paddlemine.toolkit.interface import Config

PREFIX = "inference"  # PaddleClas's predictor opens no other name


class _Probabilities(nn.Layer):
    def __init__(self, network: nn.Layer) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        return nn.functional.softmax(self.network(x))


def save_stock(network: nn.Layer, config: Config, spec: ModelSpec, folder: Path) -> None:
    frames = paddle.static.InputSpec([None, 3, *spec.preprocess.size_hw], "float32", "x")
    save_graph(_Probabilities(network), [frames], folder / STOCK)
    for suffix in (".json", ".pdiparams"):
        shutil.copyfile(folder / (STOCK + suffix), folder / (PREFIX + suffix))
    normalise = {"scale": 1 / 255, "mean": list(spec.preprocess.mean), "std": list(spec.preprocess.std), "order": ""}
    operators = [resize_op(spec.preprocess.size_hw), {"NormalizeImage": normalise}, {"ToCHWImage": None}]
    deploy = {
        "Global": {
            "infer_imgs": "./images",
            "inference_model_dir": ".",
            "batch_size": 1,
            "use_gpu": False,
            "gpu_mem": 500,
            "enable_mkldnn": True,
            "cpu_num_threads": 2,
            "ir_optim": True,
            "use_fp16": False,
            "use_tensorrt": False,
            "enable_profile": False,
        },
        "PreProcess": {"transform_ops": operators},
        "PostProcess": {"main_indicator": "Topk", "Topk": {"topk": len(spec.classes), "label_list": spec.classes}},
    }
    write_yaml(folder / f"{PREFIX}.yml", deploy, ascii_only=True)


def stock_agreement(folder: Path, network: nn.Layer, spec: ModelSpec, normalised: np.ndarray) -> float:
    (saved,) = run_stock_model(folder, {"x": normalised})
    trained = _Probabilities(network)(paddle.to_tensor(normalised)).numpy()
    return Classification(saved[0], spec.classes).agreement(Classification(trained[0], spec.classes))
