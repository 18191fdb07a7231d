"""Penalised multinomial regression on normal scores, with optional splines and a pull towards ordered effects."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri

from carpal.fitted.base import softmax
from carpal.fitted.linear import Linear
from carpal.severity.learners.contract import Fit, Rows, log_loss
from carpal.severity.model import Basis, Curves, Regression
from carpal.severity.settings import RegressionSettings

PENALTIES = (300, 100, 30, 10, 3, 1, 0.3, 0.1)
# Knots stop short of the extremes, so an outlier has no leverage and no patient's extreme value is stored.
_QUANTILES = (0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.975, 0.99)


def fit_regression(
    rows: Rows, settings: RegressionSettings, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    basis = fit_basis(rows.x, settings.bend)
    design = basis.expand(rows.x)
    watched = basis.expand(watch.x) if watch else design[:0]
    path: list[Linear] = []
    losses: list[float] = []
    start = None
    penalties = [settings.penalty] if settings.penalty else PENALTIES[steps - 1 : steps] if steps else PENALTIES
    for penalty in penalties:
        linear, start = solve(design, rows, penalty, settings.ordinal, start)
        path.append(linear)
        if watch:
            losses.append(log_loss(watch.y, linear.predict(watched)))
            if len(losses) - np.argmin(losses) > 2:
                break
    return Fit(
        losses, lambda steps: path[:steps][-1].predict(watched), lambda: Regression(basis=basis, linear=path[-1])
    )


def fit_basis(x: np.ndarray, bend: float) -> Basis:
    ordered = np.sort(x, axis=0).astype(float)
    quantiles = np.quantile(ordered, _QUANTILES, axis=0)
    many_valued = (np.diff(ordered, axis=0) > 0).sum(axis=0) > 1
    knots, heights = [], []
    for column, marks, many in zip(ordered.T, quantiles.T, many_valued, strict=True):
        at = np.unique(marks if many else column[[0, -1]])
        if many:
            mid_rank = (np.searchsorted(column, at, "left") + np.searchsorted(column, at, "right")) / 2
            scores = ndtri(mid_rank / len(column))
        else:
            # Two apart, like a number one SD either side of its mean, however rare one of the two values is.
            scores = 2.0 * np.arange(len(at))
        knots.append(at)
        heights.append(scores)
    bent = np.flatnonzero(many_valued & (bend > 0))
    return Basis(scores=Curves(knots=tuple(knots), heights=tuple(heights)), bent=bent, bend=bend)


def solve(
    design: np.ndarray, rows: Rows, penalty: float, ordinal: float, start: np.ndarray | None = None
) -> tuple[Linear, np.ndarray]:
    """Ridge regression in polynomial contrasts of the grades, and the solution as a start for the next penalty.

    With `ordinal` at 1 this is scikit-learn's multinomial fit at C = 1 / penalty. As it grows, only the linear
    contrast is left, which is the adjacent-category ordinal model; scikit-learn cannot penalise the two apart.
    """
    grades = np.arange(rows.levels) - (rows.levels - 1) / 2
    contrasts = np.linalg.qr(np.vander(grades, increasing=True))[0][:, 1:]
    centre = design.mean(axis=0)
    x = np.column_stack([design - centre, np.ones(len(design))])
    strength = np.full((x.shape[1], rows.levels - 1), penalty * ordinal, dtype=float)
    strength[:, 0] = penalty
    strength[-1] = 1e-2  # just enough to keep the intercept of an absent grade finite
    weight = np.ones(len(x)) if rows.weight is None else rows.weight
    # Levels run down the first axis here: NumPy reduces along a short last axis several times more slowly.
    truth = np.eye(rows.levels)[:, rows.y] * weight
    # Dividing by the curvature along each axis saves about half of the iterations.
    scale = 1 / np.sqrt((weight @ x**2)[:, None] / (2 * rows.levels) + strength)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(scale.shape) * scale
        probabilities = softmax((contrasts @ coefficients.T @ x.T).T).T
        loss = -np.vdot(truth, np.log(probabilities + 1e-300)) + (strength * coefficients**2).sum() / 2
        slope = ((probabilities * weight - truth) @ x).T @ contrasts + strength * coefficients
        return loss, (slope * scale).ravel()

    first = np.zeros(scale.size) if start is None else (start / scale).ravel()
    found = minimize(objective, first, jac=True, method="L-BFGS-B", options={"gtol": 0.02, "maxiter": 300})
    solution = found.x.reshape(scale.shape) * scale
    weights = solution @ contrasts.T
    return Linear(weights=weights[:-1], intercept=weights[-1] - centre @ weights[:-1]), solution
