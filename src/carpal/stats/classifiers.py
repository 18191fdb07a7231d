"""Tests between classifiers scored on the same folds.

`scores` has one row per fold and one column per candidate. Only the corrected t-test allows for the training rows
that folds share; the others take folds as independent, as the severity paper does, and their p-values run small.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from carpal.stats.pairwise import adjust

ALPHA = 0.05
DIGITS = 12  # scores that differ by less are tied, whatever floating point made of them


def friedman(scores: pd.DataFrame) -> pd.DataFrame:
    """One row: Friedman's test, corrected for ties, and Nemenyi's critical difference."""
    folds, count = scores.shape
    # SciPy's version takes neither two candidates nor a complete tie.
    centred = _ranks(scores).to_numpy() - (count + 1) / 2
    statistic = (count - 1) * (centred.sum(axis=0) ** 2).sum() / ((centred**2).sum() or 1)
    row = {"classifiers": count, "folds": folds, "chi_square": statistic, "df": count - 1}
    return pd.DataFrame(
        [row | {"p": stats.chi2.sf(statistic, count - 1), "critical_difference": _critical_difference(scores)}]
    )


def mean_ranks(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """One row per candidate, best first. Two mean ranks differ when they are over the critical difference apart."""
    table = pd.DataFrame(
        {
            "candidate": scores.columns,
            "mean_score": scores.mean().to_numpy(),
            "mean_rank": _ranks(scores if higher_is_better else -scores).mean().to_numpy(),
            "critical_difference": _critical_difference(scores),
        }
    )
    return table.sort_values("mean_rank", kind="stable", ignore_index=True)


def nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    """One row per pair of candidates."""
    ranks = _ranks(scores).mean()
    pairs = pd.DataFrame(combinations(scores.columns, 2), columns=["candidate", "versus"])
    gap = np.abs(ranks[pairs["candidate"]].to_numpy() - ranks[pairs["versus"]].to_numpy())
    p = stats.studentized_range.sf(gap / _rank_error(scores), scores.shape[1], np.inf)
    return pairs.assign(rank_difference=gap, p=p)


def corrected_t_tests(scores: pd.DataFrame, reference: str, folds: int) -> pd.DataFrame:
    """`reference` minus each other candidate, by Nadeau and Bengio's corrected resampled t-test.

    `folds` is the number in one repeat; `scores` may hold several repeats. `p_holm` allows for the several pairs.
    """
    rows, df = [], len(scores) - 1
    for candidate, differences in _differences(scores, reference).items():
        mean, error = differences.mean(), differences.std() * np.sqrt(1 / len(scores) + 1 / (folds - 1))
        margin, t = stats.t.isf(ALPHA / 2, df) * error, _ratio(mean, error)
        rows.append((candidate, mean, mean - margin, mean + margin, t, df, 2 * stats.t.sf(abs(t), df)))
    table = pd.DataFrame(rows, columns=["candidate", "difference", "low", "high", "t", "df", "p"])
    known = table["p"].dropna()
    return table.assign(p_holm=pd.Series(adjust(known.to_numpy()), known.index))


def paired_tests(scores: pd.DataFrame, reference: str) -> pd.DataFrame:
    """`reference` minus each other candidate as in the paper's Table 21, whose d divides by the population SD."""
    rows = []
    for candidate, differences in _differences(scores, reference).items():
        mean, t = differences.mean(), _ratio(differences.mean(), differences.sem())
        p, d = 2 * stats.t.sf(abs(t), len(scores) - 1), _ratio(mean, differences.std(ddof=0))
        rows.append((candidate, mean, *_wilcoxon(differences), t, p, d))
    return pd.DataFrame(rows, columns=["candidate", "difference", "wilcoxon_w", "wilcoxon_p", "t", "t_p", "cohens_d"])


def _ranks(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.round(DIGITS).rank(axis=1, ascending=False)


def _rank_error(scores: pd.DataFrame) -> float:
    folds, count = scores.shape
    return np.sqrt(count * (count + 1) / (12 * folds))


def _critical_difference(scores: pd.DataFrame) -> float:
    return stats.studentized_range.isf(ALPHA, scores.shape[1], np.inf) * _rank_error(scores)


def _differences(scores: pd.DataFrame, reference: str) -> pd.DataFrame:
    return scores.drop(columns=reference).rsub(scores[reference], axis=0).round(DIGITS)


def _ratio(mean: float, spread: float) -> float:
    """Zero for candidates that tie in every fold; undefined for any other difference that never varies."""
    if spread > 10**-DIGITS:
        return mean / spread
    return np.nan if mean else 0.0


def _wilcoxon(differences: pd.Series) -> tuple[float, float]:
    """The paper's rule: the exact distribution, or the normal one when a difference is zero."""
    if not differences.any():
        return 0.0, 1.0
    result = stats.wilcoxon(differences, method="exact" if differences.all() and len(differences) <= 50 else "approx")
    return result.statistic, result.pvalue
