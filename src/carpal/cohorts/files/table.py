"""A table as the file has it: cells under headers, each with its place in the file."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def spell(value: object) -> str:
    """A cell as text. Whole numbers lose the `.0` that spreadsheets give them."""
    if isinstance(value, float | np.floating):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    text = "" if value is None else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()  # Arrow takes no lone surrogate


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    cells: np.ndarray | pa.Array  # floats with NaN for a blank, or trimmed text with "" for a blank
    labels: dict[str, str] = field(default_factory=dict)  # cell -> value label, in the file's own order
    alias: str = ""  # SPSS's variable label
    # Where reshaping moved cells: each one's header and row in the file.
    headers: np.ndarray | None = None
    rows: np.ndarray | None = None

    @property
    def numeric(self) -> bool:
        return isinstance(self.cells, np.ndarray)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, list[str]]:
        """Each cell's position among the distinct cells, and their text."""
        if len(self.cells) == 1:  # a form's one row has a millisecond or two
            return np.zeros(1, dtype=int), [spell(self.cells.tolist()[0])]
        if isinstance(self.cells, np.ndarray):
            positions, values = pd.factorize(self.cells, use_na_sentinel=False)
            return positions, [spell(value) for value in values.tolist()]
        encoded = self.cells.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()

    @cached_property
    def filled(self) -> np.ndarray:
        if isinstance(self.cells, np.ndarray):
            return ~np.isnan(self.cells)
        return pc.binary_length(self.cells).to_numpy() > 0

    def text(self) -> pa.Array:
        if not self.numeric:
            return self.cells
        positions, texts = self.distinct
        return pa.array(texts, pa.string()).take(positions)

    def take(self, positions: np.ndarray) -> Self:
        headers, rows = (None if part is None else part[positions] for part in (self.headers, self.rows))
        return replace(self, cells=self.cells.take(positions), headers=headers, rows=rows)

    def renamed(self, header: str) -> Self:
        headers = np.full(len(self.cells), self.header, dtype=object) if self.headers is None else self.headers
        return replace(self, header=header, alias="", headers=headers)

    def blanked(self, where: np.ndarray) -> Self:
        return replace(
            self, cells=np.where(where, np.nan, self.cells) if self.numeric else pc.if_else(where, "", self.cells)
        )

    @property
    def source(self) -> str:
        """Its header or headers in the file."""
        return self.header if self.headers is None else ", ".join(pd.unique(self.headers[:100]))


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    rows: np.ndarray  # each row's number in the file
    notes: tuple[str, ...] = ()  # what was set aside or rearranged
    ragged: tuple[int, ...] = ()  # the numbers of rows with fewer cells than the header
    sheet: str = ""
    delimited: bool = False  # only in text files may a point separate thousands

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def take(self, positions: np.ndarray) -> Self:
        if len(positions) == len(self) and (positions == np.arange(len(self))).all():
            return self
        return replace(self, columns=tuple(c.take(positions) for c in self.columns), rows=self.rows[positions])

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))


def list_rows(rows: np.ndarray | list[int], most: int = 8) -> str:
    """`row 4`, or `rows 4, 9 and 31 more`."""
    numbers = np.unique(rows)
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:most]))}{more}"
