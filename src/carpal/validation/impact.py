"""What the errors of a model would mean for patients."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from carpal.validation.bootstrap import bootstrap, proportion_interval
from carpal.validation.metrics import confusion, once, ratio
from carpal.validation.performance import candidates_of, columns_of, repeats_of


def confusion_table(predictions: pd.DataFrame, levels: Sequence[str]) -> pd.DataFrame:
    """One row per candidate and cell, with its `count` and its `share` of the true level."""
    parts = []
    for candidate, truth, probabilities, _ in candidates_of(predictions):
        matrix = confusion(truth, probabilities, once(truth))[..., 0] / repeats_of(predictions)
        cells = pd.MultiIndex.from_product([[candidate], levels, levels], names=["candidate", "true", "predicted"])
        share = ratio(matrix, matrix.sum(axis=1, keepdims=True))
        parts.append(pd.DataFrame({"count": matrix.ravel(), "share": share.ravel()}, cells))
    return pd.concat(parts).reset_index()


def impact_table(predictions: pd.DataFrame, levels: Sequence[str], resamples: int, seed: int) -> pd.DataFrame:
    """Each kind of error, as a count and as a percentage of all rows."""
    rows = []
    for candidate, truth, probabilities, patient in candidates_of(predictions):
        kinds = _kinds(truth, probabilities.argmax(axis=1), levels)
        for kind, share in bootstrap(partial(_shares, kinds), patient, resamples, seed).items():
            limits = proportion_interval(share.interval(), patient)
            row = {"candidate": candidate, "result": kind, "count": kinds[kind].sum() / repeats_of(predictions)}
            rows.append(row | columns_of("percent", {name: 100 * number for name, number in limits.items()}))
    return pd.DataFrame(rows)


def _shares(kinds: dict[str, np.ndarray], weights: np.ndarray) -> dict[str, np.ndarray]:
    return {kind: rows @ weights / weights.sum(axis=0) for kind, rows in kinds.items()}


def _kinds(truth: np.ndarray, called: np.ndarray, levels: Sequence[str]) -> dict[str, np.ndarray]:
    top, mildest, worst = len(levels) - 1, levels[0], levels[-1]
    gap = np.abs(truth.astype(int) - called)
    kinds = {"Correct": gap == 0}
    if top > 1:
        kinds |= {
            "One grade out": gap == 1,
            "Two or more grades out": gap > 1,
            f"'{worst}' graded '{mildest}'": (truth == top) & (called == 0),
            f"'{mildest}' graded '{worst}'": (truth == 0) & (called == top),
        }
    # Any false call of the worst grade may lead to needless surgery, not only a call on the mildest.
    return kinds | {
        f"Every missed '{worst}'": (truth == top) & (called != top),
        f"Every false '{worst}'": (truth != top) & (called == top),
    }
