"""Values far from the rest, by Tukey's fences. They are reported, never removed."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.files.table import Table
from carpal.cohorts.inputs import Input
from carpal.cohorts.queries import KEPT, Findings


def _beyond(values: np.ndarray, reach: float, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Which values lie more than `reach` interquartile ranges below, and above, the quartiles."""
    known = values[~np.isnan(values)][::step]
    low, high = np.quantile(known, [0.25, 0.75]) if len(known) else (0, 0)
    span = reach * (high - low) or np.inf  # where most values are equal, the fences mean nothing
    return values < low - span, values > high + span


def query_outliers(table: Table, items: Sequence[Input], values: Mapping[str, np.ndarray], findings: Findings) -> None:
    """Query the far-out values of inputs that have no limits of their own."""
    step = len(table) // 20_000 + 1  # so many rows place the quartiles well enough
    for item in items:
        if item.kind != "category" and not (item.plausible or item.possible) and item.name in findings.sources:
            far = np.logical_or(*_beyond(values[item.name], 3, step))
            if far.sum() <= max(0.01 * len(far), 2):  # more of them are a skewed measure, not slips
                problem = "over three interquartile ranges beyond the quartiles"
                findings.query("outlier", KEPT, problem, table, far, findings.sources[item.name][0], item.name)


def outlier_table(cohort: Cohort) -> pd.DataFrame:
    """For each number, how many values lie beyond the inner (1.5) and outer (3) fences, and outside its limits."""
    dictionary = cohort.dictionary
    series = [(item.title, item, cohort.matrix[:, at]) for at, item in enumerate(dictionary.inputs) if not item.levels]
    series += [
        (f"{item.title} at {visit:g} {dictionary.visit_unit}".rstrip(), item, cohort.outcome[:, at, step])
        for at, item in enumerate(dictionary.measures)
        for step, visit in enumerate(dictionary.visits)
    ]
    rows = [
        (
            title,
            int((~np.isnan(values)).sum()),
            *(int(side.sum()) for side in _beyond(values, 1.5)),
            int(np.logical_or(*_beyond(values, 3)).sum()),
            int(item.plausible.excludes(values).sum()) if item.plausible else 0,
        )
        for title, item, values in series
    ]
    return pd.DataFrame(rows, columns=["input", "values", "low_outliers", "high_outliers", "far_out", "implausible"])
