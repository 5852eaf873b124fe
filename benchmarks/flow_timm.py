"""timm's ResNet18 against the body of flow/paper with the same weights, on a folder of photographs.

    python benchmarks/flow_timm.py PYTHON PHOTOGRAPHS

PYTHON is the interpreter of a separate environment that has torch, timm and safetensors.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from paddlemine.clas.flownet import FlowNet
from paddlemine.common.images import list_images, read_image
from paddlemine.nn.resnet import IMAGENET_RESNET18
from paddlemine.runtime.spec import Preprocess
from paddlemine.toolkit.download import fetch
from paddlemine.toolkit.graph import normalise

import paddle  # isort: skip

TIMM = """
import sys, numpy, safetensors.torch, timm, torch
network = timm.create_model("resnet18")
network.load_state_dict(safetensors.torch.load_file(sys.argv[1]))
x = torch.from_numpy(numpy.load("input.npy"))
with torch.no_grad():
    numpy.savez("features.npz", eval=network.eval().forward_features(x), train=network.train().forward_features(x))
"""

python, photographs = Path(sys.argv[1]).absolute(), list_images(Path(sys.argv[2]))
preprocess = Preprocess(size_hw=(224, 224), mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225))
pixels = np.stack([preprocess(read_image(path)) for path in photographs[:: max(1, len(photographs) // 8)]])
x, body = normalise(paddle.to_tensor(pixels), preprocess), FlowNet(attention=None, pretrained=IMAGENET_RESNET18).body
with tempfile.TemporaryDirectory() as folder:
    np.save(Path(folder, "input.npy"), x.numpy())
    subprocess.run([python, "-c", TIMM, fetch(IMAGENET_RESNET18).resolve()], cwd=folder, check=True)
    expected = dict(np.load(Path(folder, "features.npz")))
for mode, features in expected.items():
    getattr(body, mode)()
    error = body(x)[-1].numpy() - features
    relative = np.linalg.norm(error) / np.linalg.norm(features)
    print(f"{mode}: largest error {np.abs(error).max():.1e}, relative {relative:.1e}")
