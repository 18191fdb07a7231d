"""Scores with their intervals, from a predictions table that holds the rows to be scored (see `in_splits`).

The rows of all folds and repeats are pooled; a count is the mean over the repeats.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.validation.bootstrap import Estimate, bootstrap, proportion_interval
from carpal.validation.calibration import calibration_error, calibration_line
from carpal.validation.metrics import level_scores, once, weighted_scores
from carpal.validation.predictions import probabilities_of

BASELINE = "regression"
LIMITS = ["value", "low", "high"]


def candidates_of(predictions: pd.DataFrame) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Each candidate's name, with the truth, probabilities and patient of its rows."""
    for candidate, part in predictions.groupby("candidate", sort=False):
        yield str(candidate), part["truth"].to_numpy(), probabilities_of(part), part["patient"].to_numpy()


def repeats_of(predictions: pd.DataFrame) -> int:
    """How many times each candidate predicted each row."""
    return int(predictions.groupby(["candidate", "row"]).size().max())


def scored_levels(levels: Sequence[str]) -> list[tuple[int, str]]:
    """The levels worth setting against the rest: of two, the first only mirrors the case."""
    return list(enumerate(levels))[1 if len(levels) == 2 else 0 :]


def performance(predictions: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    """Columns `candidate`, `metric`, `value`, `low`, `high`."""
    rows = []
    for candidate, truth, probabilities, patient in candidates_of(predictions):
        among = {"accuracy": np.ones(len(truth), dtype=bool)} | _denominators(truth, probabilities, 1)
        for metric, found in bootstrap(
            partial(weighted_scores, truth, probabilities), patient, resamples, seed
        ).items():
            rows.append({"candidate": candidate, "metric": metric} | _limits(found, patient, among.get(metric)))
    return pd.DataFrame(rows, columns=["candidate", "metric", *LIMITS])


def paired_difference(
    predictions: pd.DataFrame, candidate: str, others: Sequence[str], resamples: int, seed: int
) -> pd.DataFrame:
    """`candidate` minus each other, on the same resamples: `candidate`, `against`, `metric`, the limits and `p`."""
    chosen = predictions[predictions["candidate"].isin([candidate, *others])]
    tested = chosen.groupby(["split", "row"]).size()
    if (tested != len({candidate, *others})).any():
        raise ValueError("A paired difference needs candidates that were tested on the same rows.")
    estimates = {
        name: bootstrap(partial(weighted_scores, truth, probabilities), patient, resamples, seed)
        for name, truth, probabilities, patient in candidates_of(chosen)
    }
    rows = []
    for other in others:
        for metric, ours in estimates[candidate].items():
            gap = ours - estimates[other][metric]
            rows.append(
                {"candidate": candidate, "against": other, "metric": metric, **_limits(gap), "p": gap.p_value()}
            )
    return pd.DataFrame(rows, columns=["candidate", "against", "metric", *LIMITS, "p"])


def level_performance(predictions: pd.DataFrame, levels: Sequence[str], resamples: int, seed: int) -> pd.DataFrame:
    """One row per candidate and level that occurs, with each score and its `_low` and `_high`."""
    rows = []
    for candidate, truth, probabilities, patient in candidates_of(predictions):
        scores = bootstrap(partial(level_scores, truth, probabilities), patient, resamples, seed)
        for level in np.unique(truth):
            among = _denominators(truth, probabilities, level)
            row: dict[str, Any] = {"candidate": candidate, "level": levels[level]}
            for metric, found in scores.items():
                one = Estimate(found.value[level], found.draws[level])
                row |= columns_of(metric, _limits(one, patient, among.get(metric)))
            rows.append(row)
    return pd.DataFrame(rows)


def calibration_performance(
    predictions: pd.DataFrame, levels: Sequence[str], resamples: int, seed: int
) -> pd.DataFrame:
    """One row per candidate and level. ECE has no interval: resampling adds noise, which only ever raises it."""
    rows = []
    for candidate, truth, probabilities, patient in candidates_of(predictions):
        for level, name in scored_levels(levels):
            event, risk = truth == level, probabilities[:, level]
            row = {"candidate": candidate, "level": name, "observed": event.mean(), "predicted": risk.mean()}
            for metric, found in bootstrap(partial(calibration_line, event, risk), patient, resamples, seed).items():
                row |= columns_of(metric, _limits(found))
            rows.append(row | {"ece": calibration_error(event, risk, once(event))[0]})
    return pd.DataFrame(rows)


def metrics_file(cohort: Cohort, scores: pd.DataFrame, holdout: pd.DataFrame | None = None) -> dict[str, Any]:
    """`performance` tables as strict JSON: an undefined score is left out, and an undefined limit is null."""
    described = {"rows": len(cohort), "patients": cohort.patients, "simulated": bool(cohort.simulated)}
    beside = {} if holdout is None or holdout.empty else {"holdout": _nested(holdout)}
    return {"cohort": described, "models": _nested(scores)} | beside


def by_candidate(scores: pd.DataFrame) -> pd.DataFrame:
    """A `performance` table with one row per candidate, and each defined score with its `_low` and `_high`."""
    rows: dict[str, dict[str, Any]] = {}
    for row in scores.dropna(subset="value").to_dict("records"):
        rows.setdefault(row["candidate"], {"candidate": row["candidate"]}).update(columns_of(row["metric"], row))
    return pd.DataFrame(list(rows.values()) or {"candidate": []})


def side_by_side(predictions: pd.DataFrame, candidate: str, baseline: str, resamples: int, seed: int) -> pd.DataFrame:
    """One row per score: a column for each of the two candidates, their paired `difference`, and `p`."""
    pair = predictions[predictions["candidate"].isin([candidate, baseline])]
    scores = performance(pair, resamples, seed).set_index(["candidate", "metric"])
    gaps = paired_difference(pair, candidate, [baseline], resamples, seed).set_index("metric")
    columns = columns_of(candidate, scores.loc[candidate]) | columns_of(baseline, scores.loc[baseline])
    return pd.DataFrame(columns | columns_of("difference", gaps) | {"p": gaps["p"]}).reset_index()


def columns_of(name: str, limits: Any) -> dict[str, Any]:
    return {name: limits["value"], f"{name}_low": limits["low"], f"{name}_high": limits["high"]}


def _nested(scores: pd.DataFrame) -> dict[str, Any]:
    models: dict[str, Any] = {}
    for row in scores.dropna(subset="value").to_dict("records"):
        limits = {name: float(row[name]) if np.isfinite(row[name]) else None for name in LIMITS}
        models.setdefault(row["candidate"], {})[row["metric"]] = limits
    return models


def _limits(found: Estimate, patient: np.ndarray | None = None, among: np.ndarray | None = None) -> dict[str, float]:
    limits = {name: float(number) for name, number in found.interval().items()}
    return limits if patient is None or among is None else proportion_interval(limits, patient[among])


def _denominators(truth: np.ndarray, probabilities: np.ndarray, level: int) -> dict[str, np.ndarray]:
    """The rows among which each of a level's proportions is taken."""
    actual, called = truth == level, probabilities.argmax(axis=1) == level
    return {"precision": called, "recall": actual, "specificity": ~actual, "npv": ~called}
