import csv
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import paddlemine
from paddlemine import InputError, heating
from paddlemine.common.errors import PaddlemineError
from paddlemine.common.spreadsheet import harmless
from paddlemine.heating import baselines, training
from paddlemine.heating.regressor import Regressor
from tests.heating import runs

GASES = "O2/ppm,CO/ppm,CO2/ppm,C2H4/ppm"
TINY = ("--particles", 1, "--iterations", 1)


def cells(celsius):
    return ",".join(f"{ppm:.2f}" for ppm in runs.gases_at([celsius])[0, :4])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def untuned(monkeypatch):
    """Each baseline's first candidate alone, and small forests, to save time."""
    every, forest = baselines._candidates, baselines.RandomForestRegressor
    monkeypatch.setattr(baselines, "_candidates", lambda *given: islice(every(*given), 1))
    monkeypatch.setattr(baselines, "RandomForestRegressor", lambda _, **options: forest(3, **options))


@pytest.fixture
def with_memory(heating_bundle):
    """The model with its network's say multiplied, so that any other history gives another temperature."""
    model = heating.load(heating_bundle)
    weights = model.regressor.weights | {"weight": np.ones_like(model.regressor.weights["weight"])}
    return replace(model, regressor=replace(model.regressor, weights=weights))


def test_the_report_scores_held_out_coals_beside_the_baselines(heating_bundle):
    report, held = json.loads((heating_bundle / "report.json").read_bytes()), rows_of(heating_bundle / "held_out.csv")
    assert (report["held_out"], list(report["per_run"])) == ("runs", ["煤样0", "煤样1", "煤样2"])
    assert list(report["baselines"]) == ["ridge", "svr", "random_forest", "mlp"]
    maes = {name: scores["mae"] for name, scores in {"pso_sru": report, **report["baselines"]}.items()}
    for name, mae in maes.items():
        errors = [abs(float(row[name]) - float(row["measured_c"])) for row in held]
        assert np.mean(errors) == pytest.approx(mae, abs=0.01) and mae < 15
    assert report["best"] == min(maes, key=maes.get)
    assert any("A baseline wins" in note for note in report["notes"]) == (report["best"] != "pso_sru")
    assert all((heating_bundle / name).read_bytes()[1:4] == b"PNG" for name in ("predictions.png", "search.png"))


def test_one_run_with_gaps_is_scored_on_blocks_and_says_so(command, tmp_path, untuned):
    series = runs.one_run(np.arange(30.0, 171, 10))
    series.ppm[::2, 4] = series.ppm[3, 1] = np.nan
    done = command("heating", "fit", runs.write(tmp_path / "a.csv", series), "--out", tmp_path / "m", *TINY, "--json")
    report = json.loads(done.out)
    assert (report["held_out"], report["readings"], "ch4" in report["correlations"]) == ("blocks", 14, False)
    assert all(text in done.err for text in ("only measures interpolation", "of the rows: CH4", "range: row 5."))


def test_the_paper_preset_names_its_temperature_as_the_next(command, tmp_path, untuned):
    table = runs.write(tmp_path / "a.csv", runs.ramps((1, 1.2)))
    options = ("--preset", "paper", "--group", "coal", "--gases", "CO,O2", "--layers", 1, "--standard-swarm")
    done = command("heating", "fit", table, "--out", tmp_path / "m", *TINY, *options)
    assert "random_forest" in done.out and "It needs O2, CO," in done.err and "A baseline wins" in done.err
    assert "next_temperature_c" in heating.predict(tmp_path / "m", table)


def test_an_export_that_disagrees_with_paddle_leaves_nothing(tmp_path, untuned, monkeypatch):
    monkeypatch.setattr(
        training.Fitted, "by_paddle", lambda self, series: Regressor.__call__(self.regressor, series) + 1
    )
    table = runs.write(tmp_path / "a.csv", runs.ramps((1, 1.2)))
    with pytest.raises(PaddlemineError, match="off by 1 °C"):
        heating.fit(table, tmp_path / "m", "coal", particles=1, iterations=1)
    assert list(tmp_path.iterdir()) == [table]


