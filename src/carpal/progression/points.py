"""The points behind the scatter plots. Each set is sorted by value, so no two points can be tied to one patient."""

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.progression.attendance import Account, Course
from carpal.progression.forecasts import BASELINE
from carpal.validation.predictions import in_splits


def baseline_points(cohort: Cohort) -> pd.DataFrame:
    """Each measure at its last visit, against baseline."""
    parts = []
    for position in range(len(cohort.dictionary.measures)):
        course = Course(Account(cohort), position)
        last = course.held.max(initial=0)
        values = course.values[~course.second_hand & (last > 0)]
        about = {"measure": course.measure.name, "visit": course.visits[last]}
        pairs = pd.DataFrame(about | {"baseline": values[:, 0], "later": values[:, last]})
        parts.append(pairs.dropna().sort_values(["baseline", "later"]))
    return pd.concat(parts, ignore_index=True)


def forecast_points(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each visit as forecast from all that came before it, once per patient however many the repeats."""
    outer = in_splits(forecasts)
    latest = outer.iloc[np.argsort(outer["basis"] == BASELINE, kind="stable")]
    points = latest.drop_duplicates(["candidate", "measure", "visit", "row"])
    columns = ["candidate", "measure", "visit", "forecast", "truth"]
    return points[columns].sort_values(columns, ignore_index=True)
