"""Intervals from resampling patients, so that two hands of one patient, or repeats of one hand, count as one draw."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from carpal.runtime.options import Options
from carpal.runtime.seeds import derive_seed
from carpal.validation.metrics import once

TAIL = 0.025
_CELLS = 250_000  # rows x resamples held at once: bounded whatever the cohort, and small enough to stay in cache

# From weights (rows x resamples) to named arrays whose last axis is the resample.
Statistic = Callable[[np.ndarray], Mapping[str, np.ndarray]]


class IntervalSettings(Options):
    resamples: int = Field(1000, ge=50, le=100_000)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A statistic of the rows as they are, and its draws over the resamples, on the last axis."""

    value: np.ndarray
    draws: np.ndarray

    def interval(self) -> dict[str, np.ndarray]:
        """`value` with its 95% percentile limits, `low` and `high`: NaN if most resamples leave it undefined."""
        usable = (np.isfinite(self.draws).mean(axis=-1) > 0.5) & np.isfinite(self.value)
        limits = np.nanquantile(np.where(usable[..., None], self.draws, 0), [TAIL, 1 - TAIL], axis=-1)
        low, high = np.where(usable, limits, np.nan)
        return {"value": self.value, "low": low, "high": high}

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def p_value(self) -> float:
        """Two-sided, against zero: twice the share of draws on its rarer side."""
        draws = self.draws[np.isfinite(self.draws)]
        rarer = min((draws <= 0).sum(), (draws >= 0).sum())
        return float(min(1, 2 * (rarer + 1) / (len(draws) + 1)))


def bootstrap(statistic: Statistic, patient: np.ndarray, resamples: int, seed: int) -> dict[str, Estimate]:
    """The same patients and seed give the same resamples, so estimates from two calls can be subtracted."""
    values = statistic(once(patient))
    batches = [statistic(weights) for weights in patient_weights(patient, resamples, seed)]
    return {
        name: Estimate(value[..., 0], np.concatenate([batch[name] for batch in batches], axis=-1))
        for name, value in values.items()
    }


def patient_weights(patient: np.ndarray, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """Batches of weights: how often each row's patient was drawn in each resample."""
    known, patient = np.unique(patient, return_inverse=True)
    random = np.random.default_rng(derive_seed(seed, "bootstrap"))
    batch = max(8, _CELLS // len(patient))
    for done in range(0, resamples, batch):
        size = min(batch, resamples - done)
        drawn = random.integers(len(known), size=(size, len(known))) * size + np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(-1, size).astype(float)[patient]


def proportion_interval(interval: Mapping[str, float | np.ndarray], patient: np.ndarray) -> dict[str, float]:
    """Widen the interval of a proportion of 0 or 1, which no resample can move, to the exact binomial one.

    `patient` is that of each row in the denominator.
    """
    limits = {name: float(number) for name, number in interval.items()}
    if limits["value"] in (0, 1):
        bound = TAIL ** (1 / len(np.unique(patient)))
        limits |= {"low": bound, "high": 1.0} if limits["value"] else {"low": 0.0, "high": 1 - bound}
    return limits
