import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from carpal.bundle import SimulatedModelWarning
from carpal.clinical.management import USUAL_MANAGEMENT
from carpal.cohorts.cases import read_cases
from carpal.errors import UserError
from carpal.explain.shapley import shap_values

SHARES = ["p_mild", "p_moderate", "p_severe"]


@pytest.fixture
def predict(carpal, saved, tmp_path):
    def run(rows, *options, study="severity"):
        pd.DataFrame(rows).to_csv(tmp_path / "rows.csv", index=False)
        return carpal("predict", tmp_path / "rows.csv", "--model", saved / f"{study}.carpal", *options)

    return run


def test_rows_keep_their_ids_and_order_and_a_bad_one_spoils_only_itself(predict, hand, table_of):
    changes = {"007": {}, "7": {"NRS": 11}, "3": {"PB": None}, "2": {"Duration": 400}, "1": dict.fromkeys(hand)}
    done = predict([{"id": name} | hand | change for name, change in changes.items()])
    table = table_of(done.stdout).set_index("id")
    assert (done.exit_code, list(table.index)) == (3, list(changes))
    assert "2 of 5 rows cannot be predicted" in done.stderr and "Row 3: NRS" in done.stderr
    assert table.loc[["7", "1"], ["grade", "plausible_grades", "usual_management", *SHARES]].isna().all(axis=None)
    np.testing.assert_allclose(table.loc[["007", "3", "2"], SHARES].sum(axis=1), 1)
    said = table["warnings"]
    assert said["7"].startswith("No prediction: NRS") and "0 to 10" in said["7"] and "No input" in said["1"]
    assert "Missing" in said["3"] and "PB" in said["3"] and "Duration is 400, outside the training range" in said["2"]
    assert said.str.contains("simulated").all() and "|" not in said["007"]
    assert table_of(predict([hand]).stdout)[SHARES].iloc[0].tolist() == table.loc["007", SHARES].tolist()


def test_the_grade_is_plausible_and_higher_confidence_widens_the_set(severity, hands):
    low, high = (severity.predict_table(hands.values, confidence=level) for level in (80, 99))
    assert (low["grade"] == low[SHARES].idxmax(axis=1).str.removeprefix("p_")).all()
    assert (low["usual_management"] == low["grade"].map(USUAL_MANAGEMENT)).all()
    for grade, narrow, wide in zip(low["grade"], low["plausible_grades"], high["plausible_grades"], strict=True):
        assert grade in narrow and narrow in wide and wide in "mild|moderate|severe"
    assert (low["plausible_grades"] != high["plausible_grades"]).any()
    with pytest.raises(UserError, match="Choose one of 80, 85, 90"):
        severity.predict_table(hands.values, confidence=91)


def test_management_goes_with_the_built_in_dictionary_only(severity, hand):
    other = severity.replace(dictionary=severity.dictionary.model_copy(update={"built_in": False}))
    assert "usual_management" not in other.predict_table(pd.DataFrame([hand]))


def test_reasons_are_the_pipelines_and_add_up(severity, hand):
    rows = pd.DataFrame([hand | {"Age": 500}, hand, hand | {"CSA": 9, "Duration": 1, "NP": "no", "PB": None}])
    table = severity.predict_table(rows, explain=True)
    assert table.filter(like="shap_").iloc[0].isna().all()
    shares = table[SHARES].to_numpy()[1:]
    np.testing.assert_allclose(table.filter(like="shap_")[1:].sum(axis=1), shares.max(axis=1))
    theirs = shap_values(severity.model.predict, severity.background, read_cases(rows[1:], severity.dictionary).matrix)
    np.testing.assert_allclose(table["shap_CSA"][1:], theirs.values[[0, 1], 2, shares.argmax(axis=1)])
    assert severity.predict_table(rows[:1], explain=True)["shap_base"].isna().all()


