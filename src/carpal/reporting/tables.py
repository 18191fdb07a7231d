"""Stored tables as people read them: named columns, rounded numbers, and each interval beside its value."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from carpal.reporting.document import Table
from carpal.reporting.names import readable

NAMED = ("candidate", "model", "metric", "against")  # columns whose cells are our own names
MOST_ROWS = 80
ABSENT = "–"
_P_VALUE = re.compile(r"p|p_.*|.*_p")


def tabulate(
    frame: pd.DataFrame,
    caption: str = "",
    columns: Sequence[str] = (),
    named: Sequence[str] = (),
    most_rows: int | None = MOST_ROWS,
) -> Table:
    """`low` and `high` join the column before them, and `x_low` and `x_high` join `x`."""
    if most_rows and len(frame) > most_rows:
        caption += f" These are the first {most_rows} of {len(frame):,} rows."
        frame = frame.head(most_rows)
    limits = _limit_columns(list(frame.columns))
    joined = {name for pair in limits.values() for name in pair}
    shown = [name for name in columns or frame.columns if name in frame and name not in joined]
    shown = [name for name in shown if frame.empty or frame[name].astype(str).ne("").any()]
    stacked = len(shown) + 2 * sum(name in limits for name in shown) > 10  # too wide for one line of a page
    cells, headers = [], []
    for name in shown:
        if name in limits:
            cells.append(_intervals(frame[[name, *limits[name]]], "\n" if stacked else " "))
        elif name in (*NAMED, *named):
            cells.append([ABSENT if pd.isna(cell) else readable(cell) for cell in frame[name]])
        else:
            cells.append(_column(frame[name]))
        headers.append(_unbroken(readable(name)))
    numeric = tuple(is_numeric_dtype(frame[name]) and not is_bool_dtype(frame[name]) for name in shown)
    return Table(pd.DataFrame(zip(*cells, strict=True), columns=headers, dtype=object), caption, numeric)


def _limit_columns(names: list[Any]) -> dict[str, tuple[str, str]]:
    limits = {name: (f"{name}_low", f"{name}_high") for name in names}
    if "low" in names[1:]:
        limits[names[names.index("low") - 1]] = ("low", "high")
    return {name: pair for name, pair in limits.items() if set(pair) <= set(names)}


def _intervals(frame: pd.DataFrame, gap: str) -> list[str]:
    decimals = _decimals(frame)
    between = " to " if gap == " " or (frame < 0).any(axis=None) else "–"
    texts = []
    for row in frame.itertuples(index=False):
        value, low, high = (_number(number, decimals) for number in row)
        texts.append(value if ABSENT in (value, low, high) else f"{value}{gap}({low}{between}{high})")
    return texts


def _column(column: pd.Series) -> list[str]:
    if is_numeric_dtype(column) and not is_bool_dtype(column):
        if _P_VALUE.fullmatch(str(column.name)):
            return ["<0.001" if p < 0.001 else _number(p, 3) for p in column.astype(float)]
        decimals = _decimals(column.to_frame())
        return [_number(number, decimals) for number in column]
    return [_cell(cell) for cell in column]


def _cell(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return "Yes" if cell else "No"
    if pd.isna(cell):
        return ABSENT
    return f"{cell:.4g}" if isinstance(cell, Real) and cell != round(cell, 0) else _unbroken(cell)


def _unbroken(text: object) -> str:
    """On one line, with no break allowed inside "n = 12" or "± 5.0"."""
    return " ".join(str(text).split()).replace(" = ", "\xa0=\xa0").replace("± ", "±\xa0")


def _decimals(frame: pd.DataFrame) -> int:
    """One precision for a whole column, so that its numbers line up."""
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    sizes = np.abs(values[np.isfinite(values)])
    if "percent" in str(frame.columns[0]):
        return 1
    if (sizes == sizes.round()).all():
        return 0
    typical = np.median(sizes[sizes > 0])
    most = 1 if typical >= 20 else 2 if typical >= 2 else 3 if typical >= 0.002 else 4
    return next((decimals for decimals in range(1, most) if np.allclose(sizes, sizes.round(decimals), 0, 1e-12)), most)


def _number(number: Any, decimals: int) -> str:
    if pd.isna(number):
        return ABSENT
    return f"{number:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")
