"""Expected sizes are the worked examples of the authors' own R packages, pmsampsize and multsampsize."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from carpal.cohorts.reading import cohort_from_frame
from carpal.validation.sample_size import CAUTIOUS, continuous_criteria, graded_criteria, largest_r2, sample_size


def test_rileys_binary_criteria():
    assert graded_criteria([53, 47], 30, {(0, 1): 0.1845}, 0.1845) == ({(0, 1): 1308}, 709, 383)
    assert graded_criteria([826, 174], 24, {(0, 1): 0.288}, 0.288) == ({(0, 1): 623}, 662, 221)


def test_rileys_continuous_criteria():
    assert continuous_criteria(25, 0.2) == (918, 401, 259)


def test_pates_criteria():
    tumours = [2557, 186, 176, 467, 120]
    assert graded_criteria(tumours, 17, {(2, 4): 0.128}, 0.15 * largest_r2(tumours)) == ({(2, 4): 13136}, 1477, 524)
    counts = np.array([50, 100, 150])
    pairwise = {pair: 0.15 * largest_r2(counts[list(pair)]) for pair in combinations(range(3), 2)}
    overfitting, optimism, _ = graded_criteria(counts.tolist(), 17, pairwise, 0.15 * largest_r2(counts))
    assert (max(overfitting.values()), optimism) == (2660, 714)


def cohort_of(rows, columns, strength):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    frame["y"] = (strength * frame["x0"] + random.logistic(size=rows) > 0).astype(int)
    return cohort_from_frame(frame, "diagnosis", {"outcome": {"column": "y", "levels": [0, 1]}})


def test_the_cohorts_own_r2_is_that_of_a_logistic_regression():
    cohort = cohort_of(600, 6, 1.0)
    fit = sm.Logit(cohort.outcome, sm.add_constant(cohort.matrix)).fit(disp=False)
    r2, counts = (1 - np.exp(-fit.llr / 600)) * (1 - 6 / fit.llr), np.bincount(cohort.outcome).tolist()
    table, verdict = sample_size(cohort)
    for column, fit in (("rows_at_own_fit", r2), ("rows_at_cautious_fit", CAUTIOUS * largest_r2(counts))):
        overfitting, *others = graded_criteria(counts, 6, {(0, 1): fit}, fit)
        assert table[column].tolist() == pytest.approx([overfitting[0, 1], *others], rel=0.01)
    assert verdict.startswith("The sample is large enough")


@pytest.mark.parametrize(("rows", "columns", "strength"), [(30, 80, 1.0), (40, 30, 0.0), (500, 3, 0.0)])
def test_no_signal_or_too_many_columns_is_too_small(rows, columns, strength):
    table, verdict = sample_size(cohort_of(rows, columns, strength))
    assert table["rows_at_own_fit"].max() > rows and verdict.startswith("The sample is too small")
