"""A fitted diagnostic model. It predicts with NumPy alone."""

import numpy as np

from carpal.cohorts.inputs import indicators
from carpal.fitted.base import Array, Classifier, Fitted, softmax
from carpal.fitted.dense import Dense


class Mice(Fitted, tag="mice"):
    """Chained equations: each column as a linear function of a few others, all centred and scaled."""

    predictors: Array  # columns x predictors
    weights: Array  # columns x predictors
    intercept: Array
    low: Array
    high: Array
    rounds: int

    def complete(self, table: np.ndarray) -> np.ndarray:
        """Start each gap at the mean and go round the equations. A row's result depends on that row alone."""
        missing = np.isnan(table)
        table = np.where(missing, 0.0, table)
        gaps = [(column, np.flatnonzero(missing[:, column])) for column in np.flatnonzero(missing.any(axis=0))]
        for _ in range(self.rounds):
            for column, rows in gaps:
                self.fill(table, column, rows)
        return table

    def fill(self, table: np.ndarray, column: np.integer, rows: np.ndarray) -> None:
        guess = table[rows[:, None], self.predictors[column]] @ self.weights[column] + self.intercept[column]
        table[rows, column] = guess.clip(self.low[column], self.high[column])


class Encoding(Fitted, tag="diagnosis_encoding"):
    """Inputs as centred and scaled columns: one for a number or a yes/no, and one per level for other categories."""

    source: Array  # each column's input
    level: Array  # the level that the column marks, or -1 for a number
    absent: Array  # the input that says whether this nerve response was absent, or -1
    worst: Array  # the value of an absent response
    centre: Array
    scale: Array

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        table = indicators(matrix[:, self.source], self.level)
        for column in np.flatnonzero(self.absent >= 0):
            table[np.isnan(table[:, column]) & (matrix[:, self.absent[column]] == 1), column] = self.worst[column]
        table -= self.centre
        table /= self.scale
        return table


class Preparation(Fitted, tag="diagnosis_preparation"):
    """The encoded columns with their gaps filled, then a 0/1 column for each input that had gaps in training."""

    encoding: Encoding
    mice: Mice
    flagged: Array  # positions among the encoded columns
    # To the scale that the model sees: z-scores stay as they are, and min-max moves them to 0 to 1.
    offset: Array
    factor: Array

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        table = self.encoding.apply(matrix)
        return np.hstack([(self.mice.complete(table) - self.offset) * self.factor, np.isnan(table[:, self.flagged])])


class Diagnoser(Classifier, tag="diagnoser"):
    """The mean probability of networks that each give the log odds of a case. One layer is a logistic regression."""

    preparation: Preparation
    networks: tuple[Dense, ...]

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        prepared = self.preparation.apply(matrix)
        return np.mean([probabilities(network, prepared) for network in self.networks], axis=0)


def probabilities(network: Dense, prepared: np.ndarray) -> np.ndarray:
    """Of a control, and of a case."""
    odds = network.scores(prepared)
    # Stacked by level, because NumPy reduces along a short contiguous axis slowly.
    return softmax(np.vstack([np.zeros(len(odds)), odds[:, 0]]).T)
