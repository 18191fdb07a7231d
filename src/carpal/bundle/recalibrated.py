"""A frozen classifier whose probabilities were adjusted to another site."""

from typing import Self

import numpy as np
from pydantic import model_validator

from carpal.fitted.base import Array, Classifier, Fitted, softmax


class Adjustment(Fitted, tag="adjustment"):
    """A new intercept and slope for each of `levels`. Any other level keeps its probability.

    With two levels this is the usual logistic recalibration, and with more it favours no reference level.
    """

    levels: Array
    intercepts: Array
    slopes: Array

    @model_validator(mode="after")
    def _refuse_malformed(self) -> Self:
        if not self.levels.shape == self.intercepts.shape == self.slopes.shape == np.unique(self.levels).shape:
            raise ValueError("an adjustment needs one intercept and one slope for each level")
        return self

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        adjusted, own = probabilities.astype(float), probabilities[:, self.levels]
        shares = softmax(self.intercepts + self.slopes * centred_logs(own))
        adjusted[:, self.levels] = own.sum(axis=1, keepdims=True) * shares
        return adjusted


class Recalibrated(Classifier, tag="recalibrated"):
    model: Classifier
    adjustment: Adjustment

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.adjustment.apply(self.model.predict(matrix))


def centred_logs(probabilities: np.ndarray) -> np.ndarray:
    logs = np.log(np.maximum(probabilities, 1e-12))
    return logs - logs.mean(axis=1, keepdims=True)
