import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from carpal import load_model
from carpal.cohorts.reading import cohort_from_frame, read_cohort
from carpal.cohorts.simulated.diagnosis import simulate
from carpal.diagnosis.fitting import validate_baselines, validate_networks
from carpal.diagnosis.settings import ComparisonSettings, NetworkSettings, PreparationSettings
from carpal.diagnosis.wording import inputs_verdict, methods
from carpal.fitted.archive import read_archive
from carpal.validation.predictions import in_splits, join_predictions
from carpal.validation.splits import SplitSettings, plan_splits


def cross_validate(cohort, network):
    plan = plan_splits(cohort, SplitSettings(holdout=0), 0)
    preparation, comparison = PreparationSettings(), ComparisonSettings(optimisers=())
    return join_predictions(
        validate_networks(cohort, plan, preparation, network, comparison, 0).predictions,
        validate_baselines(cohort, plan, preparation, comparison),
    )


def aucs(predictions):
    return {name: roc_auc_score(part["truth"], part["p1"]) for name, part in predictions.groupby("candidate")}


def test_a_run_leaves_metrics_and_a_bundle_that_agree_with_its_fits(quick_run, clinic):
    metrics = json.loads(next(quick_run.rglob("diagnosis_metrics.json")).read_text())
    expected = aucs(in_splits(pd.read_parquet(quick_run / "03_models/diagnosis_predictions.parquet")))
    assert {"dnn", "dnn_without_history", "dnn_without_tests", "regression", "cts6", "csa_over_11"} <= set(expected)
    assert {name: scores["roc_auc"]["value"] for name, scores in metrics["models"].items()} == pytest.approx(expected)
    assert metrics["cohort"]["simulated"]

    fitted = read_archive(quick_run / "03_models/diagnosis_model.zip")
    bundle = load_model(next(quick_run.rglob("diagnosis.carpal")))
    with pytest.warns(match="simulated"):
        np.testing.assert_allclose(bundle.predict_proba(simulate(0)), fitted.predict(clinic.matrix))


def test_the_methods_tell_only_what_ran(clinic):
    def told(candidates, **network):
        settings = SplitSettings(), PreparationSettings(), NetworkSettings(**network), ComparisonSettings()
        return methods(clinic, pd.DataFrame({"candidate": candidates}), *settings)

    full, plain = told(["dnn", "cts6", "csa_over_9"]), told(["dnn"], bags=0, l2=0.1, optimiser="sgd")
    for words in ("bootstrap", "stopped after", "CTS-6", "9 and 11 mm²", "penalty of 0.01", "with Adam"):
        assert words in full and words not in plain
    assert "with SGD" in plain


@pytest.mark.parametrize(("low", "high", "words"), [(0.01, 0.1, "lower"), (-0.1, -0.01, "higher"), (-1, 1, "no clear")])
def test_the_verdict_follows_the_paired_interval(low, high, words):
    metrics = {"models": {"dnn_without_tests": {"roc_auc": {"value": 0.8}}}}
    gains = pd.DataFrame({"candidate": ["dnn_without_tests"], "roc_auc_low": low, "roc_auc_high": high})
    assert words in inputs_verdict(metrics, gains)


@pytest.mark.slow
def test_thirty_rows_with_more_columns_and_a_rare_class_get_probabilities(brief):
    frame = simulate(3).groupby("CTS").head(23).sort_values("CTS").head(30)
    cohort = cohort_from_frame(frame.assign(Grip=20.0, Smoking=np.nan), "diagnosis")
    predictions = cross_validate(cohort, brief)
    assert np.bincount(cohort.outcome).tolist() == [23, 7]
    assert predictions["p1"].between(0, 1).all()
    assert aucs(predictions)["regression"] > 0.6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "outcome", "floor"),
    [
        ("pima_diabetes", "{column: diabetes_5y, levels: [neg, pos]}", 0.82),
        ("glaucoma", "{column: Class, levels: [normal, glaucoma]}", 0.88),
    ],
)
def test_the_default_network_keeps_up_with_regression_on_real_tables(real_data, tmp_path, name, outcome, floor):
    (dictionary := tmp_path / "dictionary.yml").write_text(f"outcome: {outcome}")
    cohort = read_cohort(real_data / "binary" / f"{name}.csv", "diagnosis", dictionary)
    auc = aucs(cross_validate(cohort, NetworkSettings()))
    assert auc["dnn"] >= max(floor, auc["regression"] - 0.015)


def test_a_large_cohort_gets_fewer_bags_and_never_more_than_were_asked_for():
    assert [NetworkSettings().for_cohort(rows).bags for rows in (160, 2000, 5000, 10**6)] == [10, 10, 4, 2]
    assert [NetworkSettings(bags=bags).for_cohort(10**6).bags for bags in (0, 1)] == [0, 1]
