from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from dcurves import dca
from sklearn.metrics import accuracy_score

from carpal.reporting.verdicts import calibration_verdict, decision_verdict, performance_verdict
from carpal.validation import instability
from carpal.validation.impact import confusion_table
from carpal.validation.net_benefit import THRESHOLDS, at_thresholds, decision_table, single_input_predictions
from carpal.validation.performance import calibration_performance, metrics_file, performance, side_by_side
from carpal.validation.predictions import prediction_rows, probabilities_of
from carpal.validation.splits import SplitSettings, plan_splits, splits_of
from carpal.validation.subgroups import group_labels, subgroup_table


@pytest.fixture(scope="module")
def folds(hands):
    return [split for split in splits_of(plan_splits(hands, SplitSettings(), 0), hands) if split.outer]


@pytest.fixture(scope="module")
def alone(hands, folds):
    return single_input_predictions(hands, folds, "CSA")


def told(hands, candidate, share):
    """Predictions that give `share` of their probability to the truth, and spread the rest evenly."""
    probabilities = share * np.eye(3)[hands.outcome] + (1 - share) / 3
    return prediction_rows(hands, candidate, "outer_1_1", np.arange(len(hands)), probabilities)


@pytest.mark.parametrize(("decision", "level"), [("at least moderate", 1), ("severe", 2)])
def test_net_benefit_matches_dcurves(hands, alone, decision, level):
    coarse = alone.assign(p1=(alone["p1"] * 8).round() / 16, p2=(alone["p2"] * 8).round() / 16)  # some at a threshold
    table = decision_table(coarse, hands.dictionary.levels, 50, 0).query("decision == @decision")
    data = pd.DataFrame({"event": (coarse["truth"] >= level) * 1, "risk": probabilities_of(coarse)[:, level:].sum(1)})
    expected = dca(data=data, outcome="event", modelnames=["risk"], thresholds=THRESHOLDS.tolist())
    for ours, theirs in (("CSA alone", "risk"), ("treat_all", "all"), ("treat_none", "none")):
        found = table.loc[table["candidate"] == ours, "net_benefit"].to_numpy()
        assert found == pytest.approx(expected.loc[expected["model"] == theirs, "net_benefit"].to_numpy())
    shown = at_thresholds(table, [0.2]).iloc[0]
    assert shown["treat_all"] == pytest.approx(data["event"].mean() - (1 - data["event"].mean()) / 4)


def test_the_single_input_model_never_sees_its_test_rows(hands, folds, alone):
    outcome, values, (kept, *others) = hands.outcome.copy(), hands.values.copy(), folds[0].test
    outcome[folds[0].test] = 0
    values.loc[others, "CSA"] = 90
    again = single_input_predictions(replace(hands, outcome=outcome, values=values), folds[:1], "CSA")
    assert probabilities_of(again[again["row"] == kept]) == pytest.approx(probabilities_of(alone[alone["row"] == kept]))


def test_small_subgroups_are_neither_scored_nor_named(hands, alone):
    site = pd.Series(np.where(hands.patient < 19, "Dr Secret's clinic", "north"))
    table = subgroup_table(alone, {"site": group_labels(site)}, 20, 50, 0)
    assert "Secret" not in table.to_csv()
    assert table.iloc[-1].drop(["input", "group"]).isna().all()
    north = alone[alone["patient"] >= 19]
    expected = accuracy_score(north["truth"], probabilities_of(north).argmax(axis=1))
    assert table.set_index("group").loc["north", "accuracy"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 3, 4, 5, np.nan], ["up to 3"] * 3 + ["over 3"] * 2 + ["missing"]),
        ([1, 2, 3, 4, *[9] * 5], ["up to 4"] * 4 + ["over 4"] * 5),
        ([0.0, 1.0, 1.0], ["0", "1", "1"]),
        (["missing", None, "b"], ["missing", "missing", "b"]),
    ],
)
def test_group_labels(values, expected):
    assert group_labels(pd.Series(values)).tolist() == expected


def test_a_resample_keeps_patients_whole_and_every_level(hands):
    outcome = np.minimum(hands.outcome, 1)
    outcome[:2] = 2
    for seed in range(20):
        rows = instability.resampled_rows(replace(hands, outcome=outcome), seed)
        times = pd.Series(np.bincount(rows, minlength=len(hands))).groupby(hands.patient)
        assert set(outcome[rows]) == {0, 1, 2}
        assert (times.nunique() == 1).all() and times.first().sum() == hands.patients and times.first().max() > 1


def test_instability_is_the_sampling_error_of_a_mean(hands):
    def refit(rows, seed):
        mean = hands.values["Age"].to_numpy()[rows].mean() / 200
        return SimpleNamespace(predict=lambda matrix: np.tile([1 - mean, mean, 0], (len(matrix), 1)))

    final = refit(np.arange(len(hands)), 0).predict(hands.matrix)
    refitted = instability.refitted_predictions(hands, refit, 150, 0)
    found = instability.instability_table(final, refitted, hands.dictionary.levels).iloc[0]
    error = np.sqrt(((final[0, 1] - hands.values["Age"] / 200).groupby(hands.patient).sum() ** 2).sum()) / len(hands)
    assert found["mean_shift"] == pytest.approx(error * np.sqrt(2 / np.pi), rel=0.25)
    assert found["percent_changed"] == 0
    assert instability.instability_table(final, refitted[:0], hands.dictionary.levels).empty


@pytest.mark.parametrize(("share", "words"), [(0.6, "It beats"), (0.5, "not clearly better"), (0.4, "is worse than")])
def test_the_verdict_follows_the_paired_log_loss(hands, share, words):
    both = pd.concat([told(hands, "stack", share), told(hands, "regression", 0.5)])
    metrics, against = metrics_file(hands, performance(both, 50, 0)), side_by_side(both, "stack", "regression", 50, 0)
    assert words in performance_verdict(metrics, against, confusion_table(both, hands.dictionary.levels), "stack")


def test_the_other_verdicts(hands, alone):
    levels, sharp = hands.dictionary.levels, probabilities_of(alone) ** 5
    extreme = alone.assign(**dict(zip(["p0", "p1", "p2"], sharp.T / sharp.sum(axis=1), strict=True)))
    assert "too extreme for 'mild'" in calibration_verdict(calibration_performance(extreme, levels, 50, 0))
    perfect = told(hands, "stack", 1)
    assert "cannot estimate" in calibration_verdict(calibration_performance(perfect, levels, 50, 0))
    assert "from 1% to 90% for 'severe'" in decision_verdict(decision_table(perfect, levels, 50, 0))
    assert "at no threshold for 'severe'" in decision_verdict(decision_table(told(hands, "stack", 0), levels, 50, 0))
