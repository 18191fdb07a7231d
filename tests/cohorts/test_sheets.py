import csv
import io

import numpy as np
import openpyxl
import pandas as pd

from carpal.cohorts.sheets import csv_text, workbook_bytes

TEXTS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd", "\t=1", "{=A1}", "http://example.org", "007", "-1.5", "-"]


def test_csv_holds_no_formula_and_numbers_are_untouched():
    table = pd.DataFrame({"=header": TEXTS, "category": pd.Categorical(TEXTS), "number": -1.5})
    header, *rows = csv.reader(io.StringIO(csv_text(table)))
    expected = [f"'{text}" for text in TEXTS[:6]] + TEXTS[6:]
    assert header[0] == "'=header" and rows == [[text, text, "-1.5"] for text in expected]


def test_a_workbook_holds_text_as_it_was_typed():
    table = pd.DataFrame({"=header": TEXTS, "number": [np.nan, np.inf, *range(9)]})
    content = workbook_bytes({"a/b" * 20: table, "A/B" * 20: table})
    book = openpyxl.load_workbook(io.BytesIO(content))
    texts, numbers = book.worksheets[1].columns
    assert [(cell.value, cell.data_type) for cell in texts] == [(text, "s") for text in ["=header", *TEXTS]]
    assert [cell.value for cell in numbers[1:4]] == [None, "inf", 0]
    assert content == workbook_bytes({"a/b" * 20: table, "A/B" * 20: table})