@pytest.mark.parametrize(
    ("old", "new", "options", "message"),
    [
        ("temp_c", "x", (), "no column for the coal's temperature"),
        ("", "", ("--group", "seam"), "no columns named seam"),
        ("", "", ("--group", "temp_c"), "each needs 4"),
        ("煤样1,50", ",50", ("--group", "coal"), "row 19, column 1"),
        ("", "", ("--gases", "H2"), "no column for H2"),
        ("", "", ("--preset", "best"), "no such preset"),
        ("", "", ("--layers", 5), "from 1 to 4"),
        ("", "", ("--column", "CO"), "no `=`"),
        ("", "", ("--column", "coal=CO2O"), "no header that we know"),
        ("", "", ("--encoding", "martian"), "unknown"),
    ],
)
def test_fit_refuses_before_it_trains(command, tmp_path, written, old, new, options, message):
    text = runs.write(tmp_path / "a.csv", runs.ramps()).read_text(encoding="utf-8")
    done = command("heating", "fit", written(text.replace(old, new)), "--out", tmp_path / "m", *options)
    assert done.status == 2 and message in done.err and not (tmp_path / "m").exists()


def test_predict_writes_a_row_for_each_reading(command, heating_bundle, written, tmp_path):
    lines = [f"a,{cells(45)}", f"b,{cells(120)}", "c,200000,,900,ND", f"d,{cells(220)}"]
    table, out = written("\n".join([f"title\n测点,{GASES}", *lines])), tmp_path / "new/out.csv"
    done = command("heating", "predict", heating_bundle, table, "--out", out)
    cool, hot, gap, beyond = rows = rows_of(out)
    assert [(row["row"], row["测点"], row["level"], row["c2h4_present"]) for row in rows] == [
        ("3", "a", "normal", "no"),
        ("4", "b", "serious", "yes"),
        ("5", "c", "unknown", "no"),
        ("6", "d", "fire", "yes"),
    ]
    assert float(cool["temperature_low_c"]) < 45 < float(cool["temperature_high_c"]) < float(hot["temperature_low_c"])
    assert (gap["temperature_c"], hot["out_of_range"], hot["n2_estimated"], hot["c2h2_present"]) == ("", "", "yes", "")
    assert beyond["out_of_range"] == "O2 low; CO high; CO2 high; C2H4 high"
    assert "fire" in done.out and "no column for C2H2" in done.err and "1 of 4 readings lie outside" in done.err
    seam = written("co_ppm: {fire: 1}", "seam.yml")
    assert "already exists" in command("heating", "predict", heating_bundle, table, "--out", out).err
    assert "replace an input" in command("heating", "predict", heating_bundle, table, "--out", table, "--force").err
    command("heating", "predict", heating_bundle, table, "--out", out, "--force", "--thresholds", seam)
    assert rows_of(out)[0]["level"] == "fire"


def test_a_column_that_the_model_needs_is_named(heating_bundle, written):
    with pytest.raises(InputError, match="row 2: it has no column for CO2, C2H4"):
        heating.predict(heating_bundle, written("title\nO2/%,CO/ppm\n20,1"))


