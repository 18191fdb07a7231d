"""CSV that a spreadsheet program opens without running anything."""

import re
from typing import Any

import pandas as pd

# A sign that only starts a number, as in "-0.3 (-0.5 to -0.1)", can call no function and reach no other cell.
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?!(?:[-+\d\s.,%();]| to )*\Z)")


def as_csv(table: pd.DataFrame, **options: Any) -> str:
    """`table` without its index. Text that would be read as a formula, in a cell or a header, gains an apostrophe."""
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, table.iloc[:, position].map(_as_text))
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\n", **options)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
