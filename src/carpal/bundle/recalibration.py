"""Updating a frozen model at a new site, by no more than that site's rows can justify."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.stats import chi2

from carpal.bundle.recalibrated import Adjustment, centred_logs
from carpal.fitted.base import softmax
from carpal.fitted.dense import Dense
from carpal.fitted.trees import Trees
from carpal.progression.fitting import conformal_margin, fewest_patients
from carpal.progression.model import Forecaster, Step

NO_CHANGE, INTERCEPTS, SLOPES = CHOICES = ("no change", "new intercepts", "new slopes")
ALPHA = 0.05
# Weak priors around "no change", which keep the fit finite where a few rows separate the levels.
INTERCEPT_SD, SLOPE_SD = 3.0, 1.5


def closed_test(deviance: Mapping[str, float], freedom: Mapping[str, int], patients_per_row: float) -> str:
    """The simplest choice that new slopes do not beat (Vergouwe 2017).

    Each patient counts once in the likelihood ratio, since two hands are not two independent pieces of evidence.
    """
    for choice in (NO_CHANGE, INTERCEPTS):
        extra = freedom[SLOPES] - freedom[choice]
        if not extra or not chi2.sf((deviance[choice] - deviance[SLOPES]) * patients_per_row, extra) < ALPHA:
            return choice
    return SLOPES


def choose_adjustment(probabilities: np.ndarray, truth: np.ndarray, patient: np.ndarray) -> tuple[str, Adjustment]:
    """Only the levels that occur are adjusted: a file without severe hands must not teach a model that none exist."""
    levels, labels = np.unique(truth, return_inverse=True)
    count, logs = len(levels), centred_logs(probabilities[:, levels])
    observed, rows = np.eye(count)[labels], np.arange(len(labels))
    unchanged = np.r_[np.zeros(count), np.ones(count)]
    precision = np.repeat([INTERCEPT_SD**-2, SLOPE_SD**-2], count)

    def fit_of(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = softmax(parameters[:count] + parameters[count:] * logs)
        return -np.log(np.maximum(fitted[rows, labels], 1e-300)).sum(), fitted - observed

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        loss, residual = fit_of(parameters)
        moved = parameters - unchanged
        gradient = np.r_[residual.sum(axis=0), (residual * logs).sum(axis=0)]
        return loss + precision @ moved**2 / 2, gradient + precision * moved

    fits = {NO_CHANGE: unchanged}
    for choice, slope in ((INTERCEPTS, (1, 1)), (SLOPES, (0, None))):
        fits[choice] = minimize(objective, unchanged, jac=True, bounds=[(None, None)] * count + [slope] * count).x
    # Two levels have one slope between them.
    freedom = {NO_CHANGE: 0, INTERCEPTS: count - 1, SLOPES: count - 1 + (count if count > 2 else count - 1)}
    deviance = {choice: 2 * fit_of(parameters)[0] for choice, parameters in fits.items()}
    choice = closed_test(deviance, freedom, len(np.unique(patient)) / len(patient))
    return choice, Adjustment(levels=levels, intercepts=fits[choice][:count], slopes=fits[choice][count:])


def recalibrate_forecaster(
    forecaster: Forecaster, matrix: np.ndarray, course: np.ndarray, patient: np.ndarray
) -> tuple[list[str], Forecaster]:
    """The choice for each step, and the forecaster with those changes and with this site's intervals."""
    origins = {step.origin for step in forecaster.steps}
    columns = {origin: forecaster.predictors.columns(matrix, course, origin) for origin in origins}
    choices, steps = [], []
    for step in forecaster.steps:
        change = course[:, step.measure, step.visit] - course[:, step.measure, step.origin]
        seen, choice = ~np.isnan(change), NO_CHANGE
        if len(np.unique(patient[seen])) >= fewest_patients(forecaster.coverage):
            expected = step.regressor.scores(columns[step.origin][seen])[:, 0]
            choice, step = _recalibrate_step(step, expected, change[seen], patient[seen], forecaster.coverage)
        choices.append(choice)
        steps.append(step)
    return choices, forecaster.replace(steps=steps)


def _recalibrate_step(
    step: Step, expected: np.ndarray, change: np.ndarray, patient: np.ndarray, coverage: float
) -> tuple[str, Step]:
    count, centred = len(change), expected - expected.mean()
    varies = bool(np.ptp(expected) > 1e-6 * np.abs(expected).max())
    slope = max(centred @ change / (centred @ centred), 0) if varies else 1.0
    lines = {
        NO_CHANGE: (0.0, 1.0, 0.0),
        INTERCEPTS: (change.mean() - expected.mean(), 1.0, 1 / count),
        SLOPES: (change.mean() - slope * expected.mean(), slope, 1 / count + centred**2 / (centred @ centred or 1)),
    }
    errors = {choice: change - a - b * expected for choice, (a, b, _) in lines.items()}
    deviance = {choice: count * np.log(error @ error + 1e-12) for choice, error in errors.items()}
    freedom = {NO_CHANGE: 0, INTERCEPTS: 1, SLOPES: 1 + varies}
    choice = closed_test(deviance, freedom, len(np.unique(patient)) / count)
    intercept, slope, leverage = lines[choice]
    # Each row's error had the line been fitted without it.
    unseen = np.abs(errors[choice]) / np.maximum(1 - leverage, 0.01)
    regressor = rescaled(step.regressor, intercept, slope)
    return choice, step.replace(regressor=regressor, margin=conformal_margin(unseen, coverage))


def rescaled(regressor: Dense | Trees, intercept: float, slope: float) -> Dense | Trees:
    if isinstance(regressor, Trees):
        leaves = (regressor.leaf_values * slope).astype(regressor.leaf_values.dtype)
        return regressor.replace(leaf_values=leaves, offset=regressor.offset * slope + intercept)
    *weights, last_weights = regressor.weights
    *biases, last_bias = regressor.biases
    return Dense(weights=(*weights, last_weights * slope), biases=(*biases, last_bias * slope + intercept))
