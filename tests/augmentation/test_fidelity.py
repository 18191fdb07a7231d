from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from carpal.augmentation import fidelity
from carpal.augmentation.fidelity import REAL, Sample, Trial
from carpal.reporting.figures import augmentation as figures
from carpal.validation.splits import SplitSettings, plan_splits


def trial_of(cohort, **settings):
    return Trial.run(cohort, plan_splits(cohort, SplitSettings(**settings), 0), 0)


def test_stages_add_up_and_say_which_sampler_is_in_use(hands):
    table = fidelity.stage_counts(trial_of(hands), "smote", features=55).set_index("stage")
    counts = table.filter(like=" rows")
    assert (
        counts.loc["Training rows"].add(counts.loc["Held out for testing"]).tolist()
        == np.bincount(hands.outcome).tolist()
    )
    assert set(counts.loc["After feature engineering"]) == {counts.loc["Training rows"].max()}
    assert table["note"].str.endswith("; in use").tolist() == (table.index == "After SMOTE").tolist()

    unsampled = fidelity.stage_counts(trial_of(hands, holdout=0), "none", features=55)
    assert unsampled["rows"].iloc[-1] == len(hands)


def test_real_rows_are_weighted_to_the_synthetic_case_mix(hands):
    samples = trial_of(hands).samples
    real = np.bincount(samples[REAL].labels, samples[REAL].weights)
    assert real == pytest.approx(np.bincount(samples["adasyn"].labels))


def test_gaps_and_correlations_match_scipy_on_repeated_rows(hands):
    weights = 1 + np.arange(100) % 3
    real, made = hands.matrix[:100], hands.matrix[95:]
    samples = {
        REAL: Sample(real, hands.outcome[:100], weights.astype(float)),
        "smote": Sample(made, hands.outcome[95:], np.ones(len(made))),
    }
    trial, repeated = replace(trial_of(hands), samples=samples), np.repeat(real, weights, axis=0)

    by_input = fidelity.input_fidelity(trial)
    assert by_input["gap"].tolist() == pytest.approx(stats.ks_2samp(repeated, made, method="asymp").statistic)
    assert by_input["sd_ratio"].tolist() == pytest.approx(made.std(axis=0) / repeated.std(axis=0))
    assert fidelity.correlation_pairs(trial)["real"].tolist() == pytest.approx(
        np.corrcoef(repeated.T)[np.triu_indices(11, 1)]
    )
    assert fidelity.fidelity_summary(trial, by_input, "none")["exact_copies"].item() == 5


def test_equal_classes_leave_nothing_to_compare(hands):
    rows = slice(240)
    equal = replace(hands, values=hands.values[rows], outcome=np.arange(240) % 3, patient=hands.patient[rows])
    trial = trial_of(equal, holdout=0)
    assert fidelity.fidelity_summary(trial, fidelity.input_fidelity(trial), "adasyn").empty
    assert figures.distribution_figure(fidelity.distributions(trial), hands.dictionary) is None
    assert figures.correlation_pairs_figure(fidelity.correlation_pairs(trial)) is None
    assert figures.projection_figure(fidelity.projections(trial, 0)) is None


@pytest.mark.filterwarnings("error")
def test_missing_and_constant_columns_leave_the_summary_whole(hands):
    values = hands.values.assign(Age=np.nan, BMI=20.1, CSA=hands.values["CSA"].where(hands.outcome == 0))
    trial = trial_of(replace(hands, values=values))
    assert pd.notna(fidelity.fidelity_summary(trial, fidelity.input_fidelity(trial), "none")).all(axis=None)
    assert np.isfinite(fidelity.projections(trial, 0)[["x", "y"]]).all(axis=None)
