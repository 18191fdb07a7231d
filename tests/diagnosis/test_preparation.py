import numpy as np
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from carpal.cohorts.inputs import NO_YES, Input
from carpal.diagnosis.preparation import RIDGE, fit_mice, fit_preparation, widest
from carpal.diagnosis.settings import PreparationSettings

NAN = np.nan


def numbers(count):
    return [Input(name=f"x{position}") for position in range(count)]


def prepare(matrix, inputs, **settings):
    return fit_preparation(matrix, inputs, range(len(inputs)), PreparationSettings(**settings))


def correlated(seed, rows=150, columns=5, missing=0.1):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(rows, 1)) + 0.7 * rng.normal(size=(rows, columns))
    return np.where(rng.random(table.shape) < missing, NAN, table)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_mice_matches_scikit_learn_on_training_and_new_rows():
    table, new = correlated(0), correlated(1, missing=0.3)
    oracle = IterativeImputer(Ridge(RIDGE), max_iter=40, tol=0, imputation_order="roman").fit(table)
    mice = fit_mice(table, rounds=40, predictors=4)
    for rows in (table, new[~np.isnan(new).all(axis=1)]):
        np.testing.assert_allclose(mice.complete(rows), oracle.transform(rows), atol=1e-4)


@pytest.mark.parametrize(("scaling", "oracle"), [("z_score", StandardScaler), ("min_max", MinMaxScaler)])
def test_scaling_matches_scikit_learn(scaling, oracle):
    table, new = 50 + 9 * correlated(0, missing=0), 50 + 20 * correlated(1, missing=0)
    prepared = prepare(table, numbers(5), scaling=scaling).apply(new)
    np.testing.assert_allclose(prepared, oracle().fit(table).transform(new), atol=1e-12)


def test_a_gap_stays_visible():
    table = correlated(0)
    np.testing.assert_array_equal(prepare(table, numbers(5)).apply(table)[:, 5:], np.isnan(table))


def test_an_absent_response_is_the_worst_value_and_is_not_imputed():
    flag = Input(name="NR", kind="category", levels=NO_YES, derive="absent", parts=("DSL", "SCV"))
    inputs = [Input(name="DSL", unit="ms"), Input(name="SCV", unit="m/s"), Input(name="Age"), flag]
    table = np.column_stack([[4, 50, 50] + [0.5, 6, 9] * correlated(0, columns=3, missing=0.05), np.zeros(150)])
    # Even when training saw no absent response, and whatever the other inputs suggest.
    preparation = prepare(table, inputs)
    young, old, unmeasured = preparation.apply(np.array([[NAN, NAN, 20, 1], [NAN, NAN, 80, 1], [NAN, NAN, 50, 0]]))
    np.testing.assert_allclose([young[:2], old[:2]], [[3, -3], [3, -3]])
    assert np.abs(unmeasured[:2]).max() < 0.5
    assert (young[4:6].tolist(), unmeasured[4:6].tolist()) == ([0, 0], [1, 1])


def test_inputs_that_are_left_out_inform_no_imputed_value():
    table = correlated(0)
    changed = np.column_stack([table[:, :3], correlated(1)[:, 3:]])
    first, second = (
        fit_preparation(rows, numbers(5), [0, 1, 2], PreparationSettings()).apply(rows) for rows in (table, changed)
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("seed", range(25))
def test_any_table_gives_finite_rows_that_do_not_depend_on_each_other(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(2, 30), rng.integers(1, 40)
    levels = rng.integers(0, 5, columns)
    inputs = [
        Input(name=f"x{place}", kind="category", levels=tuple("abcd"[:count])) if count else Input(name=f"x{place}")
        for place, count in enumerate(levels)
    ]
    table = np.where(levels, rng.integers(0, np.maximum(levels, 1), (2 * rows, columns)), rng.normal(size=columns))
    table += (levels == 0) * rng.choice([0, 1e-6, 1e6], columns) * rng.normal(size=table.shape)
    table[rng.random(table.shape) < rng.choice([0, 0.3, 1], columns)] = NAN
    preparation = prepare(table[:rows], inputs, scaling=["z_score", "min_max"][seed % 2])
    prepared = preparation.apply(table)
    assert np.isfinite(prepared).all() and prepared.shape[1] <= widest(inputs)
    np.testing.assert_allclose(preparation.apply(table[-1:]), prepared[-1:], atol=1e-9)


def test_a_column_that_never_varied_in_training_is_ignored():
    table = np.column_stack([correlated(0, missing=0), np.full(150, 0.1)])
    new = table.copy()
    new[:, -1], new[::2, 0], table[::2, 0] = 1e6, NAN, NAN
    preparation = prepare(table, numbers(6))
    np.testing.assert_allclose(preparation.apply(new), preparation.apply(table), atol=1e-9)
