"""A feed-forward network as arrays, so that predicting needs no training library."""

from typing import Self

import numpy as np
from pydantic import model_validator

from carpal.fitted.base import Array, Fitted


class Dense(Fitted, tag="dense"):
    """ReLU after every layer but the last, which is linear. Each of `weights` is inputs x outputs."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    @model_validator(mode="after")
    def _refuse_malformed(self) -> Self:
        if not self.weights or any(weight.ndim != 2 for weight in self.weights):
            raise ValueError("a network needs at least one layer, and a matrix of weights for each")
        widths = [weight.shape[1] for weight in self.weights]
        chained = widths[:-1] == [len(weight) for weight in self.weights[1:]]
        if not chained or [bias.shape for bias in self.biases] != [(width,) for width in widths]:
            raise ValueError("the layers' shapes do not fit together")
        return self

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """Rows x outputs. Inputs may not be missing."""
        signal = np.asarray(matrix, dtype=np.float64)
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            signal = signal @ weight
            signal += bias
            np.maximum(signal, 0, out=signal)
        return signal @ self.weights[-1] + self.biases[-1]
