"""Errors and coverage with patient-bootstrap intervals, from the rows of a forecasts table that are to be scored."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.validation import performance
from carpal.validation.bootstrap import Estimate, bootstrap, proportion_interval
from carpal.validation.performance import LIMITS, columns_of

HORIZON = ["measure", "visit", "basis"]
METRICS = ("mae", "rmse", "mse", "median_ae", "median_se", "r2", "bias", "coverage", "width")
_ENDS = ("", "_low", "_high")


def weighted_errors(forecasts: Mapping[str, np.ndarray], weights: np.ndarray) -> dict[str, np.ndarray]:
    """`METRICS` for each column of `weights`. `bias` is the forecast less the truth."""
    truth, low, high = forecasts["truth"], forecasts["low"], forecasts["high"]
    error, total = forecasts["forecast"] - truth, weights.sum(axis=0)
    centred, slack = truth - truth[0], 1e-6 * np.abs(truth)  # a whole-number score may lie exactly on a limit
    covered = (low - slack <= truth) & (truth <= high + slack)
    terms = np.array([np.abs(error), error**2, error, covered, high - low, centred, centred**2])
    mae, mse, bias, coverage, width, mean, square = terms @ weights / total
    variance = square - mean**2

    order = np.argsort(np.abs(error))
    reached = weights[order].cumsum(axis=0)
    middle = np.abs(error)[order][[(reached >= total / 2).argmax(axis=0), (reached > total / 2).argmax(axis=0)],]
    r2 = 1 - mse / np.where(variance > 1e-12 * square, variance, np.nan)
    scores = (mae, np.sqrt(mse), mse, middle.mean(axis=0), (middle**2).mean(axis=0), r2, bias, coverage, width)
    return dict(zip(METRICS, scores, strict=True))


def score_table(forecasts: pd.DataFrame, resamples: int, seed: int, by: list[str] = HORIZON) -> pd.DataFrame:
    """One row per `by` and candidate, with `patients`, and each of `METRICS` beside its `_low` and `_high`."""
    rows = []
    for key, part in forecasts.groupby([*by, "candidate"], sort=False):
        row = dict(zip([*by, "candidate"], key, strict=True)) | {"patients": part["patient"].nunique()}
        patient = part["patient"].to_numpy()
        found = bootstrap(partial(weighted_errors, _arrays(part)), patient, resamples, seed)
        together = Estimate(np.array([e.value for e in found.values()]), np.array([e.draws for e in found.values()]))
        for metric, limits in pd.DataFrame(together.interval(), index=METRICS).to_dict("index").items():
            row |= columns_of(metric, proportion_interval(limits, patient) if metric == "coverage" else limits)
        rows.append(row)
    scores = [metric + end for metric in METRICS for end in _ENDS]
    table = pd.DataFrame(rows, columns=[*by, "candidate", "patients", *scores])
    return table.sort_values(by, key=_in_order, kind="stable", ignore_index=True)


def training_r2(forecasts: pd.DataFrame) -> pd.DataFrame:
    """From forecasts of the rows that trained them. Far above the validated R², it shows overfitting."""
    rows = [
        (*key, weighted_errors(_arrays(part), np.ones((len(part), 1)))["r2"][0])
        for key, part in forecasts.groupby([*HORIZON, "candidate"], sort=False)
    ]
    return pd.DataFrame(rows, columns=[*HORIZON, "candidate", "training_r2"])


def error_differences(forecasts: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    """Each candidate's mean absolute error less that of each simpler one, over all of a measure's forecasts."""
    rows = []
    for measure, part in forecasts.groupby("measure", sort=False):
        errors = part.assign(error=(part["forecast"] - part["truth"]).abs()).pivot(
            index=["patient", "split", "row", "visit", "basis"], columns="candidate", values="error"
        )[part["candidate"].unique()]
        means = partial(_weighted_means, errors)
        found = bootstrap(means, errors.index.get_level_values("patient").to_numpy(), resamples, seed)
        for place, candidate in enumerate(errors.columns):
            for against in errors.columns[:place]:
                gap = found[candidate] - found[against]
                limits = columns_of("difference", {name: float(n) for name, n in gap.interval().items()})
                rows.append(
                    {"measure": measure, "candidate": candidate, "against": against, **limits, "p": gap.p_value()}
                )
    return pd.DataFrame(rows)


def metrics_file(cohort: Cohort, scores: pd.DataFrame, holdout: pd.DataFrame | None = None) -> dict[str, Any]:
    """From `score_table`s, with one model per `<candidate>/<measure>/<visit>/<basis>`."""
    return performance.metrics_file(cohort, _by_model(scores), None if holdout is None else _by_model(holdout))


def _by_model(scores: pd.DataFrame) -> pd.DataFrame:
    rows = [
        ("{candidate}/{measure}/{visit:g}/{basis}".format(**row), metric, *(row[metric + end] for end in _ENDS))
        for row in scores.to_dict("records")
        for metric in METRICS
    ]
    return pd.DataFrame(rows, columns=["candidate", "metric", *LIMITS])


def _arrays(part: pd.DataFrame) -> dict[str, np.ndarray]:
    return {name: part[name].to_numpy() for name in ("truth", "forecast", "low", "high")}


def _weighted_means(errors: pd.DataFrame, weights: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(errors.columns, errors.to_numpy().T @ weights / weights.sum(axis=0), strict=True))


def _in_order(column: pd.Series) -> pd.Series:
    """Visits by time, and names as they first appear."""
    return column if column.name == "visit" else pd.Series(pd.factorize(column)[0], column.index)
