"""Delimited text to a grid of cells."""

import csv
import io
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from carpal.cohorts.files.limits import MARGIN, require_shape, require_within
from carpal.errors import UserError

SEPARATORS = "\t;,| "
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp949", "cp932", "gb18030"]


def read_grid(data: bytes) -> tuple[list[pa.Array], np.ndarray]:
    """The columns of text, from the file's first line on, and the number of cells on each line."""
    decoded = from_bytes(data, threshold=1, cp_isolation=ENCODINGS, enable_fallback=False).best()
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise UserError("It is not a text file. Save it as CSV (UTF-8), or give it the ending of its real format.")
    # Spreadsheets export formatted but empty rows, up to a million of them.
    end = text.find("\n", len(text.rstrip(SEPARATORS + "\r\n\x1a")))
    text = (text if end < 0 else text[:end]).rstrip("\x1a").replace("\r\r\n", "\n") + "\n"
    try:
        separator, width = _shape(text[:1_000_000])
        require_shape(max(text.count("\n"), text.count("\r")) - MARGIN, width)
        return _parse(text, separator, width)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise UserError(
            "Its lines cannot be split into cells. Look for a quotation mark that is not closed."
        ) from error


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
    data = text.encode()
    even = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(use_threads=False, column_names=names, block_size=len(data) + 1),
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
