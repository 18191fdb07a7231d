"""Delimited text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from carpal.cohorts.files.limits import MARGIN, require_shape, require_within
from carpal.errors import UserError

SEPARATORS = "\t;,| "
# Unicode, and what Excel saves as "CSV" in Western Europe, Russia, Korea, Japan and China.
ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp949 cp932 gb18030"


def read_grid(data: bytes) -> tuple[list[pa.Array], np.ndarray]:
    """The columns of text, from the file's first line on, and the number of cells on each line."""
    require_within(data.rstrip(SEPARATORS.encode() + b"\r\n\0").count(b"\n") - MARGIN, "rows")
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS.split(), compat_names=False)
    if found["encoding"] is None:
        raise UserError("It is not a table that can be read. Save it as CSV, Excel, SPSS or Parquet.")
    text = data.decode(found["encoding"], errors="replace").replace("\0", "").removeprefix("\ufeff")
    # Spreadsheets export formatted but empty rows, up to a million of them.
    end = text.find("\n", len(text.rstrip(SEPARATORS + "\r\n\x1a")))
    text = (text if end < 0 else text[:end]).rstrip("\x1a") + "\n"
    returns = "\r" in text
    text = text.replace("\r\r\n", "\n") if returns else text
    try:
        separator, width = _shape(text[:1_000_000])
        lines = max(text.count("\n"), text.count("\r") if returns else 0)
        require_shape(lines - MARGIN, width)
        columns, lengths = _parse(text, separator, width)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise UserError("Its lines cannot be split into cells. Look for an unclosed quotation mark.") from error
    if len(lengths) < lines and width > 2:
        # A cell that holds a whole line of the table has swallowed it.
        mark = re.escape(separator)
        line = rf"[\r\n]([^{mark}\r\n]*{mark}){{{min(width - 1, 100)}}}[^\r\n]*[\r\n]"
        for cells in columns:
            if (row := pc.index(pc.match_substring_regex(cells, line), True).as_py()) >= 0:
                raise UserError(f"A quotation mark in row {row + 1} is not closed, and hides the rows after it.")
    return columns, lengths


def _shape(head: str) -> tuple[str, int]:
    """The separator that splits most lines into the same number of cells, and that number."""
    best, found = (False, 0, 0), (",", 1)
    for separator in SEPARATORS:
        if separator == " " and best[0]:
            break
        lines = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), 2 * MARGIN)
        try:
            widths = Counter(len(line) for line in lines if len(line) > 1)
        except csv.Error:  # under the wrong separator, a quotation can run on
            continue
        for width, count in widths.items():
            # Cells, not lines, are counted, so that a title longer than the table cannot outvote it.
            score = (count > 1, count * (width > 2 or separator != " "), width)
            if count * width >= max(c * w for w, c in widths.items()) and score > best:
                best, found = score, (separator, width)
    return found


def _parse(text: str, separator: str, width: int) -> tuple[list[pa.Array], np.ndarray]:
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    even = arrow_csv.read_csv(
        pa.BufferReader(text.encode()),
        arrow_csv.ReadOptions(use_threads=False, column_names=names, block_size=2**21),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    columns = [column.combine_chunks() for column in even.columns]
    lengths = np.full(even.num_rows + len(uneven), width)
    if not uneven:
        return columns, lengths

    # Arrow takes lines of one length only. The others, titles and notes mostly, go back in their places.
    lines = [next(csv.reader([line], delimiter=separator), []) for line in uneven.values()]
    lengths[list(uneven)] = [len(line) for line in lines]
    require_within(lengths.max(), "columns")
    require_within(lengths.max() * len(lengths), "cells")
    columns += [pa.repeat("", even.num_rows)] * (lengths.max() - width)
    order = np.argsort(np.concatenate([np.flatnonzero(lengths == width), list(uneven)]))
    for position, column in enumerate(columns):
        cells = pa.array([line[position] if position < len(line) else "" for line in lines], pa.string())
        columns[position] = pa.concat_arrays([column, cells]).take(order)
    return columns, lengths
