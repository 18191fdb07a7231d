"""Multinomial logistic regression as arrays."""

from typing import Any, Self

import numpy as np

from carpal.fitted.base import Array, Classifier, softmax


class Linear(Classifier, tag="linear"):
    weights: Array  # columns x levels
    intercept: Array

    @classmethod
    def from_logistic(cls, model: Any) -> Self:
        """From a fitted `LogisticRegression`, which keeps a single row of weights for two classes."""
        weights, intercept = model.coef_, model.intercept_
        if len(intercept) == 1:
            weights, intercept = np.vstack([0 * weights, weights]), np.append(0.0, intercept)
        return cls(weights=weights.T.astype(float), intercept=intercept.astype(float))

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return softmax(matrix @ self.weights + self.intercept)
