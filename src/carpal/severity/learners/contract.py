"""What every learner takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from carpal.fitted.base import Classifier


@dataclass(frozen=True, eq=False)
class Rows:
    """Features with no gaps, and labels in `range(levels)`, some of which may not occur."""

    x: np.ndarray
    y: np.ndarray
    levels: int
    weight: np.ndarray | None = None

    @property
    def log_prior(self) -> np.ndarray:
        counts = np.bincount(self.y, self.weight, minlength=self.levels) + 0.5
        return np.log(counts / counts.sum())


class Fit(NamedTuple):
    """A learner grows in steps, such as boosting rounds or ever weaker penalties; some have only one."""

    losses: Sequence[float]  # on the watched rows, after each step; empty if there is no choice to make
    watched: Callable[[int | None], np.ndarray]  # their probabilities after so many steps, or after all
    export: Callable[[], Classifier]


class Learner(Protocol):
    def __call__(
        self, rows: Rows, settings: Any, seed: int, watch: Rows | None = None, steps: int | None = None
    ) -> Fit:
        """Fit on one thread. An inner fold gives rows to `watch`; the refit gives the `steps` that did best on them."""


def log_loss(labels: np.ndarray, probabilities: np.ndarray) -> float:
    return float(-np.log(probabilities[np.arange(len(labels)), labels].clip(1e-15)).mean())


def single_step(model: Classifier, watch: Rows | None) -> Fit:
    """The `Fit` of a model that is already in its portable form."""
    probabilities = model.predict(watch.x) if watch else np.empty(0)
    return Fit((), lambda steps: probabilities, lambda: model)
