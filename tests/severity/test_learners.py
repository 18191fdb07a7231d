"""One contract over all learners, and each against an independent fit."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from carpal.severity.cross_fit import fit_learner
from carpal.severity.learners import LEARNERS
from carpal.severity.learners.contract import Rows, log_loss
from carpal.severity.learners.regression import solve
from carpal.severity.settings import BlendSettings, StackSettings

MEMBERS = [name for name in LEARNERS if name != "blend"]


def graded_rows(levels, size=240, seed=0):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=(size, 3)), random.integers(0, 2, size), np.ones(size)]).astype("float32")
    latent = 2 * x[:, 0] + x[:, 3] + random.normal(size=size)
    return Rows(x, np.searchsorted(np.quantile(latent, np.arange(1, levels) / levels), latent), levels)


def small(name):
    settings = StackSettings().of(name)
    changes = {"n_estimators": 15, "colsample": 0.8}
    return settings.model_copy(update={key: value for key, value in changes.items() if hasattr(settings, key)})


@pytest.mark.parametrize("levels", [2, 4])
@pytest.mark.parametrize("name", MEMBERS)
def test_the_export_predicts_as_the_library_does_and_beats_chance(name, levels):
    watch = graded_rows(levels, seed=1)
    fit = fit_learner(name, small(name), graded_rows(levels), 0, watch)
    exported = fit.export().predict(watch.x)
    assert exported == pytest.approx(fit.watched(None), abs=1e-5)
    assert exported.sum(axis=1) == pytest.approx(1)
    assert log_loss(watch.y, exported) < 0.9 * np.log(levels)


@pytest.mark.parametrize("name", ["regression", "xgboost", "lightgbm", "catboost"])
def test_the_loss_at_each_step_is_that_of_the_steps_predictions(name):
    watch = graded_rows(3, seed=1)
    fit = fit_learner(name, small(name), graded_rows(3), 0, watch)
    for steps in (1, 3, len(fit.losses)):
        assert fit.losses[steps - 1] == pytest.approx(log_loss(watch.y, fit.watched(steps)), abs=1e-5)


@pytest.mark.parametrize("name", MEMBERS)
def test_a_grade_that_a_fold_lacks_keeps_its_column(name):
    rows, watch = graded_rows(3), graded_rows(3, seed=1)
    kept = rows.y != 1
    predicted = fit_learner(name, small(name), Rows(rows.x[kept], rows.y[kept], 3), 0, watch).export().predict(watch.x)
    assert predicted.shape == (240, 3)
    assert 0 < predicted[:, 1].mean() < 0.1
    assert predicted[watch.y == 2, 2].mean() > 0.6


@pytest.mark.parametrize("name", MEMBERS)
def test_weights_move_the_predictions_and_the_seed_fixes_them(name):
    rows = graded_rows(3)
    weighted = Rows(rows.x, rows.y, 3, np.where(rows.y == 1, 5.0, 1.0))
    plain, again, heavy = (
        fit_learner(name, small(name), part, 3).export().predict(rows.x) for part in (rows, rows, weighted)
    )
    assert (plain == again).all()
    assert heavy[:, 1].mean() > plain[:, 1].mean() + 0.03


def test_ridge_regression_matches_scikit_learn():
    rows = graded_rows(4)
    ours = solve(rows.x.astype(float), rows, penalty=4, ordinal=1)[0].predict(rows.x)
    theirs = LogisticRegression(C=1 / 4, tol=1e-9).fit(rows.x.astype(float), rows.y).predict_proba(rows.x)
    assert ours == pytest.approx(theirs, abs=3e-3)


def test_a_strong_ordinal_penalty_leaves_effects_that_step_evenly_over_the_grades():
    rows = graded_rows(4)
    steps = np.diff(solve(rows.x.astype(float), rows, penalty=1, ordinal=1e6)[0].weights[0])
    assert steps == pytest.approx(steps[0], abs=0.01)
    assert steps[0] > 1


def test_the_blend_finds_the_member_that_made_the_labels():
    random = np.random.default_rng(0)
    true, noise = random.dirichlet(np.ones(3), (2, 5000))
    labels = (true.cumsum(axis=1) < random.random((5000, 1))).sum(axis=1)
    blend = fit_learner("blend", BlendSettings(), Rows(np.hstack([noise, true]), labels, 3), 0).export()
    assert blend.weights == pytest.approx([0, 1], abs=0.06)
    assert blend.weights.min() >= 0
