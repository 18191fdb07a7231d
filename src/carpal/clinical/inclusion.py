"""The diagnosis paper's inclusion criteria."""

import numpy as np
import pandas as pd

from carpal.runtime.options import Options


class Criteria(Options):
    youngest: float = 20
    oldest: float = 60
    shortest_duration: float = 3  # months
    exclude_pregnant: bool = True
    require_failed_treatment: bool = True
    # A case must have a motor latency (ms) above the first limit, or a sensory velocity (m/s) below the second.
    require_delayed_conduction: bool = True
    motor_latency_limit: float = 4.2
    sensory_velocity_limit: float = 50


def exclusions(values: pd.DataFrame, criteria: Criteria, cases: np.ndarray | bool = True) -> dict[str, np.ndarray]:
    """For each criterion whose columns exist, the rows that it is the first to exclude.

    `values` has the built-in dictionaries' names. A missing value excludes nobody.
    """
    failed = {}
    if "Age" in values:
        outside = (values["Age"] < criteria.youngest) | (values["Age"] > criteria.oldest)
        failed[f"age outside {criteria.youngest:g} to {criteria.oldest:g}"] = outside
    if "Duration" in values:
        recent = values["Duration"] < criteria.shortest_duration
        failed[f"symptoms for under {criteria.shortest_duration:g} months"] = recent
    if criteria.exclude_pregnant and "Pregnant" in values:
        failed["pregnant"] = values["Pregnant"] == "yes"
    if criteria.require_failed_treatment and "FailedTreatment" in values:
        failed["no failed medical treatment"] = values["FailedTreatment"] == "no"
    if criteria.require_delayed_conduction and {"DML", "SCV"} <= set(values):
        normal = (values["DML"] <= criteria.motor_latency_limit) & (values["SCV"] >= criteria.sensory_velocity_limit)
        failed["a case with normal conduction"] = normal & cases

    remaining = np.ones(len(values), dtype=bool)
    excluded = {}
    for reason, rows in failed.items():
        excluded[reason] = remaining & rows.to_numpy(dtype=bool)
        remaining &= ~excluded[reason]
    return excluded
