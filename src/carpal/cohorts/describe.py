"""Aggregate descriptions of a cohort's real rows: the tables that open a paper, and those behind its first figures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.runtime.seeds import derive_seed

MOST_DRAWN = 12  # inputs of each kind in one figure
MOST_BINS = 25


def participant_flow(cohort: Cohort) -> pd.DataFrame:
    steps = cohort.flow | {"patients": cohort.patients}
    return pd.DataFrame({"step": list(steps), "count": list(steps.values())})


def characteristics(cohort: Cohort) -> pd.DataFrame:
    """The usual Table 1, overall and by outcome or group, with the p of a one-way ANOVA or Pearson's test."""
    labels, levels = _groups(cohort)
    parts = {f"All rows (n = {len(cohort)})": np.ones(len(cohort), dtype=bool)}
    parts |= {f"{level} (n = {(labels == code).sum()})": labels == code for code, level in enumerate(levels)}
    rows = []
    for item, column in _at_baseline(cohort):
        if item.name == cohort.dictionary.group:
            continue
        known = [column[part & ~np.isnan(column)] for part in parts.values()]
        if item.kind == "category":
            # One line says all of a two-level input.
            shown = list(enumerate(item.levels))[len(item.levels) == 2 :]
            lines = {f"{item.title}: {level}, n (%)": [_share(part, code) for part in known] for code, level in shown}
            p = _chi_square(column, labels)[1]
        else:
            lines = {f"{item.title}, mean ± SD": [_mean_and_sd(part) for part in known]}
            p = _anova(known[1:])
        once = {"missing": len(cohort) - len(known[0]), "p": p}
        for place, (variable, cells) in enumerate(lines.items()):
            rows.append({"variable": variable, **dict(zip(parts, cells, strict=True)), **({} if place else once)})
    return pd.DataFrame(rows, columns=["variable", *parts, "missing", "p"]).astype({"missing": "Int64", "p": float})


def statistics(cohort: Cohort) -> pd.DataFrame:
    """Moments and quartiles of each number, and of each two-level input as the share of its second level."""
    items = [(item, column) for item, column in _at_baseline(cohort) if len(item.levels) <= 2]
    frame = pd.DataFrame({place: column for place, (_, column) in enumerate(items)}, dtype=float)
    quantiles = frame.quantile([0, 0.25, 0.5, 0.75, 1]).map(_rounded).to_numpy()
    return pd.DataFrame(
        {
            "input": [f"{item.title}: {item.levels[-1]}" if item.levels else item.title for item, _ in items],
            "count": frame.count(),
            "mean": frame.mean(),
            "sd": frame.std(),
            **dict(zip(["minimum", "q1", "median", "q3", "maximum"], quantiles, strict=True)),
            "skew": frame.skew(),
            "kurtosis": frame.kurt(),
            "missing": frame.isna().sum(),
            "missing_percent": 100 * frame.isna().mean(),
        }
    )


def associations(cohort: Cohort, seed: int) -> pd.DataFrame:
    """Each input against the outcome, by Kruskal-Wallis or Pearson's test.

    Both take rows to be independent, which a patient's two hands are not. So each is repeated on one row a patient.
    """
    # At random, because a file may always list the right hand, or the worse one, first.
    order = np.random.default_rng(derive_seed(seed, "associations")).permutation(len(cohort))
    one = order[np.unique(cohort.patient[order], return_index=True)[1]]
    rows = []
    for item, column in _inputs(cohort):
        name, test = ("Chi-square", _chi_square) if item.kind == "category" else ("Kruskal-Wallis", kruskal_wallis)
        rows.append((item.title, name, *test(column, cohort.outcome), test(column[one], cohort.outcome[one])[1]))
    return pd.DataFrame(rows, columns=["input", "test", "statistic", "p", "p_one_row_per_patient"])


def feature_summary(features: pd.DataFrame, cohort: Cohort, originals: set[str]) -> pd.DataFrame:
    """Each engineered feature's mean, SD and Kruskal-Wallis H against the outcome, strongest first."""
    tests = [kruskal_wallis(column, cohort.outcome) for column in features.to_numpy().T]
    table = pd.DataFrame(
        {
            "feature": features.columns,
            "kind": np.where(features.columns.isin(originals), "input", "engineered"),
            "mean": features.mean().to_numpy(),
            "sd": features.std().to_numpy(),
        }
    ).join(pd.DataFrame(tests, columns=["h", "p"]))
    return table.sort_values("h", ascending=False, kind="stable", ignore_index=True)


def correlations(cohort: Cohort) -> pd.DataFrame:
    """Pearson's r for every ordered pair of the numbers drawn, over the rows that have both."""
    matrix = pd.DataFrame({item.name: column for item, column in drawn_inputs(cohort, categories=False)}).corr()
    rows = [(first, second, matrix.loc[first, second]) for first in matrix for second in matrix]
    return pd.DataFrame(rows if len(matrix) > 1 else [], columns=["input", "other", "r"])


def histograms(cohort: Cohort) -> pd.DataFrame:
    rows = []
    for item, column in drawn_inputs(cohort, categories=False):
        counts, edges = np.histogram(column, bin_edges(column))
        rows += [(item.name, *cells) for cells in zip(edges[:-1], edges[1:], counts, strict=True)]
    return pd.DataFrame(rows, columns=["input", "from", "to", "count"])


