"""What a model takes: named inputs, and the matrix of their values."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat, model_validator

from carpal.cohorts.spellings import fold
from carpal.errors import suggest
from carpal.runtime.options import Options

NO_YES = ("no", "yes")


class Range(Options):
    """Limits on a number. `min` and `max` are themselves allowed, and `above` is not."""

    min: FiniteFloat | None = None
    max: FiniteFloat | None = None
    above: FiniteFloat | None = None

    def excludes(self, values: np.ndarray) -> np.ndarray:
        """Missing values are never excluded."""
        outside = np.zeros(values.shape, dtype=bool)
        for limit, beyond in ((self.min, np.less), (self.max, np.greater), (self.above, np.less_equal)):
            if limit is not None:
                outside |= beyond(values, limit)
        return outside

    def __str__(self) -> str:
        if self.min is not None and self.max is not None:
            return f"{self.min:g} to {self.max:g}"
        words = (("at least", self.min), ("above", self.above), ("at most", self.max))
        return " and ".join(f"{word} {limit:g}" for word, limit in words if limit is not None)


class Input(Options):
    name: str
    kind: Literal["number", "integer", "category"] = "number"
    levels: tuple[str, ...] = ()  # of a category; yes/no inputs are ("no", "yes")
    label: str = ""
    unit: str = ""
    group: str = ""
    # How to find and read it in a file.
    column: str = ""  # a header that wins over the name and the synonyms
    synonyms: tuple[str, ...] = ()
    column_unit: str = ""  # of a column whose header names none, where that is not `unit`
    codes: dict[str, str] = Field(default_factory=dict)  # what a cell may hold -> its level
    missing: tuple[str, ...] = ()  # marks of a missing value, besides the usual ones
    plausible: Range | None = None  # values outside it are kept, and queried
    possible: Range | None = None  # values outside it stop the run
    typical: Range | None = None  # a median outside it suggests another unit; by default, `plausible`
    other_text: Literal["refuse", "blank"] = "refuse"  # in a category, text that is none of its levels
    optional: bool = False  # a cohort without the column is modelled without the input
    derive: Literal["", "bmi", "mean", "bctq_sum", "bctq_mean", "cts6", "stage", "absent"] = ""
    parts: tuple[str, ...] = ()  # the inputs that `cts6`, `stage` and `absent` are derived from
    items: int = 0  # of a BCTQ scale
    blanks_allowed: int = Field(0, ge=0, le=7)  # of those items, before the scale is left unscored
    cutoffs: tuple[FiniteFloat, ...] = ()  # the highest value of each stage but the last

    @model_validator(mode="after")
    def _require_known_levels(self) -> Self:
        if len({fold(level) for level in self.levels}) < len(self.levels):
            raise ValueError("a level is listed twice")
        for code, level in self.codes.items():
            if self.levels and level not in self.levels:
                raise ValueError(
                    f"code {code} stands for '{level}', which is not a level. {suggest(level, self.levels)}"
                )
        return self

    def __hash__(self) -> int:
        return hash((self.name, self.kind, self.levels))

    @property
    def header(self) -> str:
        """A header under which values are read in the input's own unit."""
        return f"{self.name} [{self.unit}]" if self.unit else self.name

    @property
    def title(self) -> str:
        """For an axis or a form."""
        label = self.label or self.name
        return f"{label} ({self.unit})" if self.unit else label


def as_matrix(values: pd.DataFrame, inputs: Sequence[Input]) -> np.ndarray:
    """Clean values as floats, one column per input: a category is its level's position, and missing is NaN."""
    matrix = np.empty((len(values), len(inputs)))
    for position, item in enumerate(inputs):
        column = values[item.name]
        if item.kind == "category":
            codes = pd.Index(item.levels).get_indexer(column)
            matrix[:, position] = np.where(codes < 0, np.nan, codes)
        else:
            matrix[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
    return matrix


def as_values(matrix: np.ndarray, inputs: Sequence[Input]) -> pd.DataFrame:
    """The inverse of `as_matrix`."""
    return pd.DataFrame(
        {
            item.name: pd.Categorical.from_codes(np.nan_to_num(column, nan=-1).astype(int), item.levels)
            if item.kind == "category"
            else column
            for item, column in zip(inputs, matrix.T, strict=True)
        }
    )


def indicators(values: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Each column with a `level` of 0 or more becomes whether it is at that level. Others, and gaps, stay."""
    return np.where((level >= 0) & ~np.isnan(values), values == level, values)
