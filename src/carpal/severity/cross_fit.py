"""Fit a learner once per inner fold, to predict each training row without it, and once on all of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from carpal.fitted.base import Array, Fitted
from carpal.fitted.linear import Linear
from carpal.runtime.seeds import derive_seed
from carpal.severity.learners import LEARNERS
from carpal.severity.learners.contract import Fit, Rows, single_step
from carpal.severity.model import Member
from carpal.severity.settings import BASELINE, LearnerSettings
from carpal.severity.training import Training


class CrossFit(Fitted, tag="cross_fit"):
    member: Member
    out_of_fold: Array  # training rows x levels
    steps: int | None  # the boosting rounds, or the place in the path of penalties, that did best


def cross_fit(learner: str, settings: LearnerSettings, training: Training) -> CrossFit:
    if learner == BASELINE:
        training = training.real()  # the yardstick stays the same under every sampler
    out_of_fold, steps = pool(list(inner_fits(learner, settings, training)))
    columns = _columns(settings, training)
    refit = fit_learner(learner, settings, training.rows(columns), derive_seed(training.seed, learner), steps=steps)
    return CrossFit(member=Member(model=refit.export(), columns=columns), out_of_fold=out_of_fold, steps=steps)


def inner_fits(learner: str, settings: LearnerSettings, training: Training) -> Iterator[tuple[np.ndarray, Fit]]:
    """Each inner fold's mask and fit, one at a time, so that a search can give up early."""
    for fold, (held, rows, watch) in enumerate(training.inner_folds(_columns(settings, training))):
        yield held, fit_learner(learner, settings, rows, derive_seed(training.seed, learner, fold), watch)


def pool(fits: Sequence[tuple[np.ndarray, Fit]]) -> tuple[np.ndarray, int | None]:
    """The held-out rows' probabilities, in row order, at the one number of steps that suits all folds best."""
    curves = [(held.sum(), fit.losses) for held, fit in fits if len(fit.losses)]
    steps = None
    if curves:
        longest = max(len(losses) for _, losses in curves)
        pooled = sum(size * np.pad(losses, (0, longest - len(losses)), "edge") for size, losses in curves)
        # The curve is flat near its lowest point, so take the simplest model within one unit of log likelihood.
        steps = int(np.argmax(pooled <= np.min(pooled) + 1)) + 1
    order = np.argsort(np.concatenate([np.flatnonzero(held) for held, _ in fits]))
    return np.vstack([fit.watched(steps) for _, fit in fits])[order], steps


def fit_learner(
    learner: str, settings: LearnerSettings, rows: Rows, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    if learner != "blend" and ((rows.y == rows.y[0]).all() or (rows.x == rows.x[0]).all()):
        # There is nothing to learn but the grades' shares, and CatBoost would raise.
        return single_step(Linear(weights=np.zeros((rows.x.shape[1], rows.levels)), intercept=rows.log_prior), watch)
    return LEARNERS[learner](rows, settings, seed, watch, steps)


def _columns(settings: LearnerSettings, training: Training) -> int:
    return training.x.shape[1] if settings.engineered else training.plain
