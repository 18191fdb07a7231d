"""Fit every candidate on a split's training rows, and choose among them and set their intervals on those alone."""

from math import ceil, comb

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input, Range, indicators
from carpal.errors import UserError
from carpal.progression.learners import LEARNERS, Lesson
from carpal.progression.model import Forecaster, Predictors, Step
from carpal.progression.settings import ForecastSettings
from carpal.runtime.seeds import derive_seed
from carpal.validation.splits import Split

SELECTED = "selected"
MOST_STEPS = 600


def fewest_patients(coverage: float) -> int:
    """Fewer errors than this cannot give an interval of that coverage."""
    return max(ceil(round(coverage / (1 - coverage), 9)), 9)


def fit_forecasters(cohort: Cohort, split: Split, settings: ForecastSettings, seed: int) -> dict[str, Forecaster]:
    """One forecaster per candidate, and `SELECTED`, which takes each step from the candidate that won it."""
    _, measures, visits = cohort.outcome.shape
    if (count := measures * comb(visits, 2)) > MOST_STEPS:
        raise UserError(
            f"{measures} measures at {visits} visits need {count} forecasts, and the limit is {MOST_STEPS}. "
            "Keep the planned visits only, or list fewer measures in the dictionary."
        )
    matrix, course, patient = cohort.matrix[split.train], cohort.outcome[split.train], cohort.patient[split.train]
    predictors = fit_predictors(cohort.dictionary.inputs, matrix, course)
    steps: dict[str, list[Step]] = {name: [] for name in (*LEARNERS, SELECTED)}

    for origin in range(visits - 1):
        changes = {}
        for measure in range(measures):
            for visit in range(origin + 1, visits):
                change = course[:, measure, visit] - course[:, measure, origin]
                if _learnable(~np.isnan(change), patient, split.inner, settings.coverage):
                    changes[measure, visit] = change
        if not changes:
            continue
        lesson = Lesson(
            predictors.columns(matrix, course, origin),
            np.column_stack(list(changes.values())),
            split.inner,
            patient,
            [derive_seed(seed, split.name, origin, *target) for target in changes],
        )
        learnt = {name: learner(lesson, settings) for name, learner in LEARNERS.items()}
        for target, ((measure, visit), change) in enumerate(changes.items()):
            errors = {name: np.abs(change - learnt[name][target].unseen)[~np.isnan(change)] for name in LEARNERS}
            for name, error in errors.items():
                regressor, margin = learnt[name][target].regressor, conformal_margin(error, settings.coverage)
                steps[name].append(
                    Step(
                        measure=measure, origin=origin, visit=visit, candidate=name, regressor=regressor, margin=margin
                    )
                )
            winner = min(errors, key=lambda name: errors[name].mean())  # a tie goes to the simpler
            steps[SELECTED].append(steps[winner][-1])

    limits = np.array([_limits(measure.possible or Range()) for measure in cohort.dictionary.measures])
    return {
        name: Forecaster(predictors=predictors, steps=own, limits=limits, coverage=settings.coverage)
        for name, own in steps.items()
    }


def fit_predictors(inputs: tuple[Input, ...], matrix: np.ndarray, course: np.ndarray) -> Predictors:
    layout = [
        (position, level)
        for position, item in enumerate(inputs)
        # The second level says all there is to say of a pair.
        for level in (range(len(item.levels) == 2, len(item.levels)) if item.kind == "category" else [np.nan])
    ]
    source, level = np.array(layout, dtype=float).reshape(-1, 2).T
    encoded = indicators(matrix[:, source.astype(int)], level)
    return Predictors(
        source=source.astype(int),
        level=level,
        fill=_means(encoded),
        gappy=np.flatnonzero(np.isnan(matrix).any(axis=0)),
        visit_means=_means(course.reshape(len(course), -1)).reshape(course.shape[1:]),
    )


def conformal_margin(errors: np.ndarray, coverage: float) -> float:
    """The absolute error that a new patient's stays within, with probability `coverage`."""
    return float(np.sort(errors)[ceil(round((len(errors) + 1) * coverage, 9)) - 1])


def _learnable(seen: np.ndarray, patient: np.ndarray, fold: np.ndarray, coverage: float) -> bool:
    outside_largest_fold = seen.sum() - np.bincount(fold[seen], minlength=1).max()
    return len(np.unique(patient[seen])) >= fewest_patients(coverage) and outside_largest_fold >= 3


def _means(values: np.ndarray) -> np.ndarray:
    """Of each column's known values, and 0 where it has none."""
    return pd.DataFrame(values).mean().fillna(0).to_numpy(dtype=float)


def _limits(possible: Range) -> tuple[float, float]:
    lowest = max((limit for limit in (possible.min, possible.above) if limit is not None), default=-np.inf)
    return lowest, np.inf if possible.max is None else possible.max
