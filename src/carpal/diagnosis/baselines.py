"""What the network must beat: penalised logistic regression, and the clinical rules. Each is a network of one layer."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression

from carpal.clinical.cts6 import FINDINGS
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import NO_YES
from carpal.diagnosis.model import Diagnoser, Preparation
from carpal.diagnosis.preparation import fit_preparation
from carpal.diagnosis.settings import ComparisonSettings, PreparationSettings
from carpal.diagnosis.training import log_loss
from carpal.fitted.dense import Dense
from carpal.validation.splits import Split

STRENGTHS = np.logspace(-3, 2, 11)  # scikit-learn's C: the inverse of the penalty
TIE = 1e-6  # puts a value that is exactly on a cut-off on its proper side


def fit_regression(cohort: Cohort, split: Split, preparation: Preparation) -> Diagnoser:
    """With the ridge penalty that gives the lowest log loss on the split's inner folds."""
    prepared, case = preparation.apply(cohort.matrix[split.train]), cohort.outcome[split.train]
    losses = np.zeros(len(STRENGTHS))
    for fold in np.unique(split.inner):
        held = split.inner == fold
        path = LogisticRegression(max_iter=1000, warm_start=True)
        for position, strength in enumerate(STRENGTHS):
            path.set_params(C=strength).fit(prepared[~held], case[~held])
            losses[position] += held.sum() * log_loss(path.decision_function(prepared[held]), case[held])
    best = LogisticRegression(C=STRENGTHS[losses.argmin()], max_iter=1000).fit(prepared, case)
    return _one_layer(preparation, best.coef_[0], best.intercept_[0])


def fit_rules(cohort: Cohort, split: Split, settings: ComparisonSettings) -> dict[str, Diagnoser]:
    """CTS-6 and the CSA cut-offs, where their columns exist. A rule's gaps are filled from its own columns only."""
    matrix, case, inputs = cohort.matrix[split.train], cohort.outcome[split.train], cohort.dictionary.inputs
    position = {item.name: place for place, item in enumerate(inputs)}

    def rule(names: Sequence[str], weights: Sequence[float], intercept: float) -> Diagnoser:
        preparation = fit_preparation(matrix, inputs, [position[name] for name in names], PreparationSettings())
        # The published weights apply to raw values, so nothing is flagged and the scaling is undone.
        raw = preparation.replace(
            flagged=np.zeros(0, dtype=int),
            offset=-preparation.encoding.centre / preparation.encoding.scale,
            factor=preparation.encoding.scale,
        )
        return _one_layer(raw, np.array(weights), intercept)

    rules = {}
    if all(name in position and inputs[position[name]].levels == NO_YES for name in FINDINGS):
        rules["cts6"] = rule(FINDINGS, settings.cts6.logits, settings.cts6.intercept)
        excess = rule(FINDINGS, settings.cts6.points, TIE - settings.cts6_cut_off)
        rules[f"cts6_from_{settings.cts6_cut_off:g}_points"] = _with_slope(excess, matrix, case)
    if "CSA" in position and inputs[position["CSA"]].kind != "category":
        for cut_off in settings.csa_cut_offs:
            rules[f"csa_over_{cut_off:g}"] = _with_slope(rule(["CSA"], [1], -cut_off - TIE), matrix, case)
    return rules


def _with_slope(excess: Diagnoser, matrix: np.ndarray, case: np.ndarray) -> Diagnoser:
    """A cut-off as a probability that passes one half exactly there, so that its calls are the rule's own."""
    (layer,) = excess.networks
    over = layer.scores(excess.preparation.apply(matrix))[:, 0]
    slope = minimize_scalar(lambda slope: log_loss(slope * over, case), bounds=(1e-3, 5), method="bounded").x
    return _one_layer(excess.preparation, slope * layer.weights[0][:, 0], slope * layer.biases[0][0])


def _one_layer(preparation: Preparation, weights: np.ndarray, intercept: float) -> Diagnoser:
    layer = Dense(weights=(weights.astype(float)[:, None],), biases=(np.array([intercept], dtype=float),))
    return Diagnoser(preparation=preparation, networks=(layer,))
