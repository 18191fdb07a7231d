"""The fitted stack, and the one path by which it predicts."""

from typing import Literal

import numpy as np

from carpal.fitted.base import Array, Classifier, Fitted, softmax
from carpal.fitted.linear import Linear
from carpal.fitted.trees import Trees
from carpal.severity.features import Features

Link = Literal["softmax", "one_vs_rest", "shares"]

# A forest, or an isotonic curve, can say "never" of a grade; no cohort is large enough to know that.
FLOOR = 1e-3
_BLOCK = 8192  # rows at a time, so that memory stays flat and in cache


def as_probabilities(scores: np.ndarray, link: Link) -> np.ndarray:
    if link == "softmax":
        return softmax(scores)
    shares = sigmoid(scores) if link == "one_vs_rest" else scores + FLOOR
    return shares / shares.sum(axis=1, keepdims=True)


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -scores))


def logit(probabilities: np.ndarray) -> np.ndarray:
    inside = probabilities.clip(1e-6, 1 - 1e-6)
    return np.log(inside / (1 - inside))


class TreeModel(Classifier, tag="tree_model"):
    trees: Trees
    link: Link

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return as_probabilities(self.trees.scores(matrix), self.link)


class Curves(Fitted, tag="curves"):
    """One piecewise-linear function per column, level beyond its outer knots."""

    knots: tuple[Array, ...]
    heights: tuple[Array, ...]

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        curves = zip(matrix.T, self.knots, self.heights, strict=True)
        return np.array([np.interp(column, knots, heights) for column, knots, heights in curves]).T


class Basis(Fitted, tag="basis"):
    """Each column's normal score and, for the columns in `bent`, its distances from three knots."""

    scores: Curves
    bent: Array
    bend: float

    def expand(self, matrix: np.ndarray) -> np.ndarray:
        scores = self.scores.apply(matrix)
        return np.hstack([scores, *(self.bend * np.abs(scores[:, self.bent] - knot) for knot in (-1, 0, 1))])


class Regression(Classifier, tag="regression"):
    basis: Basis
    linear: Linear

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.linear.predict(self.basis.expand(matrix))


class Blend(Classifier, tag="blend"):
    """A weighted product of the members' probabilities. Weights that add up to more than one sharpen it."""

    weights: Array

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return softmax(self.weights @ self.logarithms(matrix, len(self.weights)))

    @staticmethod
    def logarithms(matrix: np.ndarray, members: int) -> np.ndarray:
        """Rows x members x levels."""
        return np.log(matrix.clip(1e-6).astype(float)).reshape(len(matrix), members, matrix.shape[1] // members)


class Member(Classifier, tag="member"):
    """A learner over the first `columns` features, and the curves that calibrate the logits of its predictions."""

    model: Classifier
    columns: int
    calibration: Curves | None = None

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return calibrated(self.model.predict(matrix[:, : self.columns]), self.calibration)


def calibrated(probabilities: np.ndarray, calibration: Curves | None) -> np.ndarray:
    if calibration is None:
        return probabilities
    return as_probabilities(calibration.apply(logit(probabilities)), "shares")


class Stack(Classifier, tag="stack"):
    features: Features
    members: dict[str, Member]
    levels: tuple[str, ...]
    passthrough: bool
    selected: Array  # the meta-features that the meta-learner sees
    meta: Classifier

    @property
    def meta_names(self) -> list[str]:
        names = [
            f"{member.replace('_', ' ')}: {level}" for member in self.members for level in self.levels
        ] + self.features.names
        return [names[position] for position in self.selected]

    @property
    def uses_derived(self) -> bool:
        plain = len(self.features.plain_names)
        return self.passthrough or any(member.columns > plain for member in self.members.values())

    def meta_features(self, matrix: np.ndarray) -> np.ndarray:
        return self._first_level(self.features.transform(matrix, self.uses_derived))

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        probabilities = np.empty((len(matrix), len(self.levels)))
        for start in range(0, len(matrix), _BLOCK):
            block = slice(start, start + _BLOCK)
            probabilities[block] = self.predict_features(self.features.transform(matrix[block], self.uses_derived))
        return probabilities

    def predict_features(self, features: np.ndarray) -> np.ndarray:
        return self.meta.predict(self._first_level(features))

    def _first_level(self, features: np.ndarray) -> np.ndarray:
        probabilities = [member.predict(features) for member in self.members.values()]
        return assemble(probabilities, features if self.passthrough else None)[:, self.selected]


def assemble(probabilities: list[np.ndarray], passthrough: np.ndarray | None) -> np.ndarray:
    """The meta-features: each member's probabilities in turn, then any features passed through."""
    return np.hstack(probabilities if passthrough is None else [*probabilities, passthrough])
