"""A study's rows after reading: clean values, with no id and no free text."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

import numpy as np
import pandas as pd

from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import as_matrix


@dataclass(frozen=True, eq=False)
class Cohort:
    """One row per hand; for progression, one per patient. Rows are known by position."""

    dictionary: Dictionary
    values: pd.DataFrame  # one column per input: floats, or a Categorical of the input's levels
    # The level's position. For progression: rows x measures x visits, with NaN for a missed visit.
    outcome: np.ndarray
    patient: np.ndarray  # 0, 1, ... in order of first appearance
    source_row: np.ndarray  # the row's number in the user's file
    simulated: bool = False
    file_sha256: str = ""
    sheet: str = ""
    flow: dict[str, int] = field(default_factory=dict)  # rows read, left out for each reason, and analysed
    assumptions: tuple[str, ...] = ()  # units, codes and kinds that the reader took for granted
    queries: dict[str, list] = field(default_factory=dict)  # the columns of `cohorts.queries.data_queries`

    def __len__(self) -> int:
        return len(self.values)

    @property
    def patients(self) -> int:
        return len(np.unique(self.patient))

    @cached_property
    def matrix(self) -> np.ndarray:
        return as_matrix(self.values, self.dictionary.inputs)

    @cached_property
    def fingerprint(self) -> str:
        parts = (self.matrix, self.outcome.astype(float), self.patient.astype(float))
        return sha256(b"".join(np.nan_to_num(part, nan=np.inf).tobytes() for part in parts)).hexdigest()[:16]
