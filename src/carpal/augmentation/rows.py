"""The synthetic rows table: keyed by sampler and split, each split's rows made from its training rows alone."""

import numpy as np
import pandas as pd

from carpal.augmentation.samplers import Sampler, synthesise
from carpal.cohorts.cohort import Cohort
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed
from carpal.validation.splits import Split, splits_of


def synthesise_for(cohort: Cohort, split: Split, sampler: Sampler, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One split's synthetic matrix and labels, from the root seed."""
    matrix, labels = cohort.matrix[split.train], cohort.outcome[split.train]
    return synthesise(sampler, matrix, labels, cohort.dictionary.inputs, derive_seed(seed, sampler, split.name))


def synthetic_rows(cohort: Cohort, plan: pd.DataFrame, sampler: Sampler, seed: int) -> pd.DataFrame:
    """Columns `sampler`, `split`, `label`, `fingerprint`, and `x0`, `x1`... by input, inner splits included."""
    tasks = [(cohort, split, sampler, seed) for split in splits_of(plan, cohort)]
    table = pd.concat(spread(_with_inner_splits, tasks), ignore_index=True)
    return table.astype(dict.fromkeys(["sampler", "split", "fingerprint"], "category"))


def rows_for(table: pd.DataFrame, split_name: str) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and labels made for one split; both are empty where the sampler makes no rows."""
    part = table[table["split"] == split_name]
    return part.filter(regex=r"^x\d+$").to_numpy(dtype=float), part["label"].to_numpy(dtype=int)


def _with_inner_splits(cohort: Cohort, split: Split, sampler: Sampler, seed: int) -> pd.DataFrame:
    parts = []
    for part in (split, *split.inner_splits()):
        matrix, labels = synthesise_for(cohort, part, sampler, seed)
        keys = pd.DataFrame(
            {"sampler": sampler, "split": part.name, "label": labels, "fingerprint": cohort.fingerprint}
        )
        parts.append(keys.join(pd.DataFrame(matrix).add_prefix("x")))
    return pd.concat(parts)
