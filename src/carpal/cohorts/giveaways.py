"""Inputs that restate the outcome. A model with one scores perfectly and is of no use."""

from collections.abc import Mapping, Sequence
from math import lgamma, log

import numpy as np

from carpal.cohorts.inputs import Input

SAMPLE = 1000  # rows of each level: plenty to see a copy by
SLIPS = 0.02  # a copy that was typed by hand has a few
CHANCE = 1e-3  # of refusing any innocent input of a table


def giveaways(items: Sequence[Input], values: Mapping[str, np.ndarray], outcome: np.ndarray) -> list[str]:
    """The inputs that alone tell one level from the rest, or the levels up to one from those above."""
    levels = np.unique(outcome)
    members = [np.flatnonzero(outcome == level) for level in levels]
    rows = np.concatenate([part[:: -(-len(part) // SAMPLE)] for part in members])
    sampled = outcome[rows, None]
    targets = np.hstack([sampled == levels, sampled > levels[:-1]])
    return [item.name for item in items if _tells(item, values[item.name][rows], targets, len(items))]


def _tells(item: Input, values: np.ndarray, targets: np.ndarray, tried: int) -> bool:
    blank = np.isnan(values)
    # Being filled in only for the severe hands is as telling as any value.
    if blank.any() and _beyond_chance(*_errors(blank, targets, ordered=False), targets, tried):
        return True
    if blank.mean() > 0.5:
        return False
    known, targets = values[~blank], targets[~blank]
    ordered = item.kind != "category" and len(np.unique(known)) > 10
    return _beyond_chance(*_errors(known, targets, ordered), targets, tried)


def _errors(values: np.ndarray, targets: np.ndarray, ordered: bool) -> tuple[np.ndarray, float]:
    """For each target, the fewest rows that a rule on `values` gets wrong; and the log of the number of rules."""
    distinct, position = np.unique(values, return_inverse=True)
    size = np.bincount(position)[:, None]
    hits = np.column_stack([np.bincount(position, target) for target in targets.T])
    if not ordered:
        return np.minimum(hits, size - hits).sum(axis=0), len(distinct) * log(2)
    wrong = hits.cumsum(axis=0) + (size - hits).sum(axis=0) - (size - hits).cumsum(axis=0)
    return np.minimum(wrong, len(values) - wrong).min(axis=0), log(2)


def _beyond_chance(errors: np.ndarray, rules: float, targets: np.ndarray, tried: int) -> bool:
    def log_choose(n: float, k: float) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    count, fewer = len(targets), np.minimum(targets.sum(axis=0), (~targets).sum(axis=0))
    return any(
        wrong <= SLIPS * rarer
        and rules + log_choose(count, wrong) + log(tried * len(errors)) - log_choose(count, rarer) < log(CHANCE)
        for wrong, rarer in zip(errors, fewer, strict=True)
    )
