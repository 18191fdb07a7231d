"""Scaling and MICE, fitted on the training rows that they are given and never on the outcome."""

from collections.abc import Sequence

import numpy as np

from carpal.cohorts.inputs import Input
from carpal.diagnosis.model import Encoding, Mice, Preparation
from carpal.diagnosis.settings import PreparationSettings

RIDGE = 5.0  # in rows: enough to steady an equation with few observations
# An absent response enters three SDs from the mean of the measured ones: above for a latency, below for an amplitude
# or a velocity. Where the unit does not say which, it stays at the mean and its flag alone carries the finding.
WORST = 3.0
WORSE = {"ms": 1, "mV": -1, "µV": -1, "m/s": -1}


def fit_preparation(
    matrix: np.ndarray, inputs: Sequence[Input], used: Sequence[int], settings: PreparationSettings
) -> Preparation:
    """For the inputs at the positions `used`. The others inform nothing, not even an imputed value."""
    encoding = _fit_encoding(matrix, inputs, used)
    table = encoding.apply(matrix)
    mice = fit_mice(table, settings.mice_rounds, settings.mice_predictors)
    first = np.unique(encoding.source, return_index=True)[1]
    span = mice.high - mice.low
    min_max = settings.scaling == "min_max"
    return Preparation(
        encoding=encoding,
        mice=mice,
        flagged=first[np.isnan(table[:, first]).any(axis=0)],
        offset=mice.low if min_max else np.zeros_like(span),
        # A column that never varied in training taught the model nothing, so it stays at zero.
        factor=(span > 0) / (np.where(span > 0, span, 1) if min_max else 1.0),
    )


def widest(inputs: Sequence[Input]) -> int:
    """The most columns that a preparation of these inputs can give."""
    return sum(len(_levels(item)) + 1 for item in inputs)


def fit_mice(table: np.ndarray, rounds: int, predictors: int) -> Mice:
    """Ridge equations for every column of a centred table, since a new patient may lack any of them.

    scikit-learn's `IterativeImputer` gives the same values, but spends most of its time checking its arguments.
    """
    missing = np.isnan(table)
    filled = np.where(missing, 0.0, table)
    width = table.shape[1]
    unit = filled / np.maximum(np.linalg.norm(filled, axis=0), 1e-12)
    likeness = np.abs(unit.T @ unit)
    np.fill_diagonal(likeness, -1)
    nearest = np.argsort(-likeness, axis=1, kind="stable")[:, : min(predictors, width - 1)]
    mice = Mice(
        predictors=nearest,
        weights=np.zeros(nearest.shape),
        intercept=np.zeros(width),
        low=filled.min(axis=0),
        high=filled.max(axis=0),
        rounds=rounds,
    )
    penalty = RIDGE * np.eye(nearest.shape[1])
    for remaining in reversed(range(rounds)):
        for column in np.flatnonzero(~missing.all(axis=0)):
            gaps = missing[:, column]
            if remaining and not gaps.any():
                continue
            known, target = filled[:, nearest[column]][~gaps], filled[~gaps, column]
            mean = known.mean(axis=0)
            known -= mean
            mice.weights[column] = np.linalg.solve(known.T @ known + penalty, known.T @ target)
            mice.intercept[column] = target.mean() - mean @ mice.weights[column]
            mice.fill(filled, column, np.flatnonzero(gaps))
    return mice


def _levels(item: Input) -> Sequence[int]:
    if item.kind != "category":
        return [-1]
    return [1] if len(item.levels) <= 2 else range(len(item.levels))


def _fit_encoding(matrix: np.ndarray, inputs: Sequence[Input], used: Sequence[int]) -> Encoding:
    source, level = np.array([(position, level) for position in used for level in _levels(inputs[position])]).T
    flags = {part: position for position, item in enumerate(inputs) if item.derive == "absent" for part in item.parts}
    absent = np.array([flags.get(inputs[position].name, -1) for position in source])
    ones = np.ones(len(source))
    plain = Encoding(source=source, level=level, absent=absent, worst=np.nan * ones, centre=0 * ones, scale=ones)

    mean, sd = _mean_and_sd(plain.apply(matrix))
    worse = np.array([WORSE.get(inputs[position].unit, 0) for position in source])
    plain = plain.replace(worst=np.maximum(mean + worse * WORST * sd, 0))
    mean, sd = _mean_and_sd(plain.apply(matrix))
    # Levels stay 0 and 1 apart: dividing by its SD would make a rare finding the loudest input.
    return plain.replace(centre=mean, scale=np.where((level < 0) & (sd > 0), sd, 1))


def _mean_and_sd(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the values present. A constant column gives exactly its value and 0, and an empty one 0 and 0."""
    present = np.ma.masked_invalid(table)
    varies = (present.max(axis=0) > present.min(axis=0)).filled(False)
    mean = np.where(varies, present.mean(axis=0).filled(0), present.max(axis=0).filled(0))
    return mean, np.where(varies, present.std(axis=0).filled(0), 0)
