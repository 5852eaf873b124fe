import importlib

import numpy as np
import paddle
import pytest
import safetensors.numpy

from paddlemine import InputError
from paddlemine.clas import ARCHS, adapter
from paddlemine.clas.flownet import FlowNet
from paddlemine.nn.attention import NAMES
from paddlemine.nn.ops import global_mean
from paddlemine.nn.resnet import IMAGENET_RESNET18, SlimResNet
from paddlemine.toolkit.config import find_config, read_config, shipped_names

SMALL = {"widths": [8, 8, 16, 16], "depths": [1, 1, 1, 1]}
BODY, HEAD = 11_180_736, 147_971


def count(layer):
    return sum(int(weight.size) for weight in layer.parameters() if weight.trainable)


def as_if_trained(layer):
    """Fresh normalisations are all alike, and would hide a wrong mapping."""
    for weight in layer.parameters():
        if weight.ndim == 1:
            weight.set_value(paddle.uniform(weight.shape, min=0.5, max=1.0))
    layer.eval()
    return layer


def timm_file(layer, path):
    names = {key: key.replace("._mean", ".running_mean").replace("._var", ".running_var") for key in layer.state_dict()}
    arrays = {names[key].replace("variance", "var"): value.numpy() for key, value in layer.state_dict().items()}
    safetensors.numpy.save_file(arrays, path)
    return str(path)


@pytest.mark.parametrize(
    ("name", "attention"), [("paper", 30), ("ablation/no_attention", 0), ("ablation/se", 40_960), ("ablation/eca", 6)]
)
def test_parameter_counts(name, attention):
    config = read_config(find_config(f"flow/{name}"))
    config["Arch"]["class_num"] = 3
    network = adapter.build(config)
    assert (count(network.body), count(network.head)) == (BODY + attention, HEAD)


def test_ablations_differ_from_the_paper_in_their_attention_alone():
    configs = [read_config(find_config(name)) for name in shipped_names() if name.startswith(("flow/abl", "flow/pap"))]
    switches = [
        str([config["Arch"].pop(key, 0) for key in ("attention", "kernels", "positions")]) for config in configs
    ]
    assert len(set(switches)) == len(configs) > 1
    assert all(config == configs[0] for config in configs)


def test_the_presets_start_from_imagenet():
    paper, edge = (adapter.pretrained(read_config(find_config(name))) for name in ("flow/paper", "flow/edge"))
    assert (paper, edge) == (ARCHS[0].backbone.legendary_models.resnet.MODEL_URLS["ResNet18"], IMAGENET_RESNET18)


def test_paddleclas_builds_it_by_name():
    build_model = importlib.import_module("paddleclas.ppcls.arch").build_model
    assert isinstance(build_model({"Arch": {"name": "FlowNet", **SMALL}}), FlowNet)


@pytest.mark.parametrize("name", NAMES)
def test_any_attention_block_can_be_named(name):
    network = FlowNet(4, attention=name, positions=[2], **SMALL)
    assert type(network.body.layer2.attention).__name__ == name
    assert network(paddle.randn([1, 3, 64, 64])).shape == [1, 4]


def test_paddleclas_weights_give_its_features(served):
    stock, x = as_if_trained(ARCHS[0].ResNet18()), paddle.randn([1, 3, 64, 64])
    paddle.save(stock.state_dict(), str(served.folder / "ResNet18_pretrained.pdparams"))
    ours = FlowNet(attention=None, pretrained=f"{served.url}/ResNet18_pretrained.pdparams")
    ours.eval()
    logits = stock.fc(global_mean(ours.body(x)[-1]).flatten(1))
    np.testing.assert_allclose(logits.numpy(), stock(x).numpy(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("mode", ["eval", "train"])
def test_weights_without_the_first_shortcut_keep_their_features(tmp_path, mode):
    textbook, x = as_if_trained(SlimResNet(**SMALL)), paddle.randn([4, 3, 64, 64])
    for conv, norm in [(textbook.conv1, textbook.bn1), textbook.layer2[0].downsample]:
        conv.weight.set_value(10 * conv.weight)
        norm._variance.set_value(100 * norm._variance)
    ours = FlowNet(attention=None, pretrained=timm_file(textbook, tmp_path / "model.safetensors"), **SMALL)
    assert float(ours.body.conv1.weight.std()) == pytest.approx((2 / 147) ** 0.5, rel=0.01)
    for layer in (ours, textbook):
        getattr(layer, mode)()
    np.testing.assert_allclose(ours.body(x)[-1].numpy(), textbook(x)[-1].numpy(), rtol=1e-3, atol=1e-3)


def test_a_narrower_body_takes_the_leading_filters_at_a_fresh_scale(tmp_path):
    wide = as_if_trained(SlimResNet([16, 16, 32, 32]))
    wide.conv1.weight.set_value(10 * wide.conv1.weight)
    body = FlowNet(pretrained=timm_file(wide, tmp_path / "model.safetensors"), **SMALL).body
    assert np.corrcoef(body.conv1.weight.numpy().ravel(), wide.conv1.weight.numpy()[:8].ravel())[0, 1] > 0.9999
    assert float(body.conv1.weight.std()) == pytest.approx((2 / 147) ** 0.5, rel=0.01)
    assert (body.bn1._variance == 1).all()


def test_an_earlier_run_gives_its_body_to_other_classes(tmp_path):
    earlier = as_if_trained(FlowNet(5, **SMALL))
    paddle.save(earlier.state_dict(), str(tmp_path / "model.pdparams"))
    later = FlowNet(2, pretrained=str(tmp_path / "model.pdparams"), **SMALL)
    later.eval()
    x = paddle.randn([1, 3, 64, 64])
    np.testing.assert_allclose(later.body(x)[-1].numpy(), earlier.body(x)[-1].numpy(), rtol=1e-4, atol=1e-4)


def test_weights_of_another_network_are_refused(tmp_path):
    paddle.save(paddle.nn.Linear(2, 2).state_dict(), str(tmp_path / "other.pdparams"))
    with pytest.raises(InputError, match="none of its tensors"):
        FlowNet(pretrained=str(tmp_path / "other.pdparams"), **SMALL)
