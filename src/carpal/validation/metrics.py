"""Scores of predicted probabilities, computed for many weightings of the rows at once.

`weights` has one row per prediction and one column per resample, and a score has one value per column.
A score that is undefined, such as the recall of an absent level, is NaN.
"""

import numpy as np
from scipy.sparse import csr_array

CASE_SCORES = ("precision", "recall", "specificity", "npv", "f1")


def score(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Every score of one set of predictions. `truth` holds each level's position."""
    return {name: float(values[0]) for name, values in weighted_scores(truth, probabilities, once(truth)).items()}


def once(rows: np.ndarray) -> np.ndarray:
    """The weights that count each row once."""
    return np.ones((len(rows), 1))


def weighted_scores(truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Macro scores average over the levels that occur. With two levels, the second is the case."""
    levels = probabilities.shape[1]
    matrix = confusion(truth, probabilities, weights)
    actual, called = matrix.sum(axis=1), matrix.sum(axis=0)
    total, correct, present = actual.sum(axis=0), np.trace(matrix), actual > 0
    by_level = _label_scores(matrix) | _ranking_scores(truth, probabilities, weights)

    def macro(name: str) -> np.ndarray:
        # A level that occurs and is never called has no precision; leaving it out would reward the omission.
        return ratio(np.nan_to_num(by_level[name] * present).sum(axis=0), present.sum(axis=0))

    chance = (actual * called).sum(axis=0)
    spread = np.sqrt((total**2 - (actual**2).sum(axis=0)) * (total**2 - (called**2).sum(axis=0)))
    distance = np.subtract.outer(range(levels), range(levels)) ** 2
    disagreement = np.einsum("ij,ijr->r", distance, matrix)
    chance_disagreement = np.einsum("ij,ir,jr->r", distance, actual, called)
    varied = np.where(present.sum(axis=0) > 1, 1.0, np.nan)  # nothing can be told apart within one level
    squared_error = ((probabilities - np.eye(levels)[truth]) ** 2).sum(axis=1)
    scores = {
        "accuracy": ratio(correct, total),
        "balanced_accuracy": macro("recall"),
        "precision_macro": macro("precision"),
        "recall_macro": macro("recall"),
        "f1_macro": macro("f1"),
        "roc_auc": macro("roc_auc") * varied,
        "pr_auc": (by_level["pr_auc"][1] if levels == 2 else macro("pr_auc")) * varied,
        "mcc": np.nan_to_num(ratio(correct * total - chance, spread)) * varied,
        "kappa": ratio(correct * total - chance, total**2 - chance) * varied,
        "quadratic_kappa": (1 - ratio(disagreement * total, chance_disagreement)) * varied,
        "log_loss": ratio(row_losses(truth, probabilities) @ weights, total),
        "brier": ratio(squared_error @ weights, total) / (2 if levels == 2 else 1),
    }
    return scores | ({name: by_level[name][1] for name in CASE_SCORES} if levels == 2 else {})


def level_scores(truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Each level against the rest: arrays of levels x resamples."""
    return _label_scores(confusion(truth, probabilities, weights)) | _ranking_scores(truth, probabilities, weights)


def row_losses(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    given = probabilities[np.arange(len(truth)), truth].astype(float)
    return -np.log(np.maximum(given, np.finfo(float).eps))


def confusion(truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """True level x likeliest level x resample."""
    levels = probabilities.shape[1]
    cell = truth.astype(int) * levels + probabilities.argmax(axis=1)
    return totals(cell, levels**2, weights).reshape(levels, levels, -1)


def totals(group: np.ndarray, groups: int, weights: np.ndarray, times: np.ndarray | None = None) -> np.ndarray:
    """The sum of `weights`, or of `times` x `weights`, in each group of rows."""
    rows = np.arange(len(group)) if times is None else np.flatnonzero(times)
    factors = np.ones(len(rows)) if times is None else times[rows].astype(float)
    return csr_array((factors, (group[rows], rows)), shape=(groups, len(group))) @ weights


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, np.nan, bottom)


def _label_scores(matrix: np.ndarray) -> dict[str, np.ndarray]:
    actual, called, hits = matrix.sum(axis=1), matrix.sum(axis=0), np.diagonal(matrix).T
    total = actual.sum(axis=0)
    rejections = total - actual - called + hits
    return {
        "precision": ratio(hits, called),
        "recall": ratio(hits, actual),
        "specificity": ratio(rejections, total - actual),
        "npv": ratio(rejections, total - called),
        "f1": ratio(2 * hits, actual + called),
    }


def _ranking_scores(truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    areas = np.array([_areas(truth == level, risk, weights) for level, risk in enumerate(probabilities.T)])
    return {"roc_auc": areas[:, 0], "pr_auc": areas[:, 1]}


def _areas(event: np.ndarray, risk: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ROC AUC and average precision. The order of the rows is the same in every resample, so they are sorted once."""
    # Both curves step only at the risks of events. A last step, below them all, takes the remaining rows.
    steps = np.append(np.unique(-risk[event]), np.inf)
    step = np.searchsorted(steps, -risk)
    events = totals(step, len(steps), weights, event)
    tied = totals(step, len(steps), weights, ~event & (steps[step] == -risk))
    false = totals(step, len(steps), weights, ~event).cumsum(axis=0)
    true = events.cumsum(axis=0)
    misordered = np.einsum("sr,sr->r", events, false - tied / 2)
    precision = true / np.maximum(true + false, np.finfo(float).tiny)
    return 1 - ratio(misordered, true[-1] * false[-1]), ratio(np.einsum("sr,sr->r", events, precision), true[-1])
