from itertools import permutations

import numpy as np
import pytest

from carpal.explain import shapley
from carpal.explain.background import Background
from carpal.explain.shapley import predictions_needed, shap_values
from carpal.fitted.base import softmax


def network(width, seed=0):
    """A model with interactions of every order, which reads missing values and ignores its last input."""
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(width - 1, 8)) / 2, rng.normal(size=(8, 3))
    return lambda rows: softmax(np.tanh((np.nan_to_num(rows[:, :-1, None], nan=-2) * first).sum(axis=1)) @ second)


def table(rows, width, seed, missing=0.0):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(rows, width))
    matrix[:, : width // 3] = matrix[:, : width // 3] > 0
    return np.where(rng.random(matrix.shape) < missing, np.nan, matrix)


def background(width, missing=0.0):
    return Background(centroids=table(4, width, 1, missing), counts=np.array([10, 20, 30, 10]))


def test_values_follow_shapleys_definition():
    predict, summary, (hand,) = network(5), background(5, 0.3), table(1, 5, 2, 0.3)
    expected = np.zeros((5, 3))
    for order in permutations(range(5)):
        rows = summary.centroids.copy()
        for position in order:
            before = predict(rows)
            rows[:, position] = hand[position]
            expected[position] += summary.weights @ (predict(rows) - before) / 120
    np.testing.assert_allclose(shap_values(predict, summary, hand[None]).values[0], expected, atol=1e-12)


@pytest.mark.slow
def test_values_of_the_stack_equal_the_shap_librarys(hands, small_stack):
    import shap

    from carpal.explain.background import make_background

    summary = make_background(hands.matrix[:100], hands.dictionary.inputs)  # equal weights, as shap assumes
    theirs = shap.explainers.Exact(small_stack.predict, summary.centroids)(hands.matrix[:3], silent=True)
    ours = shap_values(small_stack.predict, summary, hands.matrix[:3])
    np.testing.assert_allclose(ours.values, theirs.values, atol=1e-9)
    np.testing.assert_allclose(ours.base, theirs.base_values[0], atol=1e-9)


@pytest.mark.parametrize("width", [2, 11, 12, 13, 40])
def test_values_add_up_and_an_ignored_input_gets_zero(width):
    predict, matrix = network(width), table(3, width, 2, 0.1)
    found = shap_values(predict, background(width, 0.1), matrix)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), predict(matrix), atol=1e-12)
    assert np.abs(found.values[:, -1]).max() < 1e-15
    assert found.error.any() == (width > 12)


@pytest.mark.parametrize("width", [6, 20])
def test_a_hands_values_do_not_depend_on_its_company(width):
    predict, summary, matrix = network(width), background(width), table(4, width, 2, 0.1)
    together = shap_values(predict, summary, matrix[[3, 0, 1, 0, 2]]).values
    alone = shap_values(predict, summary, matrix[:1]).values
    np.testing.assert_array_equal(together[[1, 3]], alone[[0, 0]])


def test_the_stated_error_is_the_real_error(monkeypatch):
    predict, summary, matrix = network(13), background(13), table(1, 13, 2)
    sampled = [shap_values(predict, summary, matrix, seed) for seed in range(40)]
    monkeypatch.setattr(shapley, "EXACT_INPUTS", 13)
    exact = shap_values(predict, summary, matrix).values
    real = np.sqrt(np.mean([(found.values - exact) ** 2 for found in sampled]))
    stated = np.sqrt(np.mean([found.error**2 for found in sampled]))
    assert stated == pytest.approx(real, rel=0.15)
    assert real < 0.05 * np.abs(exact).max()


def test_inputs_shared_with_a_centroid_cost_nothing():
    seen = []
    summary = Background(centroids=np.array([[0, 0, 1, np.nan, 5, 5.0]]), counts=np.array([10]))
    hand = np.array([[0, 0, 1, np.nan, 6, 7.0]])
    shap_values(lambda rows: seen.append(len(rows)) or rows[:, 4:], summary, hand)
    assert max(seen) == predictions_needed(summary, hand)[0] == 4


def test_small_batches_change_nothing(monkeypatch):
    arguments = network(7), background(7), table(2, 7, 2)
    whole = shap_values(*arguments).values
    monkeypatch.setattr(shapley, "CELLS_PER_BATCH", 100)
    np.testing.assert_allclose(shap_values(*arguments).values, whole, atol=1e-14)


def test_a_centroid_against_itself_and_no_hands_at_all():
    summary = Background(centroids=table(1, 4, 0), counts=np.array([10]))
    assert not shap_values(network(4), summary, summary.centroids).values.any()
    assert shap_values(network(4), summary, np.empty((0, 4))).values.shape == (0, 4, 3)
