import numpy as np
import pytest
from paddleclas.deploy.python.predict_cls import ClsPredictor
from paddleclas.deploy.utils.config import get_config

import paddlemine
from paddlemine.clas import adapter
from paddlemine.workflow.export import export
from paddlemine.workflow.run import Run


@pytest.fixture(scope="module")
def bundle(flow_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flow") / "bundle"
    export(flow_run, folder)
    return folder


def test_the_stock_predictor_gives_the_bundles_probabilities(bundle, loads, monkeypatch):
    monkeypatch.chdir(bundle)
    stock, ours = ClsPredictor(get_config("inference.yml", show=False)), paddlemine.load(bundle, precision="fp32")
    for frame, truth in (sample.read() for sample in loads.samples("val")):
        (top,), result = stock.predict(frame[:, :, ::-1]), ours(frame)
        assert top["label_names"][0] == ours.classes[result.class_id] == loads.classes[truth]
        np.testing.assert_allclose(top["scores"], result.probabilities[top["class_ids"]], atol=1e-4)


def test_export_folds_each_cfca_into_one_kernel(flow_run):
    network = Run(flow_run).trained_network()
    adapter.fold(network)
    assert [int(weight.size) for key, weight in network.state_dict().items() if "attention" in key] == [7, 7]
