"""What a reader of each prediction must know: why there is none, or why to doubt it."""

import numpy as np

from carpal.bundle.case_mix import CaseMix
from carpal.cohorts.cases import Cases, Problem
from carpal.cohorts.dictionary import Dictionary

SIMULATED = "This model was trained on simulated data, and must not guide the care of a patient"


def refusals(cases: Cases) -> list[Problem]:
    """The reader's, and one for each row that holds nothing to predict from."""
    given = cases.matrix if cases.course is None else cases.course.reshape(len(cases), -1)
    empty = np.flatnonzero(np.isnan(given).all(axis=1) & cases.usable).tolist()
    message = "No input is given" if cases.course is None else "No visit has a measurement"
    return [*(one for one in cases.problems if one.stops), *(Problem(case, "", message, True) for case in empty)]


def doubts(cases: Cases, dictionary: Dictionary, mix: CaseMix) -> list[Problem]:
    """Missing inputs, values unlike any in training, and the reader's own queries."""
    found, names = [], np.array([item.name for item in dictionary.inputs])
    missing = np.isnan(cases.matrix) & ~absent_responses(cases.matrix, dictionary)
    for case in np.flatnonzero(missing.any(axis=1)).tolist():
        found.append(
            Problem(case, "", f"Missing, so the result is less certain: {', '.join(names[missing[case]])}", False)
        )

    columns = [*zip(dictionary.inputs, mix.inputs, cases.matrix.T[:, :, None], strict=True)]
    if cases.course is not None:
        columns += zip(dictionary.measures, mix.measures, cases.course.transpose(1, 0, 2), strict=True)
    for item, spread, values in columns:
        for case, visit in zip(*np.nonzero(spread.outside(values)), strict=True):
            value = values[case, visit]
            if spread.range:
                low, high = spread.range
                message = f"{item.name} is {value:g}, outside the training range of {low:g} to {high:g}"
            else:
                message = f"{item.name} is '{item.levels[int(value)]}', which no training row was"
            found.append(Problem(case, item.name, message, False))
    return [*found, *(one for one in cases.problems if not one.stops)]


def absent_responses(matrix: np.ndarray, dictionary: Dictionary) -> np.ndarray:
    """The cells that are blank because a nerve did not respond, which is a finding and no gap."""
    absent = np.zeros(matrix.shape, dtype=bool)
    for item, flag in zip(dictionary.inputs, matrix.T, strict=True):
        if item.derive == "absent":
            absent |= np.outer(flag == 1, [other.name in item.parts for other in dictionary.inputs])
    return absent & np.isnan(matrix)


def unforecast(course: np.ndarray, made: np.ndarray, dictionary: Dictionary) -> list[Problem]:
    """Why a measure lacks a forecast that one might expect. `made` marks the cells of `course` that have one."""
    seen = ~np.isnan(course)
    ahead = np.logical_and.accumulate(~seen[:, :, ::-1], axis=2)[:, :, ::-1]
    reasons = {
        "was never measured, so it has no forecast": ~seen.any(axis=2),
        "is known at the last visit, so there is nothing to forecast": seen[:, :, -1],
        "has no forecast for a visit that too few training patients attended": seen.any(2) & (ahead & ~made).any(2),
    }
    return [
        Problem(case, "", f"{dictionary.measures[measure].name} {reason}", False)
        for reason, where in reasons.items()
        for case, measure in zip(*np.nonzero(where), strict=True)
    ]
