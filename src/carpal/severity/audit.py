"""The leakage audit: the paper's LightGBM scored under three orders of splitting and oversampling.

This module imitates the published recipe, faults included: it splits by row, and floors whole-number columns as
imbalanced-learn does. It returns scores and never a model.
"""

import numpy as np
import pandas as pd
from pydantic import Field

from carpal.cohorts.cohort import Cohort
from carpal.runtime.options import Options
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed
from carpal.severity.cross_fit import fit_learner
from carpal.severity.features import fit_features
from carpal.severity.learners.contract import Rows
from carpal.severity.settings import TABLE_7

PROTOCOLS = ("split_first", "oversample_first", "paper_reconstruction")
HELD_OUT = 305 / 1037  # of the real rows
TESTED = 0.2  # of the oversampled rows


class AuditSettings(Options):
    repeats: int = Field(10, ge=1, le=1000)


def leakage_audit(cohort: Cohort, settings: AuditSettings, seed: int) -> pd.DataFrame:
    """One row per protocol: means over the repeats. `accuracy_synthetic` is empty where only real rows are tested."""
    tasks = [
        (cohort, name, derive_seed(seed, "audit", repeat)) for name in PROTOCOLS for repeat in range(settings.repeats)
    ]
    repeats = pd.DataFrame(spread(_score, tasks)).groupby("protocol", sort=False)
    table = repeats.mean()
    table.insert(1, "accuracy_sd", repeats["accuracy"].std())
    counts = list(table.filter(like="rows"))
    return table.round(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int)).reset_index()


def arrange(cohort: Cohort, protocol: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A protocol's matrix and labels, and masks of its synthetic rows and of its test rows."""
    rng = np.random.default_rng(seed)
    labels = cohort.outcome
    held = _stratified(labels, 0 if protocol == "oversample_first" else HELD_OUT, rng)
    # imbalanced-learn takes no missing value.
    fill = pd.DataFrame(cohort.matrix[~held]).quantile(0.5, interpolation="lower").fillna(0).to_numpy()
    matrix = np.where(np.isnan(cohort.matrix), fill, cohort.matrix)

    # The reconstruction's one oddity: every class is brought to the size of the whole cohort's largest.
    size = np.bincount(labels if protocol == "paper_reconstruction" else labels[~held]).max()
    made, made_labels = _adasyn(matrix[~held], labels[~held], size, seed)
    real = np.ones(len(labels), dtype=bool) if protocol == "split_first" else ~held
    matrix, labels = np.vstack([matrix[real], made]), np.r_[labels[real], made_labels]
    synthetic = np.arange(len(labels)) >= real.sum()
    test = np.pad(held, (0, len(made))) if protocol == "split_first" else _stratified(labels, TESTED, rng)
    return matrix, labels, synthetic, test


def _score(cohort: Cohort, protocol: str, seed: int) -> dict[str, object]:
    matrix, labels, synthetic, test = arrange(cohort, protocol, seed)
    x = fit_features(matrix[~test], cohort.dictionary.inputs, labels[~test]).transform(matrix)
    training, tested = (Rows(x[part], labels[part], len(cohort.dictionary.levels)) for part in (~test, test))
    # These settings have no early stopping, so the watched rows are only predicted.
    fit = fit_learner("lightgbm", TABLE_7["lightgbm"], training, seed, watch=tested)
    right = pd.Series(fit.watched(None).argmax(axis=1) == tested.y)
    return {
        "protocol": protocol,
        "accuracy": right.mean(),
        "accuracy_real": right[~synthetic[test]].mean(),
        "accuracy_synthetic": right[synthetic[test]].mean(),
        "training_rows": len(training.y),
        "test_rows": len(tested.y),
        "synthetic_test_rows": synthetic[test].sum(),
    }


def _stratified(labels: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of that share of each class. Unlike scikit-learn's splitters, it takes classes of any size."""
    chosen = np.zeros(len(labels), dtype=bool)
    for level in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == level))
        chosen[members[: round(share * len(members))]] = True
    return chosen


def _adasyn(matrix: np.ndarray, labels: np.ndarray, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """imbalanced-learn's synthetic rows, which bring each class to about `size`."""
    from imblearn.over_sampling import ADASYN, SMOTE

    # Whole-number columns are integers to pandas, and the library casts its synthetic values back to them.
    whole = np.flatnonzero((matrix == matrix.round()).all(axis=0) & (abs(matrix) < 2**53).all(axis=0))
    frame = pd.DataFrame(matrix).astype(dict.fromkeys(whole.tolist(), int))
    made, made_labels = [matrix[:0]], [labels[:0]]
    for level, count in enumerate(np.bincount(labels)):
        if 1 < count < size:
            common, neighbours = {"sampling_strategy": {level: size}, "random_state": seed}, min(5, int(count) - 1)
            try:
                x, y = ADASYN(n_neighbors=neighbours, **common).fit_resample(frame, labels)
            except (ValueError, RuntimeError):  # it refuses a class that is nearly full, or well separated
                x, y = SMOTE(k_neighbors=neighbours, **common).fit_resample(frame, labels)
            made.append(x.to_numpy(dtype=float)[len(labels) :])
            made_labels.append(y[len(labels) :])
    return np.vstack(made), np.concatenate(made_labels)
