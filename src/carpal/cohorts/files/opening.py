"""One way in for every format."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pandas as pd

from carpal.cohorts.files import typed
from carpal.cohorts.files.layout import find_table
from carpal.cohorts.files.limits import LIMITS, require_within
from carpal.cohorts.files.table import Table
from carpal.errors import UserError

Source: TypeAlias = str | os.PathLike[str] | BinaryIO | pd.DataFrame  # a stream may have a `name`, for messages

# Told by their first bytes: exports often have the ending of another format.
SIGNATURES = {
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
    b"$FL2": "SPSS",
    b"$FL3": "SPSS",
    b"PAR1": "Parquet",
}


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Lead every message about `source` with its name."""
    try:
        yield
    except UserError as error:
        name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
        if isinstance(name, str | os.PathLike) and not isinstance(source, pd.DataFrame):
            error.args = (f"{Path(name).name or name}: {error}",)
        raise


def open_table(
    source: Source, sheet: str | int | None = None, fit: Callable[[Table], int] = lambda table: 1
) -> tuple[Table, str]:
    """The table and the file's SHA-256. Of several sheets, the one that clearly has the best `fit` is read."""
    if isinstance(source, pd.DataFrame):
        return typed.from_frame(source), ""
    data = _read_bytes(source)
    digest, kind = sha256(data).hexdigest(), SIGNATURES.get(data[:4])
    if kind is None:
        from carpal.cohorts.files.delimited import read_grid

        return find_table(*read_grid(data)), digest
    try:
        if kind == "Excel":
            return _choose_sheet(data, None if sheet in (None, "") else str(sheet), fit), digest
        return (typed.from_spss if kind == "SPSS" else typed.from_parquet)(data), digest
    except (UserError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # three native readers, each with its own errors; a Rust panic is no Exception
        raise UserError(
            f"It cannot be read as {kind}: it is damaged, has a password, or is another kind of file. "
            "Open it in the program that made it and save a copy."
        ) from error


def _read_bytes(source: str | os.PathLike[str] | BinaryIO) -> bytes:
    if not isinstance(source, str | os.PathLike):
        data = source.read(LIMITS["bytes"] + 1)
        require_within(len(data), "bytes")
        return data
    path = Path(source).expanduser()
    try:
        if not path.is_file():
            what = "a folder, not a file" if path.is_dir() else "not there"
            raise UserError(f"The file '{path}' is {what}. Give the path of the table.")
        require_within(path.stat().st_size, "bytes")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"It cannot be opened: {error.strerror}. If Excel has it open, close it there.") from error


def _choose_sheet(data: bytes, sheet: str | None, fit: Callable[[Table], int]) -> Table:
    from carpal.cohorts.files.workbooks import read_sheets

    grids = {name: grid for name, grid in read_sheets(data, sheet) if any("".join(c.tolist()).strip() for c in grid)}
    tables = {name: replace(find_table(grid), sheet=name) for name, grid in grids.items()}
    if not tables:
        raise UserError("It is empty.")
    if len(tables) == 1:
        return next(iter(tables.values()))
    scores = {name: fit(table) for name, table in tables.items()}
    likely = [name for name, score in scores.items() if score > max(scores.values()) / 2] or list(tables)
    likely = [name for name in likely if len(tables[name])] or likely[:1]
    if len(likely) > 1:
        raise UserError(
            f"Several sheets could hold the table: {', '.join(likely)}. "
            f"Choose one with `--sheet`, or with the dictionary line `sheet: {likely[0]}`."
        )
    return tables[likely[0]].noting(f"Of {len(tables)} sheets, '{likely[0]}' has the columns and is read.")
