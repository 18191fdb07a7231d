"""Which features are derived from the inputs."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from carpal.runtime.options import Options


class Term(Options):
    """A derived feature, of one or two named columns."""

    form: Literal["square", "log", "product", "ratio", "band"]
    of: tuple[str, ...]
    edges: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        forms = {"square": "{}²", "log": "log {}", "product": "{} × {}", "ratio": "{} / {}", "band": "{} band"}
        return forms[self.form].format(*self.of)

    def compute(self, first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
        if self.form == "log":
            return np.sign(first) * np.log1p(np.abs(first))
        if self.form == "band":
            return np.searchsorted(self.edges, first)  # an edge belongs to the band below it
        other = first if second is None else second
        # Durations and pain scores can be zero, hence the one in the ratio.
        return first / (1 + np.abs(other)) if self.form == "ratio" else first * other


CTS_NUMBERS = ("Age", "BMI", "CSA", "PB", "Duration", "NRS")
CTS_INPUTS = (*CTS_NUMBERS, "Sex", "Side", "Diabetes", "NP", "Weakness")
_SIGNS = ("CSA", "PB", "Duration", "NRS")
_RATIOS = ("CSA/BMI", "CSA/PB", "CSA/Age", "PB/BMI", "NRS/Duration", "CSA/Duration", "Duration/Age")
_BANDS = {
    "Age": (39, 49, 59, 69),
    "BMI": (18.5, 25, 30),
    "CSA": (13, 15),
    "PB": (2, 4),
    "Duration": (3, 6, 12),
    "NRS": (3, 6),
}


def clinical_recipe() -> tuple[Term, ...]:
    """44 terms, which with the 11 inputs make 55 features. The paper names four of them and the families."""
    products = [
        *combinations(_SIGNS, 2),
        *((sign, finding) for finding in ("Weakness", "NP") for sign in _SIGNS),
        ("Age", "CSA"), ("Age", "Duration"), ("BMI", "CSA"),
        ("Duration", "Diabetes"), ("CSA", "Diabetes"), ("BMI", "Diabetes"), ("NP", "Weakness"),
    ]  # fmt: skip
    return (
        *(Term(form="square", of=(name,)) for name in CTS_NUMBERS),
        *(Term(form="log", of=(name,)) for name in ("BMI", "CSA", "PB", "Duration")),
        *(Term(form="product", of=pair) for pair in products),
        *(Term(form="ratio", of=tuple(ratio.split("/"))) for ratio in _RATIOS),
        *(Term(form="band", of=(name,), edges=edges) for name, edges in _BANDS.items()),
    )


def generic_recipe(columns: np.ndarray, names: Sequence[str], labels: np.ndarray | None) -> tuple[Term, ...]:
    """The same families for any table, over the six numbers that differ most between the training grades."""
    numbers = [position for position, column in enumerate(columns.T) if len(np.unique(column)) > 2]
    if labels is not None:
        numbers.sort(key=lambda position: -_share_between_grades(columns[:, position], labels))
    chosen = {names[position]: columns[:, position] for position in numbers[:6]}
    quartiles = {name: np.quantile(column, (0.25, 0.5, 0.75)) for name, column in chosen.items()}
    return (
        *(Term(form=form, of=(name,)) for form in ("square", "log") for name in chosen),
        *(Term(form="product", of=pair) for pair in combinations(chosen, 2)),
        *(Term(form="ratio", of=pair) for pair in combinations(list(chosen)[:4], 2)),
        *(Term(form="band", of=(name,), edges=tuple(np.unique(edges))) for name, edges in quartiles.items()),
    )


def _share_between_grades(column: np.ndarray, labels: np.ndarray) -> float:
    centred = column - column.mean()
    return (np.bincount(labels, centred) ** 2 / np.maximum(np.bincount(labels), 1)).sum() / (centred @ centred)
