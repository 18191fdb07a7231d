"""What a model takes: named inputs, and the matrix of their values."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from carpal.runtime.options import Options


class Input(Options):
    name: str
    kind: Literal["number", "integer", "category"] = "number"
    levels: tuple[str, ...] = ()  # of a category; yes/no inputs are ("no", "yes")
    label: str = ""
    unit: str = ""
    group: str = ""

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
