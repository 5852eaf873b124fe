import cv2
import numpy as np
import paddle
import pytest

from paddlemine.common.errors import InputError
from paddlemine.common.images import write_image, write_labels
from paddlemine.data.importer import import_dataset
from paddlemine.runtime.backends import CHOICES
from paddlemine.runtime.bundle import FAST
from paddlemine.seg import adapter
from paddlemine.seg.interface_classes import choose_interface
from paddlemine.seg.transforms import RandomView
from paddlemine.toolkit.graph import FromPixels, normalise, save_graph
from paddlemine.workflow.convert import write_onnx
from paddlemine.workflow.evaluate import evaluate
from paddlemine.workflow.run import Run


@pytest.fixture(scope="module")
def stock(belt_run):
    from paddleseg.cvlibs import Config, SegBuilder

    return SegBuilder(Config(str(belt_run / "config.yml")))


def test_the_toolkits_validation_input_is_the_runtimes(belt_run, stock):
    preprocess = Run(belt_run).spec().preprocess
    pixels = preprocess(cv2.imread(stock.val_dataset.file_list[0][0]))
    ours = normalise(paddle.to_tensor(pixels[None]), preprocess).numpy()[0]
    assert np.abs(ours - stock.val_dataset[0]["img"]).max() < 1 / 255 / min(preprocess.std)  # we round to uint8


def test_the_toolkits_validation_score_is_ours(belt_run, stock):
    from paddleseg.core import evaluate as stock_evaluate

    miou, accuracy, _, _, kappa = stock_evaluate(Run(belt_run).trained_network(), stock.val_dataset, print_detail=False)
    ours = evaluate(belt_run, None)
    assert [ours["miou"], ours["accuracy"], ours["kappa"]] == pytest.approx([miou, accuracy, kappa], abs=2e-3)


@pytest.mark.parametrize("map_hw", [(12, 20), (23, 40), (34, 60), (11, 15)])
def test_stock_pyramid_pooling_exports_exactly_where_the_grid_does_not_divide(map_hw, tmp_path, belt_run):
    from paddleseg.models.pp_liteseg import PPContextModule

    network = paddle.nn.Sequential(paddle.nn.Conv2D(3, 16, 1), PPContextModule(16, 8, 8, [1, 2, 4]))
    graph = FromPixels(network, lambda x: [network(x)], Run(belt_run).spec().preprocess)
    pixels = np.random.default_rng(0).integers(0, 256, (1, *map_hw, 3), np.uint8)
    (expected,) = graph.engine(pixels)
    adapter.fold(network)
    save_graph(graph, [paddle.static.InputSpec(pixels.shape, "uint8", "pixels")], tmp_path / FAST)
    write_onnx(tmp_path)
    for choice in CHOICES:
        if (choice.precision, choice.device) == ("fp32", "cpu"):
            np.testing.assert_allclose(choice.open(tmp_path)(pixels)[0], expected, atol=1e-4, err_msg=str(choice))


def test_a_random_view_moves_the_mask_with_the_picture():
    labels = np.zeros((60, 90), np.uint8)
    labels[10:30, 15:40] = 1
    np.random.seed(0)
    for _ in range(20):
        data = RandomView()({"img": np.dstack([labels * 250] * 3), "label": labels, "gt_fields": ["label"]})
        known = data["label"] != 255
        assert ((data["img"][..., 0] > 125) == (data["label"] == 1))[known].mean() > 0.99


@pytest.mark.parametrize(
    ("classes", "layers", "expected"),
    [
        (["rock", "coal"], [0, 1], ("rock", "coal")),
        (["煤", "岩石"], [1, 0, 1], ("岩石", "煤")),  # roof and floor: the roof
        (["rock", "coal"], [1, 0], ("coal", "rock")),  # the floor alone
        (["background", "coal"], [0, 1], ("background", "coal")),
        (["background", "coal", "shearer", "roof rock"], [0, 2, 3, 1], ("roof rock", "coal")),
        (["a", "b", "c"], [0, 1, 2], None),
    ],
)
def test_the_interface_classes_come_from_the_names_and_the_masks(classes, layers, expected, tmp_path):
    labels = np.repeat(np.uint8(layers), 20)[:, None].repeat(30, 1)
    for seed, split in enumerate(("train", "val")):
        for kind in ("images", "masks"):
            (tmp_path / "raw" / kind / split).mkdir(parents=True)
        write_image(tmp_path / f"raw/images/{split}/{seed}.png", np.full((*labels.shape, 3), 90 * seed, np.uint8))
        write_labels(tmp_path / f"raw/masks/{split}/{seed}.png", labels)
    data = import_dataset(tmp_path / "raw", tmp_path / "data", "seg", classes=classes)
    assert choose_interface(data, "auto", "config") == expected
    with pytest.raises(InputError, match="not two classes"):
        choose_interface(data, (classes[0], "granite"), "config")
