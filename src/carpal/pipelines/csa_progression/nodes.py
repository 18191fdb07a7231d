"""Glue between the catalog and `carpal.progression`."""

from typing import Any

import pandas as pd

from carpal.bundle.bundle import Bundle
from carpal.bundle.packaging import package_forecaster
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.sheets import csv_text
from carpal.progression.fitting import SELECTED
from carpal.progression.forecasts import forecast_account
from carpal.progression.model import Forecaster
from carpal.progression.scores import HORIZON, error_differences, metrics_file, score_table, training_r2
from carpal.progression.settings import ForecastSettings
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.predictions import in_splits
from carpal.validation.splits import FINAL, HOLDOUT, SplitSettings


def score_forecasts(cohort: Cohort, forecasts: pd.DataFrame, intervals: IntervalSettings, seed: int) -> dict[str, Any]:
    outer, resamples = in_splits(forecasts), intervals.resamples
    scores = score_table(outer, resamples, seed)
    holdout = score_table(in_splits(forecasts, HOLDOUT), resamples, seed)
    scores = scores.merge(training_r2(in_splits(forecasts, FINAL)), "left", [*HORIZON, "candidate"])
    first = scores["measure"] == scores["measure"][0]
    return {
        "metrics": metrics_file(cohort, scores, holdout),
        "scores": scores,
        "saved": scores[scores["candidate"] == SELECTED].reset_index(drop=True),
        "learners": scores[first & scores["candidate"].isin(["random_forest", "mlp"])].reset_index(drop=True),
        "overall": score_table(outer, resamples, seed, by=["measure"]),
        "differences": error_differences(outer, resamples, seed),
    }


def count_left_out(
    cohort: Cohort, forecasts: pd.DataFrame, account: pd.DataFrame, absent: pd.DataFrame
) -> tuple[pd.DataFrame, bytes]:
    """Of the tests and the forecasts together: the counts, and the source rows."""
    own = forecast_account(cohort, forecasts)
    rows = pd.concat([absent, own.rows()]).assign(**({"data": "simulated"} if cohort.simulated else {}))
    return pd.concat([account, own.table()], ignore_index=True), csv_text(rows).encode()


def package(
    cohort: Cohort,
    forecaster: Forecaster,
    metrics: dict[str, Any],
    splits: SplitSettings,
    settings: ForecastSettings,
    seed: int,
) -> Bundle:
    return package_forecaster(cohort, forecaster, metrics, seed, {"splits": splits, "forecast": settings})
