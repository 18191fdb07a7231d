"""Finding the table in a grid: its header, and the titles, blank rows and notes around it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carpal.cohorts.files.limits import MARGIN, require_shape
from carpal.cohorts.files.table import Column, Table, list_rows
from carpal.cohorts.spellings import MISSING, fold
from carpal.cohorts.units import is_unit
from carpal.errors import UserError

NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median|sd|std|stdev|min|max|count)( \(.*\))?:?")


def find_table(grid: list[pa.Array], lengths: np.ndarray | None = None) -> Table:
    """`lengths` gives the number of cells on each line of a text file."""
    columns = [Column("", pc.utf8_trim_whitespace(cells)) for cells in grid]
    filled = np.sum([column.filled for column in columns], axis=0) if columns else np.zeros(0)
    used = np.flatnonzero(filled)
    if not len(used):
        raise UserError("It is empty.")

    head = _cells(columns, used[:MARGIN])
    first, last, headers = _header(head)
    body, notes = used[last + 1 :], []
    numbers = [float(name) for name in headers if re.fullmatch(r"[0-9]+(\.[0-9]+)?", name)]
    if len(numbers) > 2 and numbers != sorted(set(numbers)):  # visits would rise
        raise UserError("It has no header. Add a first row with the columns' names.")
    if first:
        notes.append(f"The header is row {used[first] + 1}; what stands above it is taken as a title.")

    again = _repeats_of(head[last], columns, body)
    if again.any():
        notes.append(f"The header is repeated in {list_rows(body[again] + 1)}.")
        body = body[~again]
    below = _count_notes(_cells(columns, body[-MARGIN:]), body[-MARGIN:], sum(map(bool, headers)))
    if below:
        notes.append(f"Taken as notes below the table: {list_rows(body[-below:] + 1)}.")
        body = body[:-below]
    require_shape(len(body), len(columns))

    ragged: list[int] = []
    if lengths is not None:
        ragged = _ragged_rows(columns, body, lengths, used[last], headers)
    named = []
    for position, (header, column) in enumerate(zip(headers, columns, strict=True)):
        if header or column.filled[body].any():
            named.append(Column(header or f"Unnamed: {position + 1}", _rows_of(column.cells, body)))
    return Table(tuple(named), body + 1, tuple(notes), tuple(ragged), delimited=lengths is not None)


def _cells(columns: list[Column], rows: np.ndarray) -> list[tuple[str, ...]]:
    return list(zip(*(column.cells.take(rows).tolist() for column in columns), strict=True))


def _rows_of(cells: pa.Array, rows: np.ndarray) -> pa.Array:
    unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return cells[rows[0] : rows[-1] + 1] if unbroken else cells.take(rows)


def _has_number(row: tuple[str, ...]) -> bool:
    return any(NUMBER.fullmatch(cell) for cell in row)


def _header(head: list[tuple[str, ...]]) -> tuple[int, int, list[str]]:
    """The first and last row of the header, and its names. It is the first of the fullest and wordiest rows."""

    def score(row: tuple[str, ...]) -> int:
        cells = [cell for cell in row if cell]
        return len(cells) + sum(not NUMBER.fullmatch(cell) and fold(cell) not in MISSING for cell in cells)

    scores = [score(row) for row in head]
    first = last = scores.index(max(scores))
    names = list(head[first])
    if first and (joined := _two_tiers(head[first - 1], head[first])):
        first, names = first - 1, joined
    elif first + 2 < len(head) and _has_number(head[first + 2]) and (joined := _two_tiers(*head[first : first + 2])):
        last, names = last + 1, joined
    if last + 2 < len(head):
        units = [cell.strip("()[]-") for cell in head[last + 1]]
        # A lone M is a man, not a metre.
        known = sum(is_unit(cell) and len(cell) > 1 for cell in units)
        if not _has_number(head[last + 1]) and (known > sum(map(bool, units)) / 2 or not any(units)):
            last, names = last + 1, [f"{n} ({u})" if u else n for n, u in zip(names, units, strict=True)]
    return first, last, [" ".join(name.split()) for name in names]


def _two_tiers(upper: tuple[str, ...], lower: tuple[str, ...]) -> list[str] | None:
    """Joined names, where the lower row repeats its names under spanning ones: Left (CSA, PB), Right (CSA, PB)."""
    names = [name for name in lower if name]
    if len(set(names)) == len(names) or _has_number(lower) or all(upper) or sum(map(bool, upper)) < 2:
        return None
    spans = [next((cell for cell in upper[at::-1] if cell), "") for at in range(len(upper))]
    joined = [
        f"{span} {name}".strip() if names.count(name) > 1 else name or own
        for span, own, name in zip(spans, upper, lower, strict=True)
    ]
    return joined if len(set(joined) - {""}) == sum(map(bool, joined)) else None


def _repeats_of(header: tuple[str, ...], columns: list[Column], body: np.ndarray) -> np.ndarray:
    same = np.full(len(body), sum(map(bool, header)) > 1 and not _has_number(header))
    for name, column in zip(header, columns, strict=True):
        if name and same.any():
            same &= pc.equal(column.cells, name).to_numpy(zero_copy_only=False)[body]
    return same


def _count_notes(tail: list[tuple[str, ...]], rows: np.ndarray, width: int) -> int:
    """How many of the last rows are notes or summaries. A last patient with few values is neither."""
    count, wordless, prose = 0, True, False
    for back in range(1, len(tail)):
        cells = [cell for cell in tail[-back] if cell]
        # "Median" twice in a column is a nerve.
        if SUMMARY.fullmatch(fold(cells[0])) and sum(cells[0] in row for row in tail) == 1:
            count = back
            continue
        remark = cells[0].startswith(("#", "*")) or len(cells[0].split()) > 3
        if len(cells) > max(width // 2, 1) or width == 1:
            break
        wordless &= remark or not _has_number(tail[-back])
        prose |= any(" " in cell or not cell[-1].isalnum() for cell in cells)
        apart = rows[-back] - rows[-back - 1] > 1
        if (wordless and (prose or apart)) or (apart and len(cells) <= 2 < width // 2):
            count = back
    return count


def _ragged_rows(
    columns: list[Column], body: np.ndarray, lengths: np.ndarray, header_row: int, headers: list[str]
) -> list[int]:
    """The numbers of short rows. Rows that run past the header are refused, since their cells have shifted."""
    width = lengths[header_row]
    shifted = len(body) and (lengths[body] == width + 1).all() and columns[width].filled[body].any()
    if shifted and len(columns[0].text().take(body).unique()) == len(body) and columns[0].cells[body[0]].as_py() == "1":
        headers[:] = ["", *headers[:-1]]  # R writes row numbers with no header above them
        return []
    long = np.zeros(len(body), dtype=bool)
    for column in columns[width:]:
        long |= column.filled[body]
    if long.any():
        raise UserError(
            f"There are more cells than the header's {width} in {list_rows(body[long] + 1)}. "
            "Put quotation marks around values that hold the separator, such as decimal commas."
        )
    named = max(position for position, header in enumerate(headers) if header) + 1
    return (body[lengths[body] < named] + 1).tolist()
