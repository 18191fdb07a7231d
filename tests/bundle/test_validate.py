import json
import re
import shutil
import subprocess
import sys
from importlib import import_module
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from sklearn.metrics import log_loss, roc_auc_score

from carpal import load_model
from carpal.app.api import create_app
from carpal.bundle.external import validate
from carpal.cohorts.reading import cohort_from_frame
from carpal.errors import UserError
from carpal.reporting.external import summary, validation_document
from carpal.reporting.html import to_html

pytestmark = pytest.mark.filterwarnings("ignore::carpal.bundle.SimulatedModelWarning")


def simulate(study, patients):
    return import_module(f"carpal.cohorts.simulated.{study}").simulate(11, patients=patients)


def validated(bundle, frame, recalibrate=False):
    return validate(bundle, cohort_from_frame(frame, bundle.dictionary.study, bundle.dictionary), recalibrate, 50)


def assert_no_nan(page):
    assert not re.search(r"\b(nan|NaN|None)\b", re.sub(r'base64,[^"]*|<style.*?</style>', "", page, flags=re.S))


@pytest.mark.parametrize("study", ["severity", "progression", pytest.param("diagnosis", marks=pytest.mark.slow)])
def test_the_command_writes_aggregates_and_a_new_bundle_beside_the_old(study, carpal, saved, tmp_path):
    model, frame = shutil.copy(saved / f"{study}.carpal", tmp_path), simulate(study, 60)
    frame.assign(Patient="MARKER" + frame["Patient"], Notes="MARKER text").to_csv(tmp_path / "site.csv", index=False)
    (tmp_path / f"{study}_recalibrated.carpal").write_text("in use")
    out = tmp_path / "out"
    done = carpal("validate", tmp_path / "site.csv", "--model", model, "--out", out, "--recalibrate", "--resamples", 50)
    assert done.exit_code == 0 and "Too few" in done.stdout and "simulated" in done.stdout

    assert (tmp_path / f"{study}.carpal").read_bytes() == (saved / f"{study}.carpal").read_bytes()
    assert (tmp_path / f"{study}_recalibrated.carpal").read_text() == "in use"
    path = tmp_path / f"{study}_recalibrated_2.carpal"
    new, metrics = load_model(path), json.loads((out / "validation_metrics.json").read_text())
    assert metrics["cohort"]["patients"] == 60 and new.simulated
    for name, figures in new.figures.items():
        assert figures == metrics["models"][name.replace(new.model_name, "recalibrated")]
    assert "recalibrated at another site" in TestClient(create_app(new), base_url="http://localhost").get("/").text

    page = (out / "validation_report.html").read_text(encoding="utf-8")
    word = ZipFile(out / "validation_report.docx").read("word/document.xml").decode()
    assert "MARKER" not in page + word + done.output + str(metrics) + ZipFile(path).read("content.json").decode()
    assert_no_nan(page)


def test_scores_match_scikit_learn_and_a_shifted_case_mix_shows(severity):
    frame = simulate("severity", 300).query("Age >= 60")
    found, probabilities = validated(severity, frame), severity.predict_proba(frame)
    scores = found.metrics["models"]["stack"]
    assert scores["log_loss"]["value"] == pytest.approx(log_loss(frame["Severity"], probabilities))
    assert scores["roc_auc"]["value"] == pytest.approx(
        roc_auc_score(frame["Severity"], probabilities, multi_class="ovr")
    )
    age, here = severity.case_mix.inputs[0], frame["Age"]
    difference = found.tables["case_mix"].set_index("characteristic").loc["Age (years)", "difference"]
    assert difference == pytest.approx((here.mean() - age.mean) / np.sqrt((here.var() + age.sd**2) / 2), abs=0.01)
    assert "Age (years) +" in dict(summary(found))["Case mix"]


def test_a_recalibrated_bundle_predicts_better_at_its_site(severity, tmp_path):
    frame = simulate("severity", 1200)
    referred = frame[(frame["Severity"] != "mild") | (np.arange(len(frame)) % 5 == 0)]
    update = validated(severity, referred[:500], recalibrate=True).update
    update.bundle.save(tmp_path / "new.carpal")
    new, later = load_model(tmp_path / "new.carpal"), referred[500:]
    before, after = (log_loss(later["Severity"], model.predict_proba(later)) for model in (severity, new))
    assert after < before - 0.05
    table = new.predict_table(later)
    assert (
        np.mean([true in grades for true, grades in zip(later["Severity"], table["plausible_grades"], strict=True)])
        > 0.85
    )


@pytest.mark.parametrize("kept", [("mild", "moderate"), pytest.param(("mild",), marks=pytest.mark.slow)])
def test_an_absent_grade_and_a_blank_column_are_survived_and_named(severity, kept):
    frame = simulate("severity", 100).assign(PB=np.nan)
    found = validated(severity, frame[frame["Severity"].isin(kept)], recalibrate=True)
    page = to_html(validation_document(found)).decode()
    assert any(caution.startswith("No row is") and "'severe'" in caution for caution in found.cautions)
    assert "No row has PB" in page and json.dumps(found.metrics, allow_nan=False)
    assert_no_nan(page)
    np.testing.assert_array_equal(found.update.bundle.conformal.thresholds[:, 2], severity.conformal.thresholds[:, 2])


def test_the_training_rows_are_no_external_validation(severity, hands):
    own = severity.replace(provenance={"fingerprint": hands.fingerprint})
    assert "not an external validation" in validate(own, hands, resamples=50).cautions[0]
    with pytest.raises(UserError, match="these very rows"):
        validate(own, hands, recalibrate=True)


@pytest.mark.parametrize(("patients", "message"), [(3, "at least 10 patients"), (15, "too few to recalibrate")])
def test_too_few_patients_are_refused(severity, patients, message):
    with pytest.raises(UserError, match=message):
        validated(severity, simulate("severity", 60).drop_duplicates("Patient").head(patients), recalibrate=True)


@pytest.mark.slow
def test_a_real_model_serves_other_patients_from_a_bare_folder(real_data, tmp_path, table_of):
    def carpal(folder, *words):
        command = [sys.executable, "-c", "from carpal.cli import main; main()", *words]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout

    hands = pd.read_csv(real_data / "cts" / "park2021.csv")
    patient = hands.groupby(["Age", "BMI", "Sex"]).ngroup()
    trains = np.random.default_rng(0).random(patient.max() + 1)[patient] < 0.7
    (site := tmp_path / "site").mkdir()
    hands[trains].to_csv(tmp_path / "first.csv", index=False)
    hands[~trains].to_csv(site / "second.csv", index=False)
    carpal(tmp_path, "run", "--to-outputs", "severity_bundle", "--params", "severity.file=first.csv,output_dir=out")
    bundle = load_model(shutil.copy(tmp_path / "out" / "07_deliverables" / "severity.carpal", site))

    table = table_of(carpal(site, "predict", "second.csv", "--model", "severity.carpal"))
    np.testing.assert_allclose(table.filter(regex="^p_"), bundle.predict_proba(hands[~trains]), atol=1e-8)
    carpal(site, "validate", "second.csv", "--model", "severity.carpal", "--out", "report")
    assert (
        json.loads((site / "report" / "validation_metrics.json").read_text())["models"]["stack"]["roc_auc"]["value"]
        > 0.84
    )
    conformal = bundle.conformal
    row = conformal.position(90)
    assert conformal.coverage[row] >= 0.87 and conformal.coverage_by_grade[row].min() >= 0.85
    assert conformal.mean_size[row] <= 2
