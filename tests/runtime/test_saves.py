"""Atomic saves, and CSV that stays text."""

import csv
from io import StringIO

import pandas as pd
import pytest

from carpal.runtime.csv import as_csv
from carpal.runtime.files import replacing


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(RuntimeError), replacing(path) as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+A1", "-2+B3", " =A1", "\t=A1", "-1+1\n=A1"])
def test_formulas_become_text_in_cells_and_headers(text, dtype):
    written = as_csv(pd.DataFrame({text: pd.Series([text], dtype=dtype)}))
    assert list(csv.reader(StringIO(written))) == [[f"'{text}"], [f"'{text}"]]


def test_numbers_and_intervals_are_left_alone():
    table = pd.DataFrame({"a": [-1.5, None], "b": ["-0.3 (-0.5 to -0.1)", "-"]})
    assert as_csv(table) == "a,b\n-1.5,-0.3 (-0.5 to -0.1)\n,-\n"
