"""The candidates. Each learns a change from complete columns, and predicts its own training patients unseen."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from carpal.fitted.dense import Dense
from carpal.fitted.trees import Trees
from carpal.progression.perceptrons import train_perceptrons
from carpal.progression.settings import ForecastSettings

PENALTIES = np.logspace(0, 4, 9)  # with about as many columns as rows, a smaller one can win by luck


class Lesson(NamedTuple):
    """Training rows, for every change that is forecast from one origin."""

    columns: np.ndarray
    changes: np.ndarray  # rows x targets, NaN where either visit was missed
    fold: np.ndarray
    patient: np.ndarray
    seeds: list[int]  # one per target, so that no target's fit depends on which others there are

    def trained(self, target: int) -> np.ndarray:
        """Masks of the rows that train: without each inner fold in turn, and last with them all."""
        return ~np.isnan(self.changes[:, target]) & (self.fold != np.append(np.unique(self.fold), -1)[:, None])


class Learnt(NamedTuple):
    regressor: Dense | Trees
    unseen: np.ndarray  # each training row, as predicted without its patient


def no_change(lesson: Lesson, settings: ForecastSettings) -> list[Learnt]:
    nothing = Learnt(_line(np.zeros(lesson.columns.shape[1]), 0), np.zeros(len(lesson.columns)))
    return [nothing] * len(lesson.seeds)


def mean_change(lesson: Lesson, settings: ForecastSettings) -> list[Learnt]:
    flat = np.zeros(lesson.columns.shape[1])
    return [
        _cross_fitted(lesson, [_line(flat, change[rows].mean()) for rows in lesson.trained(target)])
        for target, change in enumerate(lesson.changes.T)
    ]


def linear(lesson: Lesson, settings: ForecastSettings) -> list[Learnt]:
    """Ridge regression, with the penalty chosen by leaving out one row at a time."""
    scaler = StandardScaler().fit(lesson.columns)
    standard = scaler.transform(lesson.columns)

    def fit(rows: np.ndarray, change: np.ndarray) -> Dense:
        ridge = RidgeCV(alphas=PENALTIES).fit(standard[rows], change[rows])
        return _in_own_units(_line(ridge.coef_, ridge.intercept_), scaler)

    with config_context(skip_parameter_validation=True, assume_finite=True):
        return [
            _cross_fitted(lesson, [fit(rows, change) for rows in lesson.trained(target)])
            for target, change in enumerate(lesson.changes.T)
        ]


def random_forest(lesson: Lesson, settings: ForecastSettings) -> list[Learnt]:
    """Bagged trees. Patients are drawn whole, so the out-of-bag predictions stand in for inner folds.

    `RandomForestRegressor` draws rows, and on a small cohort spends most of its time cloning and seeding trees.
    """
    columns, shape = lesson.columns.astype(np.float32), settings.forest
    learnt = []
    for change, seed in zip(lesson.changes.T, lesson.seeds, strict=True):
        seen = ~np.isnan(change)
        rows, known = columns[seen], change[seen]
        people, patient = np.unique(lesson.patient[seen], return_inverse=True)
        state = np.random.RandomState(seed)
        bags = state.multinomial(len(people), np.full(len(people), 1 / len(people)), shape.trees)[:, patient]
        with config_context(skip_parameter_validation=True, assume_finite=True):
            trees = [
                DecisionTreeRegressor(
                    max_depth=shape.depth, min_samples_leaf=shape.smallest_leaf, random_state=state
                ).fit(rows, known, sample_weight=bag, check_input=False)
                for bag in bags.astype(float)
            ]
        votes = np.array([tree.tree_.predict(rows)[:, 0] for tree in trees])
        left_out = bags == 0
        unseen = np.zeros(len(change))  # a patient who is in every bag gets "no change"
        unseen[seen] = (votes * left_out).sum(axis=0) / np.maximum(left_out.sum(axis=0), 1)
        learnt.append(Learnt(Trees.from_forest(SimpleNamespace(estimators_=trees)), unseen))
    return learnt


def mlp(lesson: Lesson, settings: ForecastSettings) -> list[Learnt]:
    scaler = StandardScaler().fit(lesson.columns)
    standard = scaler.transform(lesson.columns)
    learnt = []
    for target, (change, seed) in enumerate(zip(lesson.changes.T, lesson.seeds, strict=True)):
        seen = ~np.isnan(change)
        networks = train_perceptrons(standard[seen], change[seen], lesson.trained(target)[:, seen], settings.mlp, seed)
        learnt.append(_cross_fitted(lesson, [_in_own_units(network, scaler) for network in networks]))
    return learnt


# Simplest first.
LEARNERS: dict[str, Callable[[Lesson, ForecastSettings], list[Learnt]]] = {
    learner.__name__: learner for learner in (no_change, mean_change, linear, random_forest, mlp)
}


def _line(slopes: np.ndarray, intercept: float) -> Dense:
    return Dense(weights=(slopes[:, None],), biases=(np.array([intercept], dtype=float),))


def _in_own_units(network: Dense, scaler: StandardScaler) -> Dense:
    """The same function of columns that are not standardised."""
    first = network.weights[0] / scaler.scale_[:, None]
    bias = network.biases[0] - scaler.mean_ @ first
    return Dense(weights=(first, *network.weights[1:]), biases=(bias, *network.biases[1:]))


def _cross_fitted(lesson: Lesson, regressors: list[Dense]) -> Learnt:
    """From one regressor per mask of `Lesson.trained`."""
    unseen = np.empty(len(lesson.columns))
    for fold, regressor in zip(np.unique(lesson.fold), regressors[:-1], strict=True):
        held = lesson.fold == fold
        unseen[held] = regressor.scores(lesson.columns[held])[:, 0]
    return Learnt(regressors[-1], unseen)
