"""Writing tables for spreadsheet programs. Text stays text: nothing that a user typed can become a formula."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from carpal.errors import UserError
from carpal.runtime.files import replacing

EXCEL_ROWS = 1_048_575
# What a spreadsheet would evaluate. A lone sign, or a signed number, is harmless.
_FORMULA = r"\s*[=+\-@" + "\uff1d\uff0b\uff0d\uff20" + r"][\s\S]|[\t\r]"
_SIGNED_NUMBER = r"[+-]\d*[.,]?\d+([eE][+-]?\d+)?"


def csv_text(table: pd.DataFrame, float_format: str | None = None) -> str:
    """CSV with no index. Text that would be taken for a formula gets a leading apostrophe."""
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for position, column in list(safe.items()):
        if column.dtype.kind == "O":
            safe[position] = _defused(column)
    header = _defused(pd.Series(table.columns, dtype=object)).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\n", float_format=float_format)


def _defused(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    risky = text.str.match(_FORMULA, na=False) & ~text.str.fullmatch(_SIGNED_NUMBER, na=False)
    return text.mask(risky, "'" + text) if risky.any() else column


def workbook_bytes(sheets: Mapping[str, pd.DataFrame], choices: Mapping[str, tuple[str, ...]] | None = None) -> bytes:
    """An Excel workbook with frozen headers. `choices` gives drop-down lists, by header."""
    from datetime import datetime

    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that equal tables give equal bytes
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, table in zip(_sheet_names(list(sheets)), sheets.values(), strict=True):
            if len(table) > EXCEL_ROWS:
                raise UserError(f"{len(table):,} rows do not fit in an Excel sheet. Write a .csv file instead.")
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for position, (header, column) in enumerate(table.items()):
                cells = column.astype(object).where(column.notna(), None).tolist()
                longest = max((len(cell) for cell in cells[:200] if isinstance(cell, str)), default=8)
                sheet.set_column(position, position, min(max(longest, len(str(header))) + 2, 70))
                sheet.write_string(0, position, str(header), bold)
                for row, cell in enumerate(cells, 1):
                    if isinstance(cell, bool | np.bool_):
                        sheet.write_boolean(row, position, cell)
                    elif isinstance(cell, int | float | np.number) and np.isfinite(float(cell)):
                        sheet.write_number(row, position, cell)
                    elif cell is not None:
                        sheet.write_string(row, position, str(cell))
                if allowed := (choices or {}).get(str(header)):
                    sheet.data_validation(1, position, EXCEL_ROWS, position, {"validate": "list", "source": [*allowed]})
    return content.getvalue()


def _sheet_names(wanted: list[str]) -> list[str]:
    """Excel allows 31 characters, not all of them, and no name twice in any letter case."""
    names: list[str] = []
    for name in wanted:
        base = name.translate(dict.fromkeys(map(ord, "[]:*?/\\'"), " ")).strip() or "Sheet"
        name, copy = base[:31], 1
        while name.lower() in map(str.lower, names):
            copy += 1
            name = f"{base[:27]} {copy}"
        names.append(name)
    return names


def write_table(table: pd.DataFrame, path: Path, sheet: str = "Table") -> None:
    """Save as Excel if the name ends in .xlsx, and otherwise as CSV that Excel opens as UTF-8."""
    excel = path.suffix.lower() == ".xlsx"
    text = "" if excel else csv_text(table)
    content = workbook_bytes({sheet: table}) if excel else text.encode("utf-8" if text.isascii() else "utf-8-sig")
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise UserError(f"'{path}' cannot be written: {error.strerror}. Close it, or choose another place.") from error
