"""The forecasts table: one row per candidate, split, basis, cohort row, measure and visit."""

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.progression.model import Forecaster

BASELINE, EARLIER = "baseline", "earlier_visits"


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
