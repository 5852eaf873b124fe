import pickle
import tarfile
from pathlib import Path

import numpy as np
import paddle
import pytest
import safetensors.numpy

from paddlemine.common.errors import InputError
from paddlemine.seg.models.base import transfer_encoder
from paddlemine.seg.parts import build, builder
from paddlemine.toolkit.download import HUGGING_FACE, fetch
from paddlemine.toolkit.weights import load_exactly, read_state, transfer, write_state

STDC1 = {"type": "STDC1"}


def equal(a, b):
    return all((a[key].numpy() == b[key].numpy()).all() for key in a)


@pytest.fixture(scope="module")
def stock():
    return builder.build_component({"type": "PPLiteSeg", "num_classes": 19, "backbone": STDC1})


@pytest.mark.parametrize("form", ["model.pdparams", "PP_STDCNet1.tar.gz"])
def test_the_encoder_alone_loads_from_paddlesegs_own_files(form, stock, served, capsys):
    """Files with the keys of the published ones: a whole PP-LiteSeg, and an archive of the backbone."""
    path = served.folder / "model.pdparams"
    paddle.save((stock if form == path.name else stock.backbone).state_dict(), str(path))
    with tarfile.open(served.folder / "PP_STDCNet1.tar.gz", "w:gz", compresslevel=0) as archive:
        archive.add(path, "PP_STDCNet1/model.pdparams")
    network = build({"model": {"type": "BeltSeg", "num_classes": 4, "backbone": STDC1}})
    decoder = {key: value.clone() for key, value in network.state_dict().items() if not key.startswith("backbone")}
    for _ in range(2):
        transfer_encoder(network, f"{served.url}/{form}")
    assert equal(stock.backbone.state_dict(), network.backbone.state_dict()) and equal(decoder, network.state_dict())
    assert "145 of the encoder's 145 tensors matched" in capsys.readouterr().err
    assert served.requested == [f"/{form}"]


def test_a_file_that_matches_nothing_is_an_error(tmp_path):
    safetensors.numpy.save_file({"weight": np.ones(3, np.float32)}, tmp_path / "other.safetensors")
    with pytest.raises(InputError, match="none of its tensors"):
        transfer(paddle.nn.Linear(2, 2), str(tmp_path / "other.safetensors"))


def test_weights_that_would_run_code_are_not_loaded(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "w.pdparams").write_bytes(pickle.dumps({"weight": Touches()}))
    with pytest.raises(InputError, match="would run code"):
        read_state(tmp_path / "w.pdparams")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_paddle_and_we_read_each_others_files(tmp_path, protocol):
    saved, loaded, path = paddle.nn.Linear(2, 3), paddle.nn.Linear(2, 3), tmp_path / "w.pdparams"
    paddle.save(saved.state_dict(), str(path), protocol=protocol)
    load_exactly(loaded, path)
    write_state(path, loaded.state_dict())
    assert equal(saved.state_dict(), paddle.load(str(path)))
    with pytest.raises(InputError, match="another shape"):
        load_exactly(paddle.nn.Linear(2, 4), path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="truncated"):
        read_state(path)


def test_hugging_face_is_reached_through_the_users_mirror(served, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", served.url)
    (served.folder / "w.safetensors").write_bytes(b"123")
    assert fetch(f"{HUGGING_FACE}/w.safetensors").read_bytes() == b"123"


def test_a_web_page_is_not_cached_as_weights(served, tmp_path):
    with pytest.raises(InputError, match="could not be downloaded"):
        fetch(f"{served.url}/")
    assert not list((tmp_path / "cache").iterdir())
