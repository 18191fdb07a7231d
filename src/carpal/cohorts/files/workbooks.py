"""Excel and OpenDocument workbooks to grids of cells."""

import io
import re
from collections.abc import Iterator, Sequence
from zipfile import ZipFile

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from carpal.cohorts.files.limits import MARGIN, require_shape, require_within
from carpal.cohorts.files.table import spell
from carpal.errors import UserError, suggest

Cell = tuple[int, int]


def read_sheets(data: bytes, wanted: str | None) -> Iterator[tuple[str, list[pa.Array]]]:
    """The wanted sheet, by name or by number from 1, or else every visible sheet that holds something."""
    open_document = False
    if data.startswith(b"PK"):
        with ZipFile(io.BytesIO(data)) as archive:
            _require_room(archive)
            open_document = "mimetype" in archive.namelist()
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            known = {str(number): sheet.name for number, sheet in enumerate(sheets, 1)}
            known |= {sheet.name.casefold(): sheet.name for sheet in sheets}
            if wanted.casefold() not in known:
                raise UserError(f"It has no sheet '{wanted}'. {suggest(wanted, known.values())}")
            names = [known[wanted.casefold()]]
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not open_document)
            if sheet.end is not None:
                yield name, _grid(sheet, *sheet.end, () if open_document else sheet.merged_cell_ranges)


def _require_room(archive: ZipFile) -> None:
    require_within(sum(entry.file_size for entry in archive.infolist()), "bytes when unpacked")
    # One stray cell far away makes a small file a huge grid, which the reader would allocate.
    for name in archive.namelist():
        if name.startswith("xl/worksheets/sheet"):
            with archive.open(name) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+\d+)"', stream.read(4096))
            if corner:
                row, column = xl_cell_to_rowcol(corner[1].decode())
                require_within(row * column, "cells")


def _grid(sheet: CalamineSheet, last_row: int, last_column: int, merged: Sequence[tuple[Cell, Cell]]) -> list[pa.Array]:
    require_shape(last_row - MARGIN, last_column + 1)
    columns = [list(map(spell, cells)) for cells in zip(*sheet.to_python(skip_empty_area=False), strict=True)]
    # A cell merged over both hands of a patient holds for both.
    for (top, left), (bottom, right) in merged:
        if left == right and left <= last_column and top < bottom <= last_row:
            columns[left][top : bottom + 1] = [columns[left][top]] * (bottom + 1 - top)
    return [pa.array(cells, pa.string()) for cells in columns]
