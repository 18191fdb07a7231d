"""Analysis of variance between groups, over repeated visits, and both."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, stats


class Untestable(ValueError):
    """The data cannot support this test. The message says why, as a clause."""


class FTest(NamedTuple):
    F: float
    df1: float
    df2: float
    p: float

    @classmethod
    def of(cls, ratio: float, df1: float, df2: float) -> "FTest":
        return cls(float(ratio), df1, df2, float(stats.f.sf(ratio, df1, df2)))


def require_spread(residuals: np.ndarray, values: np.ndarray, otherwise: str) -> None:
    """Rounding leaves residuals that are not quite zero, and a ratio of those is noise."""
    if np.abs(residuals).max() <= 1e-10 * np.abs(values).max():
        raise Untestable(otherwise)


def one_way(samples: Sequence[np.ndarray]) -> FTest:
    values = np.concatenate(samples)
    residuals = np.concatenate([sample - sample.mean() for sample in samples])
    require_spread(residuals, values, "the patients of each group all have one value")
    return FTest.of(stats.f_oneway(*samples).statistic, len(samples) - 1, len(values) - len(samples))


def repeated_anova(values: np.ndarray) -> pd.Series:
    """The time effect in a complete patients x visits array."""
    return mixed_anova(values, np.zeros(len(values))).iloc[0].drop("effect")


def mixed_anova(values: np.ndarray, group: np.ndarray) -> pd.DataFrame:
    """The `group`, `time` and `interaction` effects in a complete patients x visits array; with one group, `time`.

    Sums of squares are Type III, so each group counts equally in the time effect, whatever its size. Epsilon and
    Mauchly's test use the covariance within groups. Both are as in SPSS.
    """
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    (patients, visits), groups = values.shape, len(sizes)
    spare, steps = patients - groups, visits - 1
    means = np.array([values[group == level].mean(axis=0) for level in range(groups)])
    residuals = values - means[group]
    level, contrasts = np.full((visits, 1), visits**-0.5), linalg.helmert(visits).T
    require_spread(residuals @ contrasts, values, "every patient of a group changes by the same amount")

    scatter = contrasts.T @ residuals.T @ residuals @ contrasts
    epsilon = np.trace(scatter) ** 2 / (steps * np.sum(scatter**2))
    departures = means - sizes @ means / patients

    def between(basis: np.ndarray) -> float:
        return float(sizes @ np.sum((departures @ basis) ** 2, axis=1))

    def effect(name: str, squares: float, df1: int, error: float, df2: int, epsilon: float) -> dict[str, object]:
        test = FTest.of(squares / df1 / (error / df2), df1, df2)
        return {
            "effect": name,
            **test._asdict(),
            "epsilon": epsilon,
            "p_gg": stats.f.sf(test.F, df1 * epsilon, df2 * epsilon),
            "partial_eta2": squares / (squares + error),
            "p_mauchly": np.nan if name == "group" else _mauchly(scatter, spare),
            "patients": patients,
        }

    time = np.sum((means.sum(axis=0) @ contrasts) ** 2) / np.sum(1 / sizes)
    within = (np.trace(scatter), spare * steps, epsilon)
    effects = [effect("time", time, steps, *within)]
    if groups > 1:
        require_spread(residuals @ level, values, "every patient of a group has the same mean")
        effects.insert(0, effect("group", between(level), groups - 1, np.sum((residuals @ level) ** 2), spare, 1.0))
        effects.append(effect("interaction", between(contrasts), (groups - 1) * steps, *within))
    return pd.DataFrame(effects)


def _mauchly(scatter: np.ndarray, spare: int) -> float:
    """The p-value of sphericity, by the chi-squared approximation. Too few patients give none."""
    size = len(scatter)
    if size == 1:
        return 1.0
    if spare < size:
        return np.nan
    _, log_w = np.linalg.slogdet(scatter * size / np.trace(scatter))
    statistic = -(spare - (2 * size**2 + size + 2) / (6 * size)) * log_w
    return float(stats.chi2.sf(statistic, size * (size + 1) / 2 - 1))
