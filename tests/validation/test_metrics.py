import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn import metrics as sk

from carpal.validation import curves
from carpal.validation.bootstrap import bootstrap, patient_weights
from carpal.validation.calibration import SPAN, calibration_error, calibration_line, calibration_smoother
from carpal.validation.impact import confusion_table, impact_table
from carpal.validation.metrics import once, score, weighted_scores
from carpal.validation.performance import (
    level_performance,
    metrics_file,
    paired_difference,
    performance,
)

GRADES = ("mild", "moderate", "severe")


def draw(rows, levels, seed=0):
    """Calibrated probabilities, coarse enough to have ties, with every level present."""
    random = np.random.default_rng(seed)
    probabilities = (random.multinomial(12, random.dirichlet(np.ones(levels), rows)) + 0.25) / (12 + levels / 4)
    truth = random.multinomial(1, probabilities).argmax(axis=1)
    truth[:levels] = range(levels)
    return truth, probabilities


def table(truth, probabilities, candidate="stack", split="outer_1_1", patient=None):
    rows = np.arange(len(truth))
    known = {"candidate": candidate, "split": split, "row": rows, "patient": rows if patient is None else patient}
    return pd.DataFrame(known | {"truth": truth} | {f"p{level}": p for level, p in enumerate(probabilities.T)})


def from_confusion(matrix):
    cells = np.repeat(np.arange(np.size(matrix)), np.ravel(matrix))
    return cells // len(matrix), np.eye(len(matrix))[cells % len(matrix)]


@settings(max_examples=12, deadline=None, derandomize=True)
@given(levels=st.integers(2, 7), rows=st.integers(10, 150), seed=st.integers(0, 999))
def test_weighted_scores_match_scikit_learn(levels, rows, seed):
    truth, probabilities = draw(rows, levels, seed)
    weights = np.random.default_rng(seed).integers(0, 4, (rows, 2)).astype(float)
    weights[:levels] = 1
    called, indicator, w = probabilities.argmax(axis=1), np.eye(levels)[truth], {"sample_weight": weights[:, 1]}
    labels = {"zero_division": 0, **w}
    precision, recall, f1, _ = sk.precision_recall_fscore_support(truth, called, **labels)
    expected = {
        "accuracy": sk.accuracy_score(truth, called, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, called, **w),
        "precision_macro": precision.mean(),
        "recall_macro": recall.mean(),
        "f1_macro": f1.mean(),
        "roc_auc": sk.roc_auc_score(indicator, probabilities, **w),
        "pr_auc": sk.average_precision_score(indicator, probabilities, **w),
        "mcc": sk.matthews_corrcoef(truth, called, **w),
        "kappa": sk.cohen_kappa_score(truth, called, **w),
        "quadratic_kappa": sk.cohen_kappa_score(truth, called, weights="quadratic", **w),
        "log_loss": sk.log_loss(truth, probabilities, **w),
        "brier": sk.brier_score_loss(truth, probabilities, **w),
    }
    if levels == 2:
        expected |= {"precision": precision[1], "recall": recall[1], "f1": f1[1]}
        expected |= {"specificity": recall[0], "npv": precision[0]}
        expected["pr_auc"] = sk.average_precision_score(truth, probabilities[:, 1], **w)
    found = {name: values[1] for name, values in weighted_scores(truth, probabilities, weights).items()}
    assert found == pytest.approx(expected)


def test_table_8_of_the_severity_paper():
    found = score(*from_confusion([[92, 9, 0], [9, 88, 5], [0, 4, 98]]))
    printed = {"accuracy": 0.9115, "precision_macro": 0.9112, "recall_macro": 0.9115, "f1_macro": 0.9113}
    printed |= {"balanced_accuracy": 0.9115, "mcc": 0.8672, "kappa": 0.8672}
    assert {name: round(found[name], 4) for name in printed} == printed


def test_tables_9_and_13_of_the_severity_paper():
    predictions = table(*from_confusion([[94, 7, 0], [15, 84, 3], [3, 4, 95]]))
    by_level = level_performance(predictions, GRADES, 50, 0)[["precision", "recall", "f1"]]
    assert by_level.round(3).to_numpy().tolist() == [[0.839, 0.931, 0.883], [0.884, 0.824, 0.853], [0.969, 0.931, 0.95]]
    impact = impact_table(predictions, GRADES, 50, 0).set_index("result")
    assert impact["count"].tolist()[:5] == [273, 29, 3, 3, 0]
    assert impact["percent"].round(1).tolist()[:5] == [89.5, 9.5, 1.0, 1.0, 0.0]
    assert impact.loc["Every false 'severe'", "count"] == 3  # moderate hands, which the paper does not count


def test_an_absent_level_is_left_out_of_macro_scores():
    truth, probabilities = draw(200, 3)
    kept = truth != 1
    truth, probabilities = truth[kept], probabilities[kept]
    found = score(truth, probabilities)
    areas = [sk.roc_auc_score(truth == level, probabilities[:, level]) for level in (0, 2)]
    assert found["roc_auc"] == pytest.approx(np.mean(areas))
    recall = sk.recall_score(truth, probabilities.argmax(axis=1), labels=[0, 2], average="macro")
    assert found["balanced_accuracy"] == pytest.approx(recall)
    assert set(curves.roc_table(table(truth, probabilities), GRADES)["level"]) == {"mild", "severe"}