def test_points_stay_apart_and_readings_are_put_in_order(with_memory, written):
    def celsius(header, lines, **options):
        table = written("\n".join([f"{header},{GASES}", *lines]))
        return heating.predict(with_memory, table, **options)["temperature_c"].tolist()

    north = [f"2025/1/{day},north,{cells(10 * day)}" for day in (8, 9, 10)]
    south = [f"2025/1/{day},south,{cells(40)}" for day in (8, 9, 10)]
    mixed = [line for pair in zip(south, north, strict=True) for line in pair]
    expected, alone = celsius("date,point", north), [celsius("date,point", [line])[0] for line in north]
    assert expected != alone
    assert celsius("date,point", mixed)[1::2] == celsius("date,hole", mixed, point="hole")[1::2] == expected
    assert celsius("date,point", mixed[::-1])[::2] == expected[::-1]
    merged = [*south[:1], *north[:1], *(line.replace("north", "") for line in north[1:])]
    assert celsius("date,point", merged)[1:] == expected
    assert celsius("date,hole", mixed)[1::2] == alone
    assert celsius("date,point", [*mixed[:5], mixed[5].replace("north", "")])[5] == alone[2]
    dittoed = [
        line if day == 0 else line.replace(",north", ",同上").replace(",south", ",同上")
        for lines in (south, north)
        for day, line in enumerate(lines)
    ]
    assert celsius("date,point", dittoed)[3:] == expected
    assert celsius("date,point", [line.replace("north", "/") for line in north]) == alone
    one_name = [line.replace("th,", "th,1#,") for line in mixed]
    assert celsius("date,工作面,测点", one_name)[1::2] == celsius("date,地点,孔号", one_name)[1::2] == expected


def test_a_measured_temperature_raises_a_level_and_never_lowers_one(heating_bundle, written):
    table = written(f"煤温/℃,{GASES}\n130,{cells(45)}\n,{cells(45)}\n20,{cells(120)}")
    results = heating.predict(heating_bundle, table)
    assert results["level"].tolist() == ["heating", "normal", "serious"]
    assert results["reason"][0] == "measured temperature"


@pytest.mark.parametrize(
    ("text", "safe"),
    [("=1+1", "'=1+1"), (" @A1", "' @A1"), ("-2+3", "'-2+3"), ("＝A1", "'＝A1"), ("a;=A1", "a;'=A1"), ("-450", "-450")],
)
def test_text_cannot_become_a_formula(heating_bundle, written, tmp_path, text, safe):
    heating.predict(heating_bundle, written(f'+x,level,{GASES}\n"{text}",mine,{cells(45)}'), tmp_path / "out.csv")
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["'+x"], row["input_level"], row["level"], harmless("a-b")) == (safe, "mine", "normal", "a-b")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("weights.npz", b"PK", b"KP", "truncated or altered"),
        ("bundle.yml", b"ahead: 0", b"ahead: 1", "altered after export"),
        ("bundle.yml", b"format: 1", b"format: 2", "Upgrade paddlemine"),
        ("bundle.yml", b"task: heating", b"task: seg", "It reads pictures"),
    ],
)
def test_a_changed_bundle_is_refused(heating_bundle, tmp_path, name, old, new, message):
    copy = shutil.copytree(heating_bundle, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes().replace(old, new))
    with pytest.raises(InputError, match=message):
        heating.load(copy)


def test_the_vision_commands_point_to_heating_predict(command, heating_bundle, tmp_path):
    with pytest.raises(InputError, match="paddlemine heating predict"):
        paddlemine.load(heating_bundle)
    for name, *rest in (["predict", "a.csv", "--out", tmp_path], ["bench"], ["eval"], ["eval", "--data", tmp_path]):
        done = command(name, heating_bundle, *rest)
        assert done.status == 2 and "paddlemine heating predict" in done.err


def test_predict_needs_only_the_base_install_in_any_locale(heating_bundle, tmp_path):
    table, out = runs.write(tmp_path / "a.csv", runs.ramps()), tmp_path / "out.csv"
    bundle = shutil.copytree(heating_bundle, tmp_path / "bundle")
    block = "import sys; sys.modules.update(dict.fromkeys(['paddle', 'sklearn', 'matplotlib', 'pandas']))"
    start = [sys.executable, "-c", f"{block}; from paddlemine.cli import main; main()", "heating"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([*start, "predict", bundle, table, "--out", out, "--point", "coal"], env=ascii_only, check=True)
    assert rows_of(out)[0]["coal"] == "煤样0"
    assert np.mean([abs(float(row["temperature_c"]) - float(row["temp_c"])) for row in rows_of(out)]) < 10
    done = subprocess.run([*start, "fit", table, "--out", tmp_path / "m"], capture_output=True, check=False)
    assert done.returncode == 2 and b"paddlemine setup" in done.stderr
