"""Sources whose columns come named and typed: DataFrames, Parquet and SPSS."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from carpal.cohorts.files.limits import require_shape, require_within
from carpal.cohorts.files.table import Column, Table, spell


def from_frame(frame: pd.DataFrame) -> Table:
    """Rows are numbered from 1."""
    require_shape(*frame.shape)
    columns = tuple(_column(spell(header).strip(), values) for header, values in frame.items())
    return Table(columns, np.arange(1, len(frame) + 1))


def _column(header: str, values: pd.Series) -> Column:
    dtype = values.dtype
    if dtype.kind in "fiu":
        numbers = values.to_numpy(float) if isinstance(dtype, np.dtype) else values.to_numpy(float, na_value=np.nan)
        if dtype.kind == "f" and dtype.itemsize == 4:  # the number that was typed, not its nearest single
            numbers = pa.array(numbers.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()
        if dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():  # longer ids would merge as floats
            return Column(header, numbers)
    if isinstance(dtype, pd.StringDtype) and len(values) > 100:
        cells = pc.utf8_trim_whitespace(pa.chunked_array(pa.array(values)).combine_chunks().cast(pa.string()))
        return Column(header, cells.fill_null(""))
    texts = ["" if value is pd.NA or value is pd.NaT else spell(value).strip() for value in values.array]
    order = [spell(level).strip() for level in dtype.categories] if isinstance(dtype, pd.CategoricalDtype) else []
    return Column(header, pa.array(texts, pa.string()), {level: level for level in order})


def from_parquet(data: bytes) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    require_shape(about.num_rows, about.num_columns)
    require_within(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), "bytes when unpacked")
    # An index that pandas stored is a column like any other: it may be the id.
    return from_frame(file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True))


def from_spss(data: bytes) -> Table:
    """Declared missing values are blank, and value labels keep the order of their codes."""
    import pyreadstat

    _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True)
    require_shape(about.number_rows or 0, about.number_columns or 0)
    frame, about = pyreadstat.read_sav(io.BytesIO(data))
    table = from_frame(frame)
    columns = []
    for column in table.columns:
        labels = sorted(about.variable_value_labels.get(column.header, {}).items())
        alias = about.column_names_to_labels.get(column.header) or ""
        columns.append(replace(column, labels={spell(code): label.strip() for code, label in labels}, alias=alias))
    return replace(table, columns=tuple(columns))
