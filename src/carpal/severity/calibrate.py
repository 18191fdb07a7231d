"""Calibrate members from their out-of-fold predictions, which are of real rows only and cost no further fit."""

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from carpal.augmentation.samplers import Sampler
from carpal.severity.cross_fit import CrossFit
from carpal.severity.model import Curves, calibrated, logit, sigmoid
from carpal.severity.settings import BASELINE, StackSettings
from carpal.severity.training import Training

_LOGITS = np.linspace(-14, 14, 113)


def calibration_method(settings: StackSettings, sampler: Sampler) -> str:
    """`auto` calibrates when rebalancing has moved the grades' shares away from the cohort's."""
    if settings.calibration != "auto":
        return settings.calibration
    return "none" if sampler == "none" else "sigmoid"


def calibrate(fits: dict[str, CrossFit], training: Training, settings: StackSettings) -> dict[str, CrossFit]:
    method = calibration_method(settings, training.sampler)
    return {
        name: fit if method == "none" or name == BASELINE else _calibrate(fit, training, method)
        for name, fit in fits.items()
    }


def _calibrate(fit: CrossFit, training: Training, method: str) -> CrossFit:
    # Each fold goes through curves fitted on the others; else its labels would leak into the meta-features.
    out_of_fold = np.empty_like(fit.out_of_fold)
    for fold in np.unique(training.inner):
        held = training.inner == fold
        curves = fit_calibration(fit.out_of_fold[~held], training.y[~held], method)
        out_of_fold[held] = calibrated(fit.out_of_fold[held], curves)
    member = fit.member.replace(calibration=fit_calibration(fit.out_of_fold, training.y, method))
    return fit.replace(member=member, out_of_fold=out_of_fold)


def fit_calibration(probabilities: np.ndarray, labels: np.ndarray, method: str) -> Curves:
    """For each grade against the rest, a curve from the predicted logit to the observed share."""
    knots, heights = [], []
    for level, predicted in enumerate(logit(probabilities).T):
        event = labels == level
        if method == "isotonic" or event.all() or not event.any():
            curve = IsotonicRegression().fit(predicted, event)
            knots.append(curve.X_thresholds_)
            heights.append(curve.y_thresholds_)
        else:
            line = LogisticRegression(C=30, solver="newton-cholesky").fit(predicted[:, None], event)
            knots.append(_LOGITS)
            heights.append(sigmoid(line.decision_function(_LOGITS[:, None])))
    return Curves(knots=tuple(knots), heights=tuple(heights))