@pytest.mark.filterwarnings("error")
def test_the_metrics_file_is_strict_json_even_for_one_level():
    class Cohort(SimpleNamespace):
        def __len__(self):
            return 20

    scores = performance(table(np.zeros(20, dtype=int), draw(20, 2)[1]), 50, 0)
    text = json.dumps(metrics_file(Cohort(patients=20, simulated=True), scores), allow_nan=False)
    models = json.loads(text)["models"]
    assert "roc_auc" not in models["stack"]
    assert set(models["stack"]["accuracy"]) == {"value", "low", "high"}


def test_a_resample_draws_whole_patients():
    patient = np.array([7, 3, 7, 9, 3, 4])
    (weights,) = patient_weights(patient, 100, 0)
    assert (weights[0] == weights[2]).all() and (weights[1] == weights[4]).all()
    assert (weights[[0, 1, 3, 5]].sum(axis=0) == 4).all()


def test_the_interval_of_accuracy_is_near_the_binomial_one():
    truth, probabilities = draw(600, 3)
    found = performance(table(truth, probabilities), 2000, 0).set_index("metric").loc["accuracy"]
    exact = binomtest(int((probabilities.argmax(axis=1) == truth).sum()), 600).proportion_ci(method="wilson")
    assert [found["low"], found["high"]] == pytest.approx(list(exact), abs=0.006)


def test_repeated_folds_add_neither_rows_nor_certainty():
    first = table(*draw(100, 3))
    repeated = pd.concat([first, first.assign(split="outer_2_1")])
    pd.testing.assert_frame_equal(performance(repeated, 100, 0), performance(first, 100, 0))
    pd.testing.assert_frame_equal(confusion_table(repeated, GRADES), confusion_table(first, GRADES))


def test_a_perfect_score_keeps_an_interval():
    found = performance(table(*from_confusion([[30, 0], [0, 10]])), 50, 0).set_index("metric")["low"]
    assert found["accuracy"] == pytest.approx(binomtest(40, 40).proportion_ci().low)
    assert found["recall"] == pytest.approx(binomtest(10, 10).proportion_ci().low)


def test_a_paired_difference_sees_a_small_steady_gap():
    truth, probabilities = draw(300, 3)
    helped = 0.99 * probabilities + 0.01 * np.eye(3)[truth]
    both = pd.concat([table(truth, helped), table(truth, probabilities, "regression").iloc[::-1]])
    gap = paired_difference(both, "stack", ["regression"], 200, 0).set_index("metric").loc["log_loss"]
    assert gap["value"] == pytest.approx(sk.log_loss(truth, helped) - sk.log_loss(truth, probabilities))
    assert gap["low"] < gap["value"] < gap["high"] < 0 and gap["p"] < 0.02
    with pytest.raises(ValueError, match="same rows"):
        paired_difference(both.iloc[1:], "stack", ["regression"], 50, 0)


@pytest.mark.parametrize(("shift", "sharpness"), [(0, 1), (1.5, 4), (-3, 0.3)])
def test_calibration_intercept_and_slope_match_statsmodels(shift, sharpness):
    truth, probabilities = draw(400, 2)
    odds = shift + sharpness * logit(probabilities[:, 1]) / 1.5
    (weights,) = patient_weights(np.arange(400), 3, 0)
    found = calibration_line(truth == 1, expit(odds), weights)
    common = {"family": sm.families.Binomial(), "freq_weights": weights[:, 2]}
    assert found["slope"][2] == pytest.approx(sm.GLM(truth, sm.add_constant(odds), **common).fit().params[1])
    in_the_large = sm.GLM(truth, np.ones(400), offset=odds, **common).fit(start_params=[-shift])
    assert found["intercept"][2] == pytest.approx(in_the_large.params[0], abs=1e-6)


@pytest.mark.filterwarnings("error")
def test_a_slope_that_does_not_exist_is_not_reported():
    event = np.arange(40) >= 20
    for risk in (np.linspace(0.05, 0.95, 40), np.full(40, 0.3), event * 1.0):
        found = bootstrap(lambda weights, risk=risk: calibration_line(event, risk, weights), np.arange(40), 50, 0)
        assert np.isnan(list(found["slope"].interval().values())).all()


def test_calibration_error_by_hand():
    risk = np.repeat([0.25, 0.85], [4, 6])  # observed: 2 of 4, and 6 of 6
    event = np.arange(10) >= 2
    found = [calibration_error(*level, once(risk))[0] for level in ((event, risk), (~event, 1 - risk))]
    assert found == pytest.approx([0.4 * 0.25 + 0.6 * 0.15] * 2)


def test_the_smooth_curve_is_lowess():
    random = np.random.default_rng(0)
    risk, grid = random.random(300), np.linspace(0.1, 0.9, 9)
    event = random.random(300) < risk**2
    expected = sm.nonparametric.lowess(event, risk, frac=SPAN, it=0, xvals=grid).clip(0, 1)
    assert calibration_smoother(event, risk, grid)(once(risk))["observed"][:, 0] == pytest.approx(expected, abs=1e-6)


def test_the_areas_under_the_stored_curves_are_the_scores():
    truth, probabilities = draw(500, 2)
    predictions, found = table(truth, probabilities), score(truth, probabilities)
    roc = curves.roc_table(predictions, ("no", "yes"))
    assert sk.auc(roc["false_positive_rate"], roc["sensitivity"]) == pytest.approx(found["roc_auc"], abs=0.003)
    precision = curves.precision_recall_table(predictions, ("no", "yes"))["precision"]
    assert precision.mean() == pytest.approx(found["pr_auc"], abs=0.003)