def test_python_finds_columns_by_name_and_refuses_what_it_cannot_predict(severity, bundle_of, hand):
    rows = pd.DataFrame([hand, hand | {"CSA": 9}])
    with pytest.warns(SimulatedModelWarning):
        found, reordered, grades = (
            severity.predict_proba(rows),
            severity.predict_proba(rows.iloc[:, ::-1]),
            severity.predict(rows),
        )
    np.testing.assert_array_equal(found, reordered)
    assert list(grades) == list(severity.classes_[found.argmax(axis=1)])
    for wrong, message in (
        (rows.assign(NRS=[1, 12]), "Row 2: NRS"),
        (rows.drop(columns="PB"), "no column for PB"),
        (rows.to_numpy(), "DataFrame"),
    ):
        with pytest.raises(UserError, match=message):
            severity.predict_proba(wrong)
    with pytest.raises(UserError, match="predict_table"):
        bundle_of("progression").predict_proba(rows)


def test_another_sites_codes_are_refused_until_a_dictionary_gives_them(predict, hand, table_of, tmp_path):
    rows = [hand | {"Sex": 2}, hand | {"Sex": 1}]
    assert table_of(predict(rows).stdout)["grade"].isna().all()
    (tmp_path / "site.yml").write_text("inputs: {Sex: {codes: {1: male, 2: female}}}")
    found = predict(rows, "--dictionary", tmp_path / "site.yml")
    assert found.stdout == predict([hand, hand | {"Sex": "male"}]).stdout


def test_an_id_stays_text_in_a_workbook(predict, hand, tmp_path):
    done = predict([{"id": "=1+1"} | hand, {"id": "007"} | hand], "--out", tmp_path / "out.xlsx")
    cells = next(openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns)
    assert (done.exit_code, done.stdout) == (0, "")
    assert [(cell.value, cell.data_type) for cell in cells] == [("id", "s"), ("=1+1", "s"), ("007", "s")]


@pytest.mark.parametrize(("name", "message"), [("rows.csv", "would replace"), ("out.pdf", "must end in")])
def test_a_wrong_output_is_refused(predict, hand, tmp_path, name, message):
    done = predict([hand], "--out", tmp_path / name)
    assert done.exit_code == 1 and message in done.stderr
    assert "grade" not in (tmp_path / "rows.csv").read_text()


def test_an_absent_response_is_no_missing_input(bundle_of, saved):
    row = pd.read_csv(saved / "diagnosis.csv", dtype=str).head(1)
    said = bundle_of("diagnosis").predict_table(pd.concat([row.assign(DML="NR"), row.assign(DML="")]))["warnings"]
    assert ["DML" in text for text in said] == [False, True]


def test_forecasts_follow_the_last_visit(bundle_of, predict, table_of):
    blank = {item.name: None for item in bundle_of("progression").dictionary.inputs} | {"FSS": None}
    visits = [("a", 0, 15, 36), ("b", 0, 15, 36), ("b", 1, 11, 20), ("c", 0, 900, 36)]
    rows = [dict(zip(("id", "Month", "CSA", "SSS"), visit, strict=True)) | blank for visit in visits]
    done = predict(rows, study="progression")
    table = table_of(done.stdout).set_index("id")
    assert table.filter(regex=r"CSA_\d_forecast").notna().to_numpy().tolist() == [[1, 1, 1], [0, 1, 1], [0, 0, 0]]
    assert (table["CSA_6_low"] < table["CSA_6_forecast"])[:2].all() and (table["CSA_6_forecast"] < table["CSA_6_high"])[
        :2
    ].all()
    assert "FSS was never measured" in table.loc["a", "warnings"] and done.exit_code == 3
    assert "no reasons" in predict(rows, "--explain", study="progression").stderr


def test_predicting_loads_no_training_library(saved):
    script = (
        "import sys; from carpal.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "heavy = {'kedro', 'sklearn', 'scipy', 'matplotlib', 'tensorflow', 'xgboost', 'fastapi'} & set(sys.modules);"
        "sys.exit(str(heavy) if heavy else 0)"
    )
    words = ["predict", saved / "severity.csv", "--model", saved / "severity.carpal", "--explain"]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
