"""The forecasts table: one row per candidate, split, basis, cohort row, measure and visit."""

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.errors import UserError
from carpal.progression.attendance import Account
from carpal.progression.fitting import SELECTED, fewest_patients, fit_forecasters
from carpal.progression.model import Forecaster
from carpal.progression.settings import ForecastSettings
from carpal.runtime.parallel import spread
from carpal.validation.predictions import in_splits, join_predictions
from carpal.validation.splits import FINAL, Split, splits_of

BASELINE, EARLIER = "baseline", "earlier_visits"


def validate_forecasts(
    cohort: Cohort, plan: pd.DataFrame, settings: ForecastSettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, Forecaster]:
    """The forecasts table, the candidate that each split chose for each step, and the forecaster of all rows.

    The rows of split `final` are of its own training patients: they show overfitting, and nothing else.
    """
    results = spread(_fit_and_forecast, [(cohort, split, settings, seed) for split in splits_of(plan, cohort)])
    tables, choices, forecasters = zip(*results, strict=True)
    forecasts = join_predictions(*tables)
    if in_splits(forecasts).empty:
        raise UserError(
            f"Too few patients attended any two visits: a {settings.coverage:.0%} interval needs "
            f"{fewest_patients(settings.coverage)} in each training fold. Add patients, raise "
            "progression.splits.folds, or check that patients share the same visit times."
        )
    return forecasts, pd.concat(choices, ignore_index=True), next(f for f in forecasters if f is not None)


def forecast_rows(cohort: Cohort, forecaster: Forecaster, candidate: str, split: str, rows: np.ndarray) -> pd.DataFrame:
    """Each attended visit of `rows` beside its forecast, from baseline alone and from all earlier visits.

    The two are the same at the first follow-up, which appears once, under `BASELINE`.
    """
    course, parts = cohort.outcome[rows], []
    names = np.array([measure.name for measure in cohort.dictionary.measures])
    visits = np.array(cohort.dictionary.visits)
    for basis, first in ((BASELINE, 1), (EARLIER, 2)):
        forecast = forecaster.replay(cohort.matrix[rows], course, baseline_only=basis == BASELINE)
        cells = np.nonzero((forecast.origin >= 0) & ~np.isnan(course) & (np.arange(len(visits)) >= first))
        row, measure, visit = cells
        columns = {
            "candidate": candidate,
            "split": split,
            "basis": basis,
            "row": rows[row],
            "patient": cohort.patient[rows[row]],
            "measure": names[measure],
            "visit": visits[visit],
            "origin": visits[forecast.origin[cells]],
            "truth": course[cells],
            "forecast": forecast.value[cells],
            "low": forecast.low[cells],
            "high": forecast.high[cells],
            "fingerprint": cohort.fingerprint,
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def forecast_account(cohort: Cohort, forecasts: pd.DataFrame) -> Account:
    """Who has no scored forecast in the outer folds, and why."""
    account, scored = Account(cohort), in_splits(forecasts[forecasts["candidate"] == SELECTED])
    for position, measure in enumerate(cohort.dictionary.measures):
        missed, own = np.isnan(cohort.outcome[:, position]), scored[scored["measure"] == measure.name]
        for place, visit in list(enumerate(cohort.dictionary.visits))[1:]:
            for basis, analysis, known in (
                (BASELINE, "Forecast from baseline", 1),
                (EARLIER, "Forecast from earlier visits", place),
            )[:place]:
                rows = own.loc[(own["visit"] == visit) & (own["basis"] == basis), "row"]
                reasons = np.select(
                    [missed[:, place], missed[:, :known].all(axis=1), ~np.isin(np.arange(len(cohort)), rows)],
                    ["with a missed visit", "with no value to start from", "with too few others to learn from"],
                    "",
                )
                account.enter(analysis, measure.name, visit, reasons)
    return account


def _fit_and_forecast(
    cohort: Cohort, split: Split, settings: ForecastSettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, Forecaster | None]:
    forecasters, final = fit_forecasters(cohort, split, settings, seed), split.name == FINAL
    rows = split.train if final else split.test
    table = pd.concat(forecast_rows(cohort, own, name, split.name, rows) for name, own in forecasters.items())
    measures, visits = cohort.dictionary.measures, cohort.dictionary.visits
    choices = pd.DataFrame(
        [
            (
                split.name,
                measures[step.measure].name,
                visits[step.origin],
                visits[step.visit],
                step.candidate,
                step.margin,
            )
            for step in forecasters[SELECTED].steps
        ],
        columns=["split", "measure", "origin", "visit", "candidate", "margin"],
    )
    return table, choices, forecasters[SELECTED] if final else None
