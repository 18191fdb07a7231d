import numpy as np
import pytest

from carpal.cohorts.inputs import Input
from carpal.explain.lime import Lime

INPUTS = (
    Input(name="CSA", label="Area", unit="mm²"),
    Input(name="Site", kind="category", levels=("a", "b", "c")),
    Input(name="PB"),
    Input(name="Noise"),
)
RANDOM = np.random.default_rng(0)
MATRIX = np.column_stack(
    [
        RANDOM.permutation(401) / 10,  # quartiles 10, 20 and 30
        RANDOM.integers(0, 3, 401),
        np.where(RANDOM.random(401) < 0.3, np.nan, RANDOM.normal(size=401)),
        RANDOM.normal(size=401),
    ]
)
HAND = np.array([35, 1, np.nan, 0.1])


def lime_of(score, samples=5000):
    return Lime.around(lambda rows: np.column_stack([-score(rows), score(rows)]), MATRIX, INPUTS, samples, seed=0)


def test_a_model_made_of_the_hands_conditions_is_recovered():
    lime = lime_of(lambda rows: 0.1 + 0.4 * (rows[:, 0] > 30) - 0.2 * (rows[:, 1] == 1) + 0.3 * np.isnan(rows[:, 2]))
    local = lime.explain(HAND, 1)
    assert [local.intercept, *local.weights] == pytest.approx([0.1, 0.4, -0.2, 0.3, 0], abs=0.005)
    assert local.r2 > 0.999
    np.testing.assert_allclose(lime.explain(HAND, 0).weights, -local.weights)


def test_a_linear_models_weight_is_its_slope_times_the_gap_between_bins():
    # The top quartile's mean is 35 and that of the rest is 15.
    weights = lime_of(lambda rows: 0.01 * rows[:, 0], samples=20_000).explain(HAND, 1).weights
    assert weights == pytest.approx([0.2, 0, 0, 0], abs=0.006)


def test_the_weights_minimise_the_papers_loss():
    seen = []
    lime = lime_of(lambda rows: seen.append(rows) or np.sin(rows[:, 0] * rows[:, 3]), samples=300)
    rows, (middle, upper) = seen[0], np.percentile(MATRIX[:, 3], [50, 75])
    hand = np.array([35, 1, np.nan, (middle + upper) / 2])
    shared = np.column_stack(
        [rows[:, 0] > 30, rows[:, 1] == 1, np.isnan(rows[:, 2]), (rows[:, 3] > middle) & (rows[:, 3] <= upper)]
    )
    kernel = np.exp(-(np.linalg.norm(1 - shared, axis=1) ** 2) / (0.75 * np.sqrt(4)) ** 2)
    local = lime.explain(hand, 1)
    residuals = kernel * (np.sin(rows[:, 0] * rows[:, 3]) - local.intercept - shared @ local.weights)
    # The gradient of the weighted squared error plus the squared weights is zero.
    np.testing.assert_allclose([residuals.sum(), *(residuals @ shared - local.weights)], 0, atol=1e-9)


def test_samples_hold_only_values_that_occur():
    seen = []
    lime_of(lambda rows: seen.append(rows) or rows[:, 0])
    for drawn, real in zip(seen[0].T, MATRIX.T, strict=True):
        assert np.isin(np.nan_to_num(drawn, nan=99), np.nan_to_num(real, nan=99)).all()


def test_a_hand_always_gets_the_same_explanation():
    used, fresh = (lime_of(lambda rows: rows[:, 0] * rows[:, 3]) for _ in range(2))
    used.explain(MATRIX[0], 0)
    np.testing.assert_array_equal(used.explain(HAND, 1).weights, fresh.explain(HAND, 1).weights)


def test_conditions_read_in_the_inputs_own_terms():
    lime = lime_of(lambda rows: rows[:, 0], samples=100)
    assert lime.conditions(HAND)[:3] == ["Area > 30 mm²", "Site = b", "PB = missing"]
    first = [lime.conditions(np.array([area, 0, 0, 0]))[0] for area in (10, 10.1)]
    assert first == ["Area ≤ 10 mm²", "10 < Area ≤ 20 mm²"]


def test_a_number_that_is_nearly_always_its_largest_value_still_has_two_bins():
    matrix = np.minimum(np.arange(100.0), 9)[:, None]
    lime = Lime.around(lambda rows: (rows < 9).astype(float), matrix, [Input(name="x")], 2000, seed=0)
    assert lime.explain(np.array([9.0]), 0).weights[0] == pytest.approx(-1, abs=0.05)
