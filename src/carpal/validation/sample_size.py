"""Is the cohort large enough? Riley's criteria for a binary or continuous outcome, and Pate's for several levels.

Riley et al., Stat Med 2019;38:1262 and 38:1276. Pate et al., Stat Methods Med Res 2023;32:555.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, count
from math import ceil, log
from statistics import NormalDist

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort

SHRINKAGE = 0.9
MARGIN = 0.05  # on each level's share, and on the optimism of R²
CAUTIOUS = 0.15  # the share of the largest possible R² to assume when nothing is known
SAMPLE = 5000  # rows of each level, which fix an R² well enough

Pair = tuple[int, int]


def largest_r2(counts: Sequence[float] | np.ndarray) -> float:
    """The Cox-Snell R² of a perfect model."""
    shares = np.asarray(counts) / np.sum(counts)
    return float(1 - np.prod(shares**shares) ** 2)


def _rows_for_shrinkage(parameters: int, r2: float, shrinkage: float) -> int:
    return ceil(parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))


def graded_criteria(
    counts: Sequence[int], parameters: int, pairwise: Mapping[Pair, float], overall: float
) -> tuple[dict[Pair, int], int, int]:
    """The rows needed for little overfitting of each pair of levels, little optimism, and precise shares.

    The R² are Cox and Snell's, adjusted. With two levels, Pate's criteria are Riley's.
    """
    shares = np.array(counts) / sum(counts)
    overfitting = {
        pair: ceil(round(_rows_for_shrinkage(parameters, r2, SHRINKAGE) / shares[list(pair)].sum(), 6))
        for pair, r2 in pairwise.items()
    }
    shrinkage = overall / (overall + MARGIN * largest_r2(counts))
    optimism = _rows_for_shrinkage((len(counts) - 1) * parameters, overall, shrinkage)
    intervals = len(counts) if len(counts) > 2 else 1  # simultaneous; two shares are one estimate
    z = NormalDist().inv_cdf(1 - 0.025 / intervals)
    return overfitting, optimism, ceil((z / MARGIN) ** 2 * (shares * (1 - shares)).max())


def continuous_criteria(parameters: int, r2: float) -> tuple[int, int, int]:
    """The rows needed for little overfitting, little optimism, and a residual SD within 10%."""

    def shrinkage(rows: int) -> float:
        apparent = (r2 * (rows - parameters - 1) + parameters) / (rows - 1)
        return 1 + (parameters - 2) / (rows * log(1 - apparent))

    overfitting = next(rows for rows in count(parameters + 2) if shrinkage(rows) >= SHRINKAGE)
    return overfitting, ceil(round(1 + parameters * (1 - r2) / MARGIN, 6)), 234 + parameters


def sample_size(cohort: Cohort) -> tuple[pd.DataFrame, str]:
    """What each criterion needs, at the cohort's own R² and at a cautious one, and a verdict."""
    design, graded = _design(cohort), bool(cohort.dictionary.levels)
    parameters = max(design.shape[1], 1)
    own, cautious = _graded(cohort, design, parameters) if graded else _continuous(cohort, design, parameters)
    table = pd.DataFrame(
        {"criterion": list(own), "rows_at_own_fit": list(own.values()), "rows_at_cautious_fit": list(cautious.values())}
    )
    needed, rows, patients = max(own.values()), len(cohort), cohort.patients
    if patients >= needed:
        answer = "The sample is large enough for a regression"
    elif rows >= needed:
        answer = "The sample is borderline, since a patient's rows are not independent"
    else:
        answer = "The sample is too small, so expect wide intervals and unstable predictions"
    whose = "Pate's" if len(cohort.dictionary.levels) > 2 else "Riley's"
    have = f"{rows:,} rows of {patients:,} patients" if patients < rows else f"{patients:,} patients"
    verdict = (
        f"{answer}. It has {have}. For a regression on {parameters} parameter{'s' * (parameters > 1)}, {whose} "
        f"criteria ask for {needed:,} at the R² that one reaches here after allowing for optimism, and for "
        f"{max(cautious.values()):,} at a cautious R², {CAUTIOUS:.0%} of the largest possible. "
        "Flexible learners need more."
    )
    return table, verdict


