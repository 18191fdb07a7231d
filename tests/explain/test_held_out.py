"""The analyses of held-out hands, on a model whose truth is known: it reads x0 strongly, x1 weakly, and no other."""

import numpy as np
import pytest
from scipy import stats

from carpal.cohorts.inputs import Input
from carpal.explain.agreement import agreement, compare
from carpal.explain.background import make_background
from carpal.explain.permutation import permutation_importance
from carpal.explain.projections import map_points, pca_summary, pca_variance, separation_tests
from carpal.explain.settings import ExplainSettings, ShapSettings
from carpal.explain.spaces import FEATURES, INPUTS, META, HeldOut, Space, hold_out
from carpal.fitted.base import softmax
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

SETTINGS = ExplainSettings(agreement_hands=12, lime_samples=2000, resamples=100)


def predict(rows):
    return softmax(np.outer(3 * rows[:, 0] + rows[:, 1], [-1, 0, 1]))


def held_out(tested, names=(INPUTS, FEATURES, META)):
    columns = [Input(name=f"x{place}") for place in range(tested.shape[1])]
    training = np.random.default_rng(1).normal(size=(100, len(columns)))
    background = make_background(training, columns)
    spaces = {name: Space(name, columns, predict, background, training, tested) for name in names}
    return HeldOut(spaces, ("a", "b", "c"), predict(tested).argmax(axis=1), np.arange(len(tested)) // 2)


@pytest.fixture(scope="module")
def held():
    return held_out(np.random.default_rng(0).normal(size=(120, 4)))


def test_shuffling_hurts_only_where_the_model_looks(held):
    table = permutation_importance(held, INPUTS, SETTINGS, seed=0)
    assert list(table["input"][:2]) == ["x0", "x1"]
    assert (table["low"][:2] > 0).all() and table["accuracy_drop"][0] > 0.3
    assert not table[["log_loss_rise", "low", "high", "accuracy_drop"]][2:].any(axis=None)


def test_shap_and_lime_agree_on_a_simple_model(held):
    summary, ranks = agreement(held, SETTINGS, ShapSettings(), seed=0)
    assert list(summary["overlap"]) == list(summary["top"]) == [2, 2]
    assert ranks[["shap_rank", "lime_rank"]][:2].to_numpy().tolist() == [[1, 1], [2, 2]]


def test_the_correlation_is_spearmans_and_lies_in_its_interval():
    shap, lime = np.random.default_rng(0).random((2, 40, 12)) * np.linspace(1, 1.4, 12)
    found = compare(shap, lime, np.arange(40), top=5, resamples=200, seed=0)
    assert found["spearman_rho"] == pytest.approx(stats.spearmanr(shap.mean(0), lime.mean(0)).statistic)
    assert found["spearman_rho_low"] < found["spearman_rho"] < found["spearman_rho_high"]
    assert found["overlap"] == len(set(shap.mean(0).argsort()[-5:]) & set(lime.mean(0).argsort()[-5:]))


def test_variance_shares_are_the_correlation_matrixs_eigenvalues(held):
    variance = pca_variance(held)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(held.spaces[META].tested.T))[::-1]
    np.testing.assert_allclose(variance["share"][:4], eigenvalues / 4)
    assert list(pca_summary(variance)["components_for_95%"]) == [4, 4, 4]


def test_separation_tests_take_one_hand_of_each_patient(held):
    first = separation_tests(held).iloc[0]
    values, truth = held.spaces[META].tested[::2, 0], held.truth[::2]
    groups = [values[truth == level] for level in np.unique(truth)]
    assert (first["input"], first["patients"]) == ("x0", 60)
    assert [first["anova_f"], first["kruskal_h"]] == pytest.approx(
        [stats.f_oneway(*groups)[0], stats.kruskal(*groups)[0]]
    )


@pytest.mark.filterwarnings("error")
def test_three_hands_are_mapped_and_identical_hands_are_not():
    points = map_points(held_out(np.random.default_rng(0).normal(size=(3, 4)), [META]), seed=0)
    assert len(points) == 6 and np.isfinite(points[["x", "y"]]).all(axis=None)
    alike = held_out(np.ones((6, 4)))
    assert map_points(alike, seed=0).empty
    assert list(pca_summary(pca_variance(alike))["dimensions"]) == [1, 1, 1]
    assert separation_tests(alike)["anova_p"].isna().all()


@pytest.mark.parametrize(("share", "name"), [(0.3, "holdout"), (0, "outer_1_1")])
def test_held_out_hands_are_that_stacks_test_rows_in_every_space(hands, small_stack, share, name):
    plan = plan_splits(hands, SplitSettings(holdout=share), seed=0)
    (split,) = (split for split in splits_of(plan, hands) if split.name == name)
    held = hold_out(hands, plan, {name: small_stack}, SETTINGS, seed=0)
    assert sorted(held.patient) == sorted(hands.patient[split.test])
    raw = held.spaces[INPUTS]
    np.testing.assert_array_equal(raw.training, hands.matrix[split.train])
    for space in held.spaces.values():
        np.testing.assert_allclose(space.predict(space.tested), small_stack.predict(raw.tested), atol=1e-9)
