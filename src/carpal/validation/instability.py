"""How far predictions would move had the sample been another from the same population (Riley and Collins)."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.fitted.base import Classifier
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed
from carpal.validation.bootstrap import patient_weights
from carpal.validation.performance import scored_levels

MOST_POINTS = 5000  # per level; more would only blacken the figure

Refit = Callable[..., Classifier]  # takes `rows`, which repeat, and `seed`


def refitted_predictions(cohort: Cohort, refit: Refit, refits: int, seed: int) -> np.ndarray:
    """Every row's probabilities under models fitted to resamples of the patients: refits x rows x levels."""
    seeds = [derive_seed(seed, "instability", number) for number in range(refits)]
    found = spread(_predict, [(cohort, refit, own) for own in seeds])
    return np.reshape(found, (refits, len(cohort), len(cohort.dictionary.levels)))


def resampled_rows(cohort: Cohort, seed: int) -> np.ndarray:
    """Patients drawn with replacement, among those whose rarest level is the same, so that no level is lost."""
    rarity = pd.Series(np.bincount(cohort.outcome).argsort(kind="stable").argsort()[cohort.outcome])
    stratum = rarity.groupby(cohort.patient).transform("min").to_numpy()
    times = np.zeros(len(cohort), dtype=int)
    for kind in np.unique(stratum):
        (weights,) = patient_weights(cohort.patient[stratum == kind], 1, derive_seed(seed, kind))
        times[stratum == kind] = weights[:, 0]
    return np.repeat(np.arange(len(cohort)), times)


def instability_table(final: np.ndarray, refitted: np.ndarray, levels: Sequence[str]) -> pd.DataFrame:
    """By the level that the final model calls: how far that level's probability moves, and how often the call does."""
    called = final.argmax(axis=1)
    shift = np.abs(refitted - final)[:, np.arange(len(final)), called]
    changed = refitted.argmax(axis=2) != called
    groups = [("All", called >= 0), *((name, called == level) for level, name in enumerate(levels))]
    rows = [
        (
            name,
            chosen.sum(),
            shift[:, chosen].mean(),
            np.quantile(shift[:, chosen], 0.95),
            100 * changed[:, chosen].mean(),
        )
        for name, chosen in groups
        if chosen.any() and len(refitted)
    ]
    return pd.DataFrame(rows, columns=["called", "rows", "mean_shift", "95th_centile_of_shift", "percent_changed"])


def instability_points(final: np.ndarray, refitted: np.ndarray, levels: Sequence[str], seed: int) -> pd.DataFrame:
    """Pairs of a final and a refitted probability, in random order."""
    random, parts = np.random.default_rng(derive_seed(seed, "instability")), []
    for level, name in scored_levels(levels):
        refit, row = np.divmod(random.permutation(len(refitted) * len(final))[:MOST_POINTS], len(final))
        parts.append(pd.DataFrame({"level": name, "final": final[row, level], "refitted": refitted[refit, row, level]}))
    return pd.concat(parts, ignore_index=True)


def _predict(cohort: Cohort, refit: Refit, seed: int) -> np.ndarray:
    return refit(rows=resampled_rows(cohort, seed), seed=seed).predict(cohort.matrix)
