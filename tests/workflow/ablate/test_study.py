import pytest

from paddlemine.common.errors import InputError
from paddlemine.data.scenes import RECIPES
from paddlemine.toolkit.config import read_config, shipped_names, task_of
from paddlemine.workflow.ablate.options import Options, config_paths, owners_of, training_of
from paddlemine.workflow.ablate.study import find_study, read_table
from paddlemine.workflow.toolkits import toolkit_for


def planned(recipe, baselines=False, rows=(), **options):
    table, options = read_table(study := find_study(recipe), baselines), Options(**options)
    paths = config_paths(table, study)
    toolkit = toolkit_for(task_of(read_config(next(iter(paths.values()))), recipe))
    trainings = {name: training_of(name, table, path, options, toolkit, "cpu") for name, path in paths.items()}
    return trainings, owners_of(table.chosen(rows), table, trainings)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_study_has_a_row_for_each_shipped_ablation_and_baseline(recipe):
    tables = [read_table(find_study(recipe), baselines) for baselines in (False, True)]
    shipped = {name for name in shipped_names() if name.startswith(f"{recipe}/") and name.count("/") == 2}
    assert {row.config for table in tables for row in table.rows.values()} - {f"{recipe}/paper"} == shipped
    assert {"no_transfer", "transfer"} <= tables[0].rows.keys()


def test_rows_that_train_the_same_share_one_training():
    trainings, owners = planned("belt")
    assert (owners["transfer"], owners["no_transfer"]) == ("d_both", "no_transfer")
    assert trainings["transfer"].pretrained.startswith("https://") and trainings["no_transfer"].pretrained == "none"
    _, owners = planned("belt", pretrained=["transfer=/w.pdparams", "none"])
    assert (owners["transfer"], owners["no_transfer"]) == ("transfer", "d_both")


@pytest.mark.parametrize(("recipe", "pretrained"), [("belt", ["none"]), ("coalrock", None)])
def test_a_transfer_row_without_weights_is_not_trained(recipe, pretrained):
    assert planned(recipe, pretrained=pretrained)[1]["transfer"] is None


def test_an_override_may_name_its_rows_and_rows_bring_their_references():
    trainings, owners = planned(
        "belt", rows=["b_fapp"], overrides=["b_fapp,d_both:iters=7", "model.backbone={type: STDC1}"]
    )
    assert list(owners) == ["a_baseline", "b_fapp"]
    assert trainings["b_fapp"].overrides == [*trainings["a_baseline"].overrides, "iters=7"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"overrides": ["model.fapp=true"]}, "same as its reference, a_baseline"),
        ({"overrides": ["fapp:iters=3"]}, "no row fapp"),
        ({"pretrained": ["tranfer=/w"]}, "no row tranfer"),
        ({"rows": ["e"]}, "no row e"),
    ],
)
def test_options_that_would_spoil_the_table_are_refused(options, expected):
    with pytest.raises(InputError, match=expected):
        planned("belt", **options)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("{a: {title: A, config: belt/edge, reference: b}}", "not another row"),
        ("{../a: {title: A, config: belt/edge}}", "pattern"),
        ("{a: {title: A, config: belt/edge, paper: {miou: 3}}}", "paper.miou: unknown key"),
    ],
)
def test_a_fault_in_a_study_is_named(tmp_path, rows, expected):
    (tmp_path / "s.yml").write_text(f"format: 1\nablation: {{rows: {rows}}}")
    with pytest.raises(InputError, match=expected):
        read_table(find_study(str(tmp_path / "s.yml")), False)
