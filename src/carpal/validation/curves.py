"""ROC, precision-recall and calibration curves on fixed grids, whose size does not grow with the cohort."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from carpal.validation.bootstrap import bootstrap
from carpal.validation.calibration import calibration_smoother
from carpal.validation.performance import candidates_of, columns_of, scored_levels

_GRID = np.linspace(0, 1, 201)
_RISKS = 40  # points of a calibration curve


def roc_table(predictions: pd.DataFrame, levels: Sequence[str]) -> pd.DataFrame:
    parts = []
    for labels, event, risk, _ in _against_the_rest(predictions, levels):
        false, true, _ = roc_curve(event, risk)
        curve = {"false_positive_rate": _GRID, "sensitivity": np.interp(_GRID, false, true)}
        parts.append(pd.DataFrame(labels | curve))
    return _joined(parts)


def precision_recall_table(predictions: pd.DataFrame, levels: Sequence[str]) -> pd.DataFrame:
    """The precision at the highest threshold that reaches each recall: the steps that average precision sums."""
    parts = []
    for labels, event, risk, _ in _against_the_rest(predictions, levels):
        precision, recall = (values[-2::-1] for values in precision_recall_curve(event, risk)[:2])
        curve = {"recall": _GRID[1:], "precision": precision[np.searchsorted(recall, _GRID[1:])]}
        parts.append(pd.DataFrame(labels | curve | {"prevalence": event.mean()}))
    return _joined(parts)


def calibration_curve_table(
    predictions: pd.DataFrame, levels: Sequence[str], resamples: int, seed: int
) -> pd.DataFrame:
    """Smooth curves over the central 98% of the risks, with a band and the `share` of rows nearest each point."""
    parts = []
    for labels, event, risk, patient in _against_the_rest(predictions, levels):
        grid = np.unique(np.linspace(np.quantile(risk, 0.01), np.quantile(risk, 0.99), _RISKS))
        smooth = calibration_smoother(event, risk, grid)
        observed = columns_of("observed", bootstrap(smooth, patient, resamples, seed)["observed"].interval())
        nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, risk)
        share = np.bincount(nearest, minlength=len(grid)) / len(risk)
        parts.append(pd.DataFrame(labels | {"predicted": grid} | observed | {"share": share}))
    return _joined(parts)


def _against_the_rest(
    predictions: pd.DataFrame, levels: Sequence[str]
) -> Iterator[tuple[dict[str, Any], np.ndarray, np.ndarray, np.ndarray]]:
    for candidate, truth, probabilities, patient in candidates_of(predictions):
        for level, name in scored_levels(levels):
            if 0 < (event := truth == level).sum() < len(truth):
                yield {"candidate": candidate, "level": name}, event, probabilities[:, level], patient


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["candidate", "level"])
