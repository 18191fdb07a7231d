"""Comparisons of every pair, adjusted for their number, and the letters that sum them up."""

from collections.abc import Sequence
from itertools import combinations
from string import ascii_lowercase, ascii_uppercase
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

Adjustment = Literal["holm", "bonferroni"]


def adjust(p: np.ndarray, method: Adjustment = "holm") -> np.ndarray:
    # statsmodels has these, but runs the garbage collector on every call.
    if method == "bonferroni":
        return np.minimum(p * len(p), 1)
    order = np.argsort(p)
    return np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)[np.argsort(order)]


def dunn(samples: Sequence[np.ndarray], method: Adjustment = "holm") -> pd.DataFrame:
    """Dunn's z on mean ranks, with the correction for ties."""
    ranks, sizes = stats.rankdata(np.concatenate(samples)), np.array([len(sample) for sample in samples])
    means = np.array([part.mean() for part in np.split(ranks, np.cumsum(sizes)[:-1])])
    first, second = np.triu_indices(len(samples), 1)
    difference = means[second] - means[first]
    z = difference / np.sqrt(ranks.var(ddof=1) * (1 / sizes[first] + 1 / sizes[second]))
    return _pairs(first, second, difference, z, 2 * stats.norm.sf(np.abs(z)), method)


def paired_t(values: np.ndarray, method: Adjustment = "holm") -> pd.DataFrame:
    """Between the columns of a complete patients x visits array."""
    first, second = np.triu_indices(values.shape[1], 1)
    changes = values[:, second] - values[:, first]
    return _t_tests(first, second, changes.mean(axis=0), stats.sem(changes), len(values) - 1, method)


def welch_t(samples: Sequence[np.ndarray], method: Adjustment = "holm") -> pd.DataFrame:
    means, variances, sizes = np.array([(s.mean(), s.var(ddof=1) / len(s), len(s)) for s in samples]).T
    first, second = np.triu_indices(len(samples), 1)
    variance, share = variances[first] + variances[second], variances**2 / (sizes - 1)
    df = np.divide(variance**2, share[first] + share[second], out=np.ones(len(first)), where=variance > 0)
    return _t_tests(first, second, means[second] - means[first], np.sqrt(variance), df, method)


def letters(pairs: pd.DataFrame, alpha: float = 0.05) -> list[str]:
    """For each item, its letters: two items share one exactly when they do not differ at `alpha`."""
    count = int(pairs["second"].max()) + 1
    sets = {frozenset(range(count))}
    for first, second in pairs.loc[pairs["p_adjusted"] < alpha, ["first", "second"]].to_numpy():
        # Split each set that holds the pair, then drop those that another contains.
        sets = {alike - {item} if {first, second} <= alike else alike for alike in sets for item in (first, second)}
        sets -= {min(pair, key=len) for pair in combinations(sets, 2) if pair[0] < pair[1] or pair[1] < pair[0]}
    alphabet = ascii_uppercase + ascii_lowercase
    named = [(alphabet[n % 52] + "'" * (n // 52), alike) for n, alike in enumerate(sorted(sets, key=sorted))]
    return ["".join(letter for letter, alike in named if item in alike) for item in range(count)]


def _t_tests(
    first: np.ndarray, second: np.ndarray, difference: np.ndarray, error: np.ndarray, df: object, method: Adjustment
) -> pd.DataFrame:
    # With no spread, a difference is certain and no difference is no evidence.
    difference = np.round(difference, 12)
    t = np.divide(difference, error, out=np.where(difference, np.copysign(np.inf, difference), 0), where=error > 0)
    return _pairs(first, second, difference, t, 2 * stats.t.sf(np.abs(t), df), method)


def _pairs(
    first: np.ndarray,
    second: np.ndarray,
    difference: np.ndarray,
    statistic: np.ndarray,
    p: np.ndarray,
    method: Adjustment,
) -> pd.DataFrame:
    """`first` and `second` are positions, and `difference` is the second less the first."""
    columns = {"first": first, "second": second, "difference": difference, "statistic": statistic, "p": p}
    return pd.DataFrame(columns | {"p_adjusted": adjust(p, method)})
