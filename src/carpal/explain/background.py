"""Summaries that stand in for patients: the SHAP background, and a typical hand of each level."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.errors import UserError
from carpal.fitted.base import Array, Fitted

CENTROIDS = 10
SMALLEST_GROUP = 10
WHOLE_COHORT = "whole cohort"


class Background(Fitted, tag="background"):
    """What a hand is compared with: centroids, laid out like `Cohort.matrix`, and the hands behind each."""

    centroids: Array
    counts: Array

    @property
    def weights(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    @model_validator(mode="after")
    def _refuse_malformed(self) -> Self:
        if self.centroids.ndim != 2 or self.counts.shape != self.centroids.shape[:1] or not self.counts.min() > 0:
            raise ValueError("the background needs one positive count for each centroid")
        return self


def make_background(matrix: np.ndarray, inputs: Sequence[Input], centroids: int = CENTROIDS) -> Background:
    """The means of equally large groups of like hands. No seed is needed.

    No group has fewer than ten hands, so a cohort of under a hundred gets fewer centroids, not smaller ones.
    """
    if len(matrix) < SMALLEST_GROUP:
        raise UserError(
            f"{len(matrix)} rows are too few to summarise without exposing a patient. "
            f"Explanations need at least {SMALLEST_GROUP}: add rows."
        )
    count = min(centroids, len(matrix) // SMALLEST_GROUP)
    groups = list(_divide(_positions(matrix, inputs), np.arange(len(matrix)), count))
    rows = _summarise(matrix, inputs, groups, "mean")
    for position, item in enumerate(inputs):
        if item.kind == "category":
            rows[:, position] = _share_out(_level_counts(matrix[:, position], item, groups))
    return Background(centroids=_disguise(rows, matrix, inputs), counts=np.array([len(group) for group in groups]))


def typical_hands(cohort: Cohort) -> dict[str, np.ndarray]:
    """The medians and commonest categories of each level, by its name, for worked examples.

    A level of under ten hands has none. If that leaves nothing, the one key is `WHOLE_COHORT`.
    """
    inputs = cohort.dictionary.inputs
    by_level = {name: np.flatnonzero(cohort.outcome == level) for level, name in enumerate(cohort.dictionary.levels)}
    large = {name: rows for name, rows in by_level.items() if len(rows) >= SMALLEST_GROUP}
    groups = large or {WHOLE_COHORT: np.arange(len(cohort))}
    rows = _summarise(cohort.matrix, inputs, list(groups.values()), "median")
    return dict(zip(groups, _disguise(rows, cohort.matrix, inputs), strict=True))


def _positions(matrix: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """Coordinates in which inputs count alike: ranks, which outliers cannot stretch, and one column per level."""
    ranks = pd.DataFrame(matrix).rank(pct=True).fillna(0.5).to_numpy()
    # A third gives an even yes/no input about the variance of a rank.
    return np.column_stack(
        [
            (matrix[:, [position]] == np.arange(len(item.levels))) / 3 if item.levels else ranks[:, position]
            for position, item in enumerate(inputs)
        ]
    )


def _divide(positions: np.ndarray, rows: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Cut across the first principal axis, again and again. Unlike k-means, this leaves no small group."""
    if count == 1:
        yield rows
        return
    centred = positions[rows] - positions[rows].mean(axis=0)
    axis = np.linalg.svd(centred, full_matrices=False)[2][0]
    axis *= np.sign(axis[np.abs(axis).argmax()])  # LAPACK builds disagree on the sign
    ordered = rows[np.argsort((centred @ axis).round(9), kind="stable")]
    half = count // 2
    cut = len(rows) * half // count
    yield from _divide(positions, ordered[:cut], half)
    yield from _divide(positions, ordered[cut:], count - half)


def _summarise(matrix: np.ndarray, inputs: Sequence[Input], groups: list[np.ndarray], centre: str) -> np.ndarray:
    """Each group's rounded centre and commonest categories. A value that most of the group lacks is missing."""
    parts = [pd.DataFrame(matrix[group]) for group in groups]
    rows = np.array([part.agg(centre).mask(part.isna().mean() > 0.5) for part in parts])
    for position, item in enumerate(inputs):
        column = matrix[:, position]
        if item.kind == "category":
            commonest = _level_counts(column, item, groups).argmax(axis=1)
            rows[:, position] = np.where(commonest < len(item.levels), commonest, np.nan)
        else:
            rows[:, position] = rows[:, position].round(_decimals(column, item))
    return rows


def _level_counts(column: np.ndarray, item: Input, groups: list[np.ndarray]) -> np.ndarray:
    """Groups x levels, with missing as a last level."""
    codes = np.nan_to_num(column, nan=len(item.levels)).astype(int)
    return np.array([np.bincount(codes[group], minlength=len(item.levels) + 1) for group in groups])


def _share_out(counts: np.ndarray) -> np.ndarray:
    """One level for each group, in the cohort's proportions, going to the groups that have most of it.

    Taking each group's commonest level would leave the background with no diabetic, say, and so give diabetes a
    SHAP value of zero in every hand without it.
    """
    owed = counts.sum(axis=0) / counts.sum() * len(counts)
    seats = np.floor(owed).astype(int)
    seats[np.argsort(seats - owed, kind="stable")[: len(counts) - seats.sum()]] += 1
    levels = np.full(len(counts), -1)
    for level in np.argsort(seats, kind="stable"):
        free = np.flatnonzero(levels < 0)
        levels[free[np.argsort(-counts[free, level], kind="stable")[: seats[level]]]] = level
    return np.where(levels < counts.shape[1] - 1, levels, np.nan)


def _decimals(column: np.ndarray, item: Input) -> int:
    """Enough to resolve a thirtieth of the input's spread, or better."""
    known = np.unique(column[~np.isnan(column)])
    if item.kind != "number" or not len(known):
        return 0
    spread = np.subtract(*np.percentile(known, [75, 25])) or abs(known[0]) or 1
    return max(0, int(np.ceil(-np.log10(spread / 30))))


def _disguise(rows: np.ndarray, matrix: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """Move any summary that happens to equal a patient's record.

    A record that ten hands share is nobody's own, and in a table of a few categories cannot be avoided.
    """

    def private(row: np.ndarray) -> bool:
        holders = ((matrix == row) | (np.isnan(matrix) & np.isnan(row))).all(axis=1).sum()
        return bool(0 < holders < SMALLEST_GROUP)

    blank = np.full(len(inputs), np.nan)
    return np.array([next((near for near in _near(row, matrix, inputs) if not private(near)), blank) for row in rows])


def _near(row: np.ndarray, matrix: np.ndarray, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
    """The row itself; then with one value a step away, numbers first; then with one value missing."""
    yield row
    places = np.arange(len(row))
    for kind in ("number", "integer", "category"):
        for position in (place for place, item in enumerate(inputs) if item.kind == kind):
            column = matrix[:, position]
            decimals = _decimals(column, inputs[position]) + (kind == "number")
            for step in (1, -1):
                value = round(row[position] + step / 10**decimals, decimals)
                if (column <= value).any() and (column >= value).any():
                    yield np.where(places == position, value, row)
    for position in range(len(row)):
        yield np.where(places == position, np.nan, row)
