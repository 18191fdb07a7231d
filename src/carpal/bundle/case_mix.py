"""What a bundle remembers of its cohort: rounded ranges, means and shares, and no patient."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import FiniteFloat

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.runtime.options import Options

FEWEST_VALUES = 5  # a mean of fewer comes too close to one patient's value


class Spread(Options):
    """One column. A category has `shares`; a number has the rest."""

    missing: FiniteFloat
    range: tuple[FiniteFloat, FiniteFloat] | None = None
    mean: FiniteFloat | None = None
    sd: FiniteFloat | None = None
    shares: tuple[FiniteFloat, ...] = ()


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
    measures = tuple(
        spread.model_copy(update={"range": rounded_range(cohort.outcome[:, position])})
        for position, spread in enumerate(_spreads(cohort.outcome[:, :, 0], dictionary.measures))
    )
    return mix.model_copy(update={"measures": measures})


def rounded_range(values: np.ndarray) -> tuple[float, float] | None:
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
    return round(math.floor(low / step + 1e-9) * step, digits), round(math.ceil(high / step - 1e-9) * step, digits)


def _spreads(matrix: np.ndarray, inputs: Sequence[Input]) -> tuple[Spread, ...]:
    return tuple(_spread(column, item) for column, item in zip(matrix.T, inputs, strict=True))


def _spread(column: np.ndarray, item: Input) -> Spread:
    seen = column[~np.isnan(column)]
    missing = _short(1 - len(seen) / len(column))
    if item.kind == "category":
        counts = np.bincount(seen.astype(int), minlength=len(item.levels))
        return Spread(missing=missing, shares=tuple(_short(count / max(len(seen), 1)) for count in counts))
    if len(seen) < FEWEST_VALUES:
        return Spread(missing=missing, range=rounded_range(column))
    return Spread(missing=missing, range=rounded_range(seen), mean=_short(seen.mean()), sd=_short(seen.std(ddof=1)))


def _short(value: float) -> float:
    return float(f"{value:.4g}")
