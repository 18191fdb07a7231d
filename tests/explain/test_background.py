import numpy as np
import pandas as pd
import pytest

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.errors import UserError
from carpal.explain.background import WHOLE_COHORT, make_background, typical_hands

INPUTS = (
    Input(name="area"),
    Input(name="pain", kind="integer"),
    Input(name="diabetes", kind="category", levels=("no", "yes")),
    Input(name="site", kind="category", levels=("a", "b", "c")),
)


def table(rows, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    columns = rng.lognormal(2.5, 0.3, rows).round(), rng.integers(0, 4, rows), rng.random(rows) < 0.2
    matrix = np.column_stack([*columns, rng.integers(0, 3, rows)]).astype(float)
    return np.where(rng.random(matrix.shape) < missing, np.nan, matrix)


def holders(row, matrix):
    return sum(np.array_equal(row, record, equal_nan=True) for record in matrix)


@pytest.mark.parametrize("seed", range(12))
def test_centroids_are_large_possible_and_nobodys_record(seed):
    rows = [10, 19, 30, 99, 100, 437][seed % 6]
    matrix = table(rows, seed, missing=0.3 * (seed // 6))
    found = make_background(matrix, INPUTS)
    assert len(found.centroids) == min(10, rows // 10)
    assert found.counts.min() >= 10 and found.counts.sum() == rows
    assert not (found.centroids < np.nanmin(matrix, axis=0)).any()
    assert not (found.centroids > np.nanmax(matrix, axis=0)).any()
    assert not np.nan_to_num(found.centroids[:, 1:] % 1).any()
    assert not any(0 < holders(row, matrix) < 10 for row in found.centroids if not np.isnan(row).all())


def test_the_background_keeps_the_cohorts_means_and_its_rare_categories():
    matrix = table(1000)
    found = make_background(matrix, INPUTS)
    np.testing.assert_allclose(found.weights @ found.centroids, matrix.mean(axis=0), atol=0.15)
    assert found.centroids[:, 2].sum() == 2


def test_separate_groups_get_separate_centroids():
    rng = np.random.default_rng(0)
    matrix = rng.permutation(rng.normal(size=(200, 3)) + np.repeat([0, 100], 100)[:, None])
    centroids = make_background(matrix, [Input(name=name) for name in "abc"]).centroids
    assert sorted(centroids.mean(axis=1).round(-1)) == [0] * 5 + [100] * 5


def test_constant_and_empty_columns_stay_as_they_are():
    matrix = np.column_stack([np.full(40, 0.25), np.full(40, np.nan), np.arange(40) ** 0.5])
    centroids = make_background(matrix, [Input(name=name) for name in "abc"]).centroids
    assert (centroids[:, 0] == 0.25).all() and np.isnan(centroids[:, 1]).all()


def test_too_few_rows_are_refused():
    with pytest.raises(UserError, match="at least 10"):
        make_background(table(9), INPUTS)


def cohort_of(area, outcome):
    dictionary = Dictionary(study="severity", inputs=INPUTS[:1], levels=("low", "mid", "high"))
    rows = np.arange(len(area))
    return Cohort(dictionary, pd.DataFrame({"area": area}), np.array(outcome), rows, rows)


def test_a_typical_hand_is_near_the_median_without_being_that_patient():
    area = np.arange(29.0)
    found = typical_hands(cohort_of(area, [0] * 11 + [1] * 11 + [2] * 7))
    assert list(found) == ["low", "mid"]
    assert [row[0] for row in found.values()] == pytest.approx([5, 16], abs=0.2)
    assert not np.isin(list(found.values()), area).any()


def test_small_levels_leave_one_typical_hand():
    assert list(typical_hands(cohort_of(np.arange(21.0), [0, 1, 2] * 7))) == [WHOLE_COHORT]
