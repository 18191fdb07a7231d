"""What a bundle remembers of its cohort: rounded ranges, means and shares, and no patient."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import FiniteFloat

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input, Range
from carpal.runtime.options import Options

FEWEST_VALUES = 5  # a mean of fewer comes too close to one patient's value


class Spread(Options):
    """One column. A category has `shares`; a number has the rest."""

    missing: FiniteFloat
    range: tuple[FiniteFloat, FiniteFloat] | None = None
    mean: FiniteFloat | None = None
    sd: FiniteFloat | None = None
    shares: tuple[FiniteFloat, ...] = ()

    def outside(self, values: np.ndarray) -> np.ndarray:
        """Which values lie beyond the range, or are of a level that never occurred. Missing ones do not."""
        if self.shares:
            return np.isin(values, np.flatnonzero(np.equal(self.shares, 0)))
        return (values < self.range[0]) | (values > self.range[1]) if self.range else np.zeros(values.shape, bool)


class CaseMix(Options):
    rows: int
    patients: int
    inputs: tuple[Spread, ...]
    outcome_counts: tuple[int, ...] = ()
    measures: tuple[Spread, ...] = ()  # progression: the range of all visits, and the rest at baseline


def case_mix(cohort: Cohort) -> CaseMix:
    dictionary = cohort.dictionary
    mix = CaseMix(rows=len(cohort), patients=cohort.patients, inputs=_spreads(cohort.matrix, dictionary.inputs))
    if dictionary.study != "progression":
        counts = np.bincount(cohort.outcome, minlength=len(dictionary.levels))
        return mix.model_copy(update={"outcome_counts": tuple(counts.tolist())})
    baseline = _spreads(cohort.outcome[:, :, 0], dictionary.measures)
    measures = tuple(
        spread.model_copy(update={"range": rounded_range(values, item.possible)})
        for item, values, spread in zip(dictionary.measures, cohort.outcome.transpose(1, 0, 2), baseline, strict=True)
    )
    return mix.model_copy(update={"measures": measures})


def compare_case_mix(development: CaseMix, cohort: Cohort) -> pd.DataFrame:
    """One row per number and level: mean (SD) or share in each cohort, and the standardised difference."""
    dictionary, site = cohort.dictionary, case_mix(cohort)
    columns = [*zip(dictionary.inputs, development.inputs, site.inputs, cohort.matrix.T, strict=True)]
    if dictionary.study == "progression":
        baseline = [
            item.model_copy(update={"label": f"{item.label or item.name} at baseline"}) for item in dictionary.measures
        ]
        columns[:0] = zip(baseline, development.measures, site.measures, cohort.outcome[:, :, 0].T, strict=True)
    else:
        there, here = (
            Spread(missing=0, shares=np.divide(mix.outcome_counts, mix.rows).tolist()) for mix in (development, site)
        )
        outcome = Input(name=dictionary.outcome, kind="category", levels=dictionary.levels)
        columns.insert(0, (outcome, there, here, cohort.outcome))
    rows = []
    for item, there, here, values in columns:
        gaps = {"percent_missing_in_development": 100 * there.missing, "percent_missing_here": 100 * here.missing}
        if item.kind != "category":
            beyond = {"percent_outside_training_range": 100 * there.outside(values).mean()}
            rows.append(_compared(item.title, *(_mean(spread) for spread in (there, here))) | gaps | beyond)
        for level in range(len(item.levels) == 2, len(item.levels)):
            shares = (_share(spread, level) for spread in (there, here))
            rows.append(_compared(f"{item.title}: {item.levels[level]}", *shares) | gaps)
    return pd.DataFrame(rows)


def rounded_range(values: np.ndarray, possible: Range | None = None) -> tuple[float, float] | None:
    """Widened to a round step of about a tenth of the range, since an exact extreme is one patient's value."""
    if np.isnan(values).all():
        return None
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    tenth = (high - low or abs(high) or 1) / 10
    digits = -math.floor(math.log10(tenth))
    step = max(size for size in (1, 2, 5) if size <= max(tenth * 10.0**digits, 1)) * 10.0**-digits
    if np.nanmax(values % 1) == 0:
        step = max(step, 1)
    # The margin keeps 0.3 / 0.1, which is just under 3, from costing a whole step.
    ends = np.array([math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)]) * float(step)
    low, high = ends.round(digits).clip(*((possible.min, possible.max) if possible else (None, None))).tolist()
    return low, high


def _spreads(matrix: np.ndarray, inputs: Sequence[Input]) -> tuple[Spread, ...]:
    return tuple(_spread(column, item) for column, item in zip(matrix.T, inputs, strict=True))


def _spread(column: np.ndarray, item: Input) -> Spread:
    seen = column[~np.isnan(column)]
    missing = _short(1 - len(seen) / len(column))
    if item.kind == "category":
        counts = np.bincount(seen.astype(int), minlength=len(item.levels))
        return Spread(missing=missing, shares=tuple(_short(count / max(len(seen), 1)) for count in counts))
    if len(seen) < FEWEST_VALUES:
        return Spread(missing=missing, range=rounded_range(column, item.possible))
    return Spread(
        missing=missing, range=rounded_range(seen, item.possible), mean=_short(seen.mean()), sd=_short(seen.std(ddof=1))
    )


def _short(value: float) -> float:
    return float(f"{value:.4g}")


class _Summary(NamedTuple):
    text: str | None = None
    mean: float = math.nan
    variance: float = math.nan


def _mean(spread: Spread) -> _Summary:
    if spread.mean is None or spread.sd is None:
        return _Summary()
    decimals = max(0, 1 - math.floor(math.log10(spread.sd))) if spread.sd > 0 else 1
    return _Summary(f"{spread.mean:.{decimals}f} ({spread.sd:.{decimals}f})", spread.mean, spread.sd * spread.sd)


def _share(spread: Spread, level: int) -> _Summary:
    share = spread.shares[level]
    return _Summary(f"{share:.1%}", share, share * (1 - share)) if any(spread.shares) else _Summary()


def _compared(title: str, there: _Summary, here: _Summary) -> dict[str, Any]:
    pooled = (there.variance + here.variance) / 2
    difference = (here.mean - there.mean) / math.sqrt(pooled) if pooled > 0 else math.nan
    return {"characteristic": title, "development": there.text, "here": here.text, "difference": round(difference, 2)}
