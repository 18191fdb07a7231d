"""From a matrix of inputs to features with no gaps: categories spread out, gaps filled and marked, terms derived."""

from collections.abc import Sequence

import numpy as np

from carpal.cohorts.inputs import Input, indicators
from carpal.fitted.base import Array, Fitted
from carpal.severity.recipe import CTS_INPUTS, Term, clinical_recipe, generic_recipe

_LARGEST = 1e18  # its square still fits a float32


class Features(Fitted, tag="features"):
    """The plain columns come first, then the derived ones."""

    plain_names: tuple[str, ...]
    source: Array  # the input behind each plain column but the marks
    level: Array  # the category that it indicates, or -1 for the value itself
    fill: Array  # what stands in for a missing value
    marked: Array  # the inputs that also get a column saying that they were missing
    terms: tuple[Term, ...]

    @property
    def names(self) -> list[str]:
        return [*self.plain_names, *(term.name for term in self.terms)]

    def transform(self, matrix: np.ndarray, derived: bool = True) -> np.ndarray:
        spread = _spread(matrix, self.source, self.level)
        plain = np.hstack([np.where(np.isnan(spread), self.fill, spread), np.isnan(matrix[:, self.marked])])
        if not derived:
            return plain.astype(np.float32)
        columns = dict(zip(self.plain_names, plain.T, strict=True))
        terms = [term.compute(*(columns[name] for name in term.of)) for term in self.terms]
        return np.column_stack([plain, *terms]).astype(np.float32)


def fit_features(matrix: np.ndarray, inputs: Sequence[Input], labels: np.ndarray | None = None) -> Features:
    """Learn from real training rows. `labels` pick the numbers that a generic recipe expands."""
    columns = []
    for position, item in enumerate(inputs):
        if item.kind == "category" and len(item.levels) > 2:
            columns += [(f"{item.name} = {name}", position, level) for level, name in enumerate(item.levels)]
        else:
            columns.append((item.name, position, -1))
    names, source, level = (np.array(part) for part in zip(*columns, strict=True))
    spread = _spread(matrix, source, level)
    # The lower median is a value that occurs, so a yes/no input is never filled with a half.
    fill = np.nanquantile(np.where(np.isnan(spread).all(axis=0), 0, spread), 0.5, axis=0, method="lower")

    # Inputs that are always missing together share one mark.
    gaps = np.isnan(matrix)
    patterns = {gaps[:, position].tobytes(): position for position in np.flatnonzero(gaps.any(axis=0))[::-1]}
    marked = np.array(sorted(patterns.values()), dtype=int)

    filled = np.where(np.isnan(spread), fill, spread)
    clinical = set(CTS_INPUTS) <= set(names)
    return Features(
        plain_names=(*names.tolist(), *(f"{inputs[position].name} missing" for position in marked)),
        source=source,
        level=level,
        fill=fill,
        marked=marked,
        terms=clinical_recipe() if clinical else generic_recipe(filled, names.tolist(), labels),
    )


def _spread(matrix: np.ndarray, source: np.ndarray, level: np.ndarray) -> np.ndarray:
    return indicators(matrix[:, source].clip(-_LARGEST, _LARGEST), level)
