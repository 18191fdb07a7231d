"""Cells to numbers: decimal commas, thousands, units, and marks for a missing value or an absent response."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.spellings import MISSING, NO_RESPONSE, fold
from carpal.cohorts.units import factor

LARGEST = 1e15  # no measurement is larger, and the square of a larger one overflows a learner's floats
OTHER = {".": ",", ",": "."}
_COMMON_BLANKS = pa.array(sorted({form for mark in MISSING for form in (mark, mark.upper(), mark.title())}))
_QUANTITY = re.compile(r"([-+]?[\d.,]+) ?(\D.*)")


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray
    unreadable: np.ndarray
    absent: np.ndarray  # "NR": the nerve gave no response
    unclear: np.ndarray  # 1,234 where nothing says whether that is about one or about a thousand


def _matching(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, f"^[-+]?(?:{pattern})$").to_numpy(zero_copy_only=False)


def _decimals(cells: pa.Array, mark: str) -> np.ndarray:
    return _matching(cells, rf"(\d+[{mark}]\d*|[{mark}]\d+)([eE][-+]?\d+)?")


def _thousands(cells: pa.Array, mark: str) -> np.ndarray:
    return _matching(cells, rf"[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{OTHER[mark]}]\d+)?")


class NumberReader:
    """Reads the columns of one table, whose other columns may show which mark is the decimal one."""

    def __init__(self, table: Table, decimal: str = "") -> None:
        self.table, self.decimal = table, decimal
        self._plain: dict[Column, np.ndarray | None] = {}  # inference reads a column more than once

    @cached_property
    def marks(self) -> set[str]:
        """The marks that are beyond doubt decimal somewhere near the top of the table."""
        if self.decimal:
            return {self.decimal}
        cells = pa.concat_arrays([column.cells[:300] for column in self.table.columns if not column.numeric])
        return {mark for mark in OTHER if (_decimals(cells, mark) & ~_thousands(cells, mark)).any()}

    def read(self, column: Column, missing: Collection[str] = (), unit: str = "") -> Numbers:
        """`missing` has further marks, folded. A cell such as `3 weeks` is converted to `unit`."""
        nowhere = np.zeros(len(column.cells), dtype=bool)
        if column not in self._plain:
            self._plain[column] = column.cells if column.numeric else self._read_plain(column.cells)
        values = self._plain[column]
        numbers = self._read_any(column, missing, unit) if values is None else Numbers(values, *[nowhere] * 3)
        huge = np.abs(numbers.values) > LARGEST
        blank = huge
        if codes := [float(mark) for mark in missing if re.fullmatch(r"-?\d+(\.\d+)?", mark)]:
            blank = huge | np.isin(numbers.values, codes)
        if not blank.any():
            return numbers
        values = np.where(blank, np.nan, numbers.values)
        return Numbers(values, numbers.unreadable | huge, numbers.absent, numbers.unclear)

    def _read_plain(self, cells: pa.Array) -> np.ndarray | None:
        """The fast way, for a column of nothing but numbers with the table's decimal mark, and blanks."""
        commas = self.table.delimited and self.marks == {","}
        if commas and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        try:
            for part in (cells[:50], cells) if len(cells) > 50 else (cells,):  # fail early on a column of text
                blanks = pc.is_in(part, _COMMON_BLANKS)
                known = pc.if_else(blanks, pa.scalar(None, pa.string()), part) if blanks.true_count else part
                values = (pc.replace_substring(known, ",", ".") if commas else known).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
        return values.to_numpy(zero_copy_only=False)

    def _read_any(self, column: Column, missing: Collection[str], unit: str) -> Numbers:
        encoded = column.text().dictionary_encode()
        cells = pc.replace_substring(encoded.dictionary, "−", "-")
        cells = pc.replace_substring_regex(cells, r"^'|(\d)[ '’\x{a0}\x{202f}\x{2009}](\d{3})", r"\1\2")
        scale, blank, absent = np.ones(len(cells)), *np.zeros((2, len(cells)), dtype=bool)
        wordy = np.flatnonzero(~_matching(cells, r"[\d.,]*\d[\d.,]*([eE][-+]?\d+)?"))
        if len(wordy):
            texts = cells.to_numpy(zero_copy_only=False)
            for position in wordy:
                text = fold(texts[position])
                blank[position] = text in MISSING or text in missing
                absent[position] = text in NO_RESPONSE and not blank[position]
                texts[position] = text  # full-width digits are now plain ones
                if unit and (quantity := _QUANTITY.fullmatch(text)) and (size := factor(quantity[2], unit)):
                    texts[position], scale[position] = quantity[1], size
            cells = pa.array(texts, pa.string())
        values, unclear = self._read_digits(cells)
        unreadable = np.isnan(values) & ~blank & ~absent
        rows = encoded.indices.to_numpy()
        return Numbers((values * scale)[rows], unreadable[rows], absent[rows], unclear[rows])

    def _read_digits(self, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        values, unclear = np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)

        def convert(chosen: np.ndarray, decimal: str) -> None:
            digits = pc.replace_substring(cells.filter(chosen), OTHER[decimal], "")
            values[chosen] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()

        convert(_matching(cells, r"\d+([eE][-+]?\d+)?"), ".")
        decimals = {mark: _decimals(cells, mark) for mark in OTHER}
        thousands = {mark: _thousands(cells, mark) for mark in OTHER}
        sure = {mark for mark in OTHER if (decimals[mark] & ~thousands[mark]).any()}
        for mark, other in OTHER.items():
            either, grouped = decimals[mark] & thousands[mark], thousands[mark] & ~decimals[mark]
            role = self._role(mark, sure, grouped.any()) if either.any() else "decimal"
            convert(decimals[mark] & ~either | either & (role == "decimal"), mark)
            convert(grouped | either & (role == "thousands"), other)
            unclear |= either & (role == "")
        return values, unclear

    def _role(self, mark: str, sure: set[str], grouped: bool) -> str:
        """What `mark` does in a cell such as 1,234, going by the dictionary, the column and then the table."""
        if mark == "." and not self.table.delimited:
            return "decimal"
        if self.decimal:
            return "decimal" if mark == self.decimal else "thousands"
        if mark in sure or grouped:
            return "decimal" if mark in sure else "thousands"
        if sure:
            return ""
        if mark in self.marks or (mark == "." and not self.marks):
            return "decimal"
        return "thousands" if self.marks == {"."} and self.table.delimited else ""