def _design(cohort: Cohort) -> np.ndarray:
    """One standardised column per parameter, with a missing value at the mean."""
    columns = [cohort.outcome[:, at, 0] for at in range(len(cohort.dictionary.measures))]
    for item, column in zip(cohort.dictionary.inputs, cohort.matrix.T, strict=True):
        levels = np.unique(column[~np.isnan(column)])[1:] if item.levels else None
        columns += [column] if levels is None else [np.where(np.isnan(column), np.nan, column == n) for n in levels]
    frame = pd.DataFrame(dict(enumerate(columns)), index=range(len(cohort)))
    frame = frame.loc[:, frame.std() > 0]
    return ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()


def _graded(cohort: Cohort, design: np.ndarray, parameters: int) -> list[dict[str, int]]:
    present, labels, counts = np.unique(cohort.outcome, return_inverse=True, return_counts=True)
    names = [cohort.dictionary.levels[level] for level in present]
    subsets = [*combinations(range(len(counts)), 2), tuple(range(len(counts)))]
    own = {subset: _adjusted_r2(design, labels, subset) for subset in subsets}
    cautious = {subset: CAUTIOUS * largest_r2(counts[list(subset)]) for subset in subsets}
    results = []
    for r2 in (own, cautious):
        pairwise = {(first, second): r2[first, second] for first, second in subsets[:-1]}
        overfitting, optimism, precision = graded_criteria(counts.tolist(), parameters, pairwise, r2[subsets[-1]])
        result = {f"Shrinkage of 10% at most, {names[a]} against {names[b]}": n for (a, b), n in overfitting.items()}
        results.append(
            result | {"R² overstated by 0.05 at most": optimism, "Each level's share within 0.05": precision}
        )
    return results


def _adjusted_r2(design: np.ndarray, labels: np.ndarray, levels: tuple[int, ...]) -> float:
    """Cox and Snell's R² among some levels, shrunk by van Houwelingen's factor."""
    from sklearn.linear_model import LogisticRegression

    rows = np.flatnonzero(np.isin(labels, levels))
    step = ceil(len(rows) / (SAMPLE * len(levels)))
    rows = rows[np.argsort(labels[rows], kind="stable")][::step]
    _, truth, counts = np.unique(labels[rows], return_inverse=True, return_counts=True)
    largest = largest_r2(np.bincount(labels)[list(levels)])
    parameters, r2 = design.shape[1] * (len(levels) - 1), 0.0
    if len(counts) == len(levels) and 0 < parameters < len(rows):
        # The faint penalty only keeps separable levels finite.
        model = LogisticRegression(C=100, max_iter=2000, tol=1e-3).fit(design[rows], truth)
        fitted = np.log(model.predict_proba(design[rows])[np.arange(len(rows)), truth].clip(1e-300)).sum()
        ratio = 2 * (fitted - (counts * np.log(counts / len(rows))).sum())
        if ratio > parameters:
            r2 = (1 - np.exp(-ratio / len(rows))) * (1 - parameters / ratio)
    return float(np.clip(r2, 0.01 * largest, 0.9 * largest))  # at either end the criteria have no finite answer


def _continuous(cohort: Cohort, design: np.ndarray, parameters: int) -> list[dict[str, int]]:
    """For the hardest forecast: the first measure at the last visit, from baseline alone."""
    last = cohort.outcome[:, 0, -1]
    seen = ~np.isnan(last)
    spare, r2 = seen.sum() - parameters - 1, 0.0
    if spare > 0 and last[seen].var() > 0:
        terms = np.column_stack([np.ones(seen.sum()), design[seen]])
        residuals = last[seen] - terms @ np.linalg.lstsq(terms, last[seen])[0]
        r2 = 1 - (residuals @ residuals / spare) / last[seen].var(ddof=1)
    names = ("Shrinkage of 10% at most", "R² overstated by 0.05 at most", "Residual SD within 10%")
    fits = (float(np.clip(r2, 0.01, 0.99)), CAUTIOUS)
    return [dict(zip(names, continuous_criteria(parameters, fit), strict=True)) for fit in fits]
