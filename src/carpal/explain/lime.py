"""LIME for tables (Ribeiro, Singh and Guestrin, 2016).

A hand is described by conditions: the quartile of each number, the level of each category, or "missing". Around it,
a weighted ridge regression predicts the model's probability from which of those conditions a sample shares.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.explain.attributions import explained_level, spell
from carpal.explain.background import typical_hands
from carpal.explain.settings import ExplainSettings
from carpal.explain.shapley import Predict
from carpal.fitted.base import Classifier
from carpal.runtime.seeds import derive_seed

KERNEL_WIDTH = 0.75  # times the root of the number of inputs, as in the authors' code
MISSING = -1


class LocalModel(NamedTuple):
    weights: np.ndarray  # by input: what sharing the hand's condition adds to the probability
    intercept: float
    r2: float  # weighted, over the samples


@dataclass(frozen=True, eq=False)
class Lime:
    """The samples are drawn and predicted once. So a hand always gets the same explanation, and costs no prediction."""

    inputs: Sequence[Input]
    edges: list[np.ndarray]  # by input: the upper end of each bin but the last
    states: np.ndarray  # samples x inputs: the bin of each value
    probabilities: np.ndarray

    @classmethod
    def around(cls, predict: Predict, matrix: np.ndarray, inputs: Sequence[Input], samples: int, seed: int) -> Self:
        """Each input is drawn on its own from the rows of `matrix`, so it takes real values only, missing included."""
        donors = np.random.default_rng(derive_seed(seed, "lime")).integers(len(matrix), size=(samples, len(inputs)))
        drawn = np.take_along_axis(matrix, donors, axis=0)
        edges = [_edges(column, item) for column, item in zip(matrix.T, inputs, strict=True)]
        return cls(inputs, edges, _states(drawn, edges), predict(drawn))

    def explain(self, hand: np.ndarray, level: int) -> LocalModel:
        shared = (self.states == _states(hand[None], self.edges)).astype(float)
        closeness = np.exp(-(1 - shared).sum(axis=1) / (KERNEL_WIDTH**2 * len(hand)))
        target = self.probabilities[:, level]
        ridge = Ridge(alpha=1).fit(shared, target, closeness)
        return LocalModel(ridge.coef_, ridge.intercept_, ridge.score(shared, target, closeness))

    def conditions(self, hand: np.ndarray) -> list[str]:
        states = _states(hand[None], self.edges)[0]
        return [_condition(*parts) for parts in zip(self.inputs, self.edges, states, hand, strict=True)]


def typical_weights(cohort: Cohort, model: Classifier, settings: ExplainSettings, seed: int) -> pd.DataFrame:
    """The LIME weights behind each typical hand's prediction, largest first."""
    lime = Lime.around(model.predict, cohort.matrix, cohort.dictionary.inputs, settings.lime_samples, seed)
    parts = []
    for name, hand in typical_hands(cohort).items():
        probabilities = model.predict(hand[None])
        level = explained_level(probabilities)[0]
        local = lime.explain(hand, level)
        part = pd.DataFrame(
            {
                "typical_of": name,
                "level": cohort.dictionary.levels[level],
                "condition": lime.conditions(hand),
                "weight": local.weights,
                "intercept": local.intercept,
                "r2": local.r2,
                "probability": probabilities[0, level],
            }
        )
        parts.append(part.sort_values("weight", key=np.abs, ascending=False, kind="stable"))
    return pd.concat(parts, ignore_index=True)


def _edges(column: np.ndarray, item: Input) -> np.ndarray:
    if item.kind == "category":
        return np.arange(len(item.levels) - 1)
    known = column[~np.isnan(column)]
    distinct = np.unique(known)
    if len(distinct) <= 4:
        return distinct[:-1]
    # Where most values are the largest, the quartiles alone would leave one bin.
    return np.unique(np.minimum(np.percentile(known, [25, 50, 75]), distinct[-2]))


def _states(matrix: np.ndarray, edges: list[np.ndarray]) -> np.ndarray:
    bins = np.column_stack([np.searchsorted(upper, column) for upper, column in zip(edges, matrix.T, strict=True)])
    return np.where(np.isnan(matrix), MISSING, bins)


def _condition(item: Input, edges: np.ndarray, state: int, value: float) -> str:
    label = item.label or item.name
    if state == MISSING or item.kind == "category" or not len(edges):
        return f"{label} = {spell(item, value)}"
    low, high = (f"{float(f'{edges[place]:.4g}'):g}" for place in (state - 1, min(state, len(edges) - 1)))
    if state == len(edges):
        return f"{label} > {low} {item.unit}".strip()
    return f"{f'{low} < ' if state else ''}{label} ≤ {high} {item.unit}".strip()
