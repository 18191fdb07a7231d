"""Ways to rebalance one set of training rows.

imbalanced-learn's samplers floor integer columns, measure distance in raw units, and raise on missing values
and on tiny, nearly balanced or well-separated classes. These do none of that, and hit their counts exactly.
"""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from carpal.cohorts.inputs import Input

Sampler = Literal["none", "class_weights", "smote", "adasyn", "mixup"]

SAMPLERS: tuple[Sampler, ...] = get_args(Sampler)
OVERSAMPLERS: tuple[Sampler, ...] = ("smote", "adasyn", "mixup")
TITLES: dict[str, str] = {
    "none": "No rebalancing",
    "class_weights": "Class weights",
    "smote": "SMOTE",
    "adasyn": "ADASYN",
    "mixup": "MixUp",
}

NEIGHBOURS = 5  # as in the papers that introduced SMOTE and ADASYN
MIXUP_ALPHA = 0.4


def synthesise(
    sampler: Sampler, matrix: np.ndarray, labels: np.ndarray, inputs: Sequence[Input], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and their labels, that bring each class to the size of the largest.

    Each lies between two real rows of its class: neighbours for SMOTE and ADASYN, any two for MixUp.
    """
    counts = np.bincount(labels)
    short = np.flatnonzero((counts > 0) & (counts < counts.max())).tolist()
    if sampler not in OVERSAMPLERS or not short:
        return matrix[:0], labels[:0]

    rng = np.random.default_rng(seed)
    points = coordinates(matrix, inputs)
    pairs = [_parents(sampler, points, labels, level, counts.max() - counts[level], rng) for level in short]
    first, second = np.concatenate(pairs, axis=1)
    share = rng.beta(MIXUP_ALPHA, MIXUP_ALPHA, len(first)) if sampler == "mixup" else rng.random(len(first))
    return _blend(matrix, first, second, share, inputs), labels[first]


def sample_weights(sampler: Sampler, labels: np.ndarray) -> np.ndarray | None:
    """Row weights with mean 1 that give each class the same total; None unless the sampler is `class_weights`."""
    if sampler != "class_weights":
        return None
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def coordinates(matrix: np.ndarray, inputs: Sequence[Input], reference: np.ndarray | None = None) -> np.ndarray:
    """Rows as points whose distances do not depend on units, scaled by `reference` (by default, themselves).

    Two categories lie one standard deviation apart, and a missing value sits at its column's mean.
    """
    reference = matrix if reference is None else reference
    columns = []
    for item, column, known in zip(inputs, matrix.T, reference.T, strict=True):
        known = known[~np.isnan(known)]
        if not len(known) or np.ptp(known) == 0:
            columns.append(np.zeros((len(column), 1)))
        elif item.kind == "category":
            levels, counts = np.unique(known, return_counts=True)
            centred = (column[:, None] == levels) - counts / len(known)
            columns.append(np.where(np.isnan(column)[:, None], 0, centred) / np.sqrt(2))
        else:
            columns.append(np.nan_to_num((column - known.mean()) / known.std())[:, None])
    return np.hstack(columns)


def _parents(
    sampler: Sampler, points: np.ndarray, labels: np.ndarray, level: int, needed: int, rng: np.random.Generator
) -> np.ndarray:
    """Two rows of class `level` for each synthetic row, as a 2 x `needed` array."""
    members = np.flatnonzero(labels == level)
    if len(members) == 1:
        return np.full((2, needed), members[0])

    weights = np.ones(len(members))
    if sampler == "adasyn":
        difficulty = (labels[_neighbours(points, members)] != level).mean(axis=1)
        # A class with no stranger among its neighbours has no hard rows to favour.
        weights = difficulty if difficulty.any() else weights
    # Systematic sampling gives each row its share to within one, and the total exactly.
    marks = (np.arange(needed) + rng.random()) / needed * weights.sum()
    first = np.searchsorted(np.cumsum(weights)[:-1], marks, side="right")

    if sampler == "mixup":
        second = (first + rng.integers(1, len(members), needed)) % len(members)
    else:
        near = _neighbours(points[members], first)
        second = near[np.arange(needed), rng.integers(near.shape[1], size=needed)]
    return members[[first, second]]


def _neighbours(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The nearest other points to each of `rows`."""
    from sklearn.neighbors import NearestNeighbors

    count = min(NEIGHBOURS, len(points) - 1)
    search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(points)
    near = search.kneighbors(points[rows], return_distance=False)
    # Among duplicates a row need not come first in its own list.
    itself_last = np.argsort(near == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(near, itself_last, axis=1)[:, :count]


def _blend(
    matrix: np.ndarray, first: np.ndarray, second: np.ndarray, share: np.ndarray, inputs: Sequence[Input]
) -> np.ndarray:
    """Rows `share` of the way from `first` to `second`, holding only values that some real row holds.

    Numbers move to the nearest recorded value, which keeps integers, decimals and coded steps as they are.
    Categories, and numbers that either parent lacks, come from the nearer parent.
    """
    rows = matrix[np.where(share < 0.5, first, second)]
    between = matrix[first] + share[:, None] * (matrix[second] - matrix[first])
    for position, item in enumerate(inputs):
        if item.kind != "category":
            column, known = matrix[:, position], ~np.isnan(between[:, position])
            recorded = np.unique(column[~np.isnan(column)])
            nearest = np.searchsorted((recorded[:-1] + recorded[1:]) / 2, between[known, position])
            rows[known, position] = recorded[nearest]
    return rows