def spread_by_outcome(cohort: Cohort) -> pd.DataFrame:
    """Quartiles, and the 5th and 95th centiles, of each number drawn in each level of the outcome."""
    rows = []
    for item, column in drawn_inputs(cohort, categories=False):
        for code, level in enumerate(cohort.dictionary.levels):
            if len(known := column[(cohort.outcome == code) & ~np.isnan(column)]):
                rows.append((item.name, level, len(known), *np.quantile(known, [0.05, 0.25, 0.5, 0.75, 0.95])))
    return pd.DataFrame(rows, columns=["input", "outcome", "count", "centile_5", "q1", "median", "q3", "centile_95"])


def categories_by_outcome(cohort: Cohort) -> pd.DataFrame:
    rows = [
        (item.name, value, level, int(((column == position) & (cohort.outcome == code)).sum()))
        for item, column in drawn_inputs(cohort, categories=True)
        for position, value in enumerate(item.levels)
        for code, level in enumerate(cohort.dictionary.levels)
    ]
    return pd.DataFrame(rows, columns=["input", "value", "outcome", "count"])


def drawn_inputs(cohort: Cohort, categories: bool) -> list[tuple[Input, np.ndarray]]:
    """The varying inputs of one kind, in order. From a wide table, those most associated with the outcome."""
    items = [pair for pair in _inputs(cohort) if (pair[0].kind == "category") == categories and _varies(pair[1])]
    if len(items) > MOST_DRAWN:
        test = _chi_square if categories else kruskal_wallis
        strongest = np.argsort([test(column, cohort.outcome)[1] for _, column in items], kind="stable")[:MOST_DRAWN]
        items = [items[place] for place in sorted(strongest)]
    return items


def bin_edges(column: np.ndarray) -> np.ndarray:
    """Equal bins at round numbers. Whole numbers get whole bins, so that no bin holds more of them than another."""
    known = column[~np.isnan(column)]
    rough = np.ptp(known) / MOST_BINS or 1
    whole = bool((known == known.round()).all())
    widths = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    width = max(widths[widths >= rough][0], whole)
    return np.arange(np.floor(known.min() / width), np.floor(known.max() / width) + 2) * width - whole / 2


def kruskal_wallis(column: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """H and p over the known values; NaN where nothing varies or one group is left."""
    known = ~np.isnan(column)
    groups = [column[known & (labels == label)] for label in np.unique(labels[known])]
    return tuple(stats.kruskal(*groups)) if len(groups) > 1 and _varies(column) else (np.nan, np.nan)


def _chi_square(column: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    known = ~np.isnan(column) & (labels >= 0)
    if not (_varies(column[known]) and _varies(labels[known])):
        return np.nan, np.nan
    result = stats.chi2_contingency(stats.contingency.crosstab(column[known], labels[known]).count, correction=False)
    return result.statistic, result.pvalue


def _anova(groups: list[np.ndarray]) -> float:
    groups = [group for group in groups if len(group)]
    return stats.f_oneway(*groups).pvalue if len(groups) > 1 and any(map(_varies, groups)) else np.nan


def _varies(column: np.ndarray) -> bool:
    known = column[~np.isnan(column)]
    return bool(len(known) and np.ptp(known))


def _groups(cohort: Cohort) -> tuple[np.ndarray, tuple[str, ...]]:
    """What a Table 1 has a column for: the outcome's levels, or a follow-up's groups. No group is -1."""
    if cohort.outcome.ndim == 1:
        return cohort.outcome, cohort.dictionary.levels
    for item, column in _inputs(cohort):
        if item.name == cohort.dictionary.group:
            return np.nan_to_num(column, nan=-1).astype(int), item.levels
    return np.full(len(cohort), -1), ()


def _inputs(cohort: Cohort) -> Iterator[tuple[Input, np.ndarray]]:
    return zip(cohort.dictionary.inputs, cohort.matrix.T, strict=True)


def _at_baseline(cohort: Cohort) -> Iterator[tuple[Input, np.ndarray]]:
    """The inputs, then a follow-up's measures at its first visit."""
    yield from _inputs(cohort)
    for place, measure in enumerate(cohort.dictionary.measures):
        label = f"{measure.label or measure.name} at baseline"
        yield measure.model_copy(update={"label": label}), cohort.outcome[:, place, 0]


def _share(known: np.ndarray, code: int) -> str:
    return f"{(known == code).sum()} ({100 * (known == code).mean():.1f})" if len(known) else "–"


def _mean_and_sd(known: np.ndarray) -> str:
    if len(known) < 2:  # the mean of one row is that row
        return "–"
    mean, sd = known.mean(), known.std(ddof=1)
    decimals = max(1, 1 - int(np.floor(np.log10(sd)))) if _varies(known) else 1
    return f"{mean:.{decimals}f} ± {sd:.{decimals}f}"


def _rounded(value: float) -> float:
    """To three digits, because a minimum or a median is some patient's own value."""
    return float(f"{value:.3g}")
