"""From bytes to a table of cells."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from carpal.cohorts.files import limits
from carpal.cohorts.files.opening import open_table
from carpal.cohorts.numbers import NumberReader
from carpal.errors import UserError


def cells(table):
    return {column.header: column.text().tolist() for column in table.columns}


def test_spss_files_from_other_programs(real_data):
    def read(name):
        return {column.header: column for column in open_table(real_data / "formats" / name)[0].columns}

    assert read("haven_labelled-num-na.sav")["VAR00002"].text().tolist() == ["1", ""]
    assert read("haven_umlauts.sav")["var1"].labels["1"] == "the ä umlaut"
    assert list(read("pyreadstat_ordered_category.sav")["Col1"].labels.values()) == ["high", "low", "medium"]
    for name in ("pyreadstat_sample.sav", "pyreadstat_sample.zsav", "pyreadstat_sample_missing.sav"):
        columns = read(name)
        assert columns["mynum"].text().tolist()[:5] == ["1.1", "1.2", "-1000.3", "-1.4", "1000.3"]
        assert columns["mydate"].text().tolist()[:5:4] == ["2018-05-06", ""]
        assert list(columns["myord"].labels.values())[-3:] == ["low", "medium", "high"]
    assert not columns["mynum"].filled[5:].any() and not columns["myord"].filled[5:].any()


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")  # from pandas, the oracle
def test_workbooks_from_other_programs(real_data):
    folder = real_data / "formats"
    for sheet in ("mtcars", "chickwts", "quakes"):
        expected = pd.read_excel(folder / "readxl_datasets.xls", sheet, engine="calamine")
        table, _ = open_table(folder / "readxl_datasets.xls", sheet)
        assert table.headers == list(expected)
        np.testing.assert_array_equal(NumberReader(table).read(table.columns[0]).values, expected.iloc[:, 0])
    for sheet in ("arts", 2):
        table, _ = open_table(folder / "readxl_deaths.xlsx", sheet)
        assert table.headers[:4] == ["Name", "Profession", "Age", "Has kids"]
        assert table.rows.tolist() == list(range(6, 16))
    table, _ = open_table(folder / "readxl_type-me.xlsx", "numeric_coercion")
    numbers = NumberReader(table).read(table.columns[0])
    assert numbers.values[4:6].tolist() == [123456, 123456]
    assert numbers.unreadable.tolist() == [False, True, True, True, False, False, True]
    for sheet, rows in (("logical_coercion", 10), ("date_coercion", 7), ("text_coercion", 6)):
        assert len(open_table(folder / "readxl_type-me.xlsx", sheet)[0]) == rows
    with pytest.raises(UserError, match=r"Several sheets.*mtcars, chickwts, quakes.*--sheet"):
        open_table(folder / "readxl_datasets.xls")
    with pytest.raises(UserError, match="Did you mean 'quakes'"):
        open_table(folder / "readxl_datasets.xls", "quake")


def test_rows_keep_their_numbers_past_titles_gaps_and_line_breaks(upload):
    table, _ = open_table(
        upload('Title\n\na,b,c\n1,"two\nlines",3\n\n,,\n4,x,6\na,b,c\n7,y\n\nTotal,,9\nSee the notes.\n')
    )
    assert cells(table) == {"a": ["1", "4", "7"], "b": ["two\nlines", "x", "y"], "c": ["3", "6", ""]}
    assert (table.rows.tolist(), table.ragged) == ([4, 7, 9], (9,))
    assert "rows 11, 12" in table.notes[-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Age;CSA\nyears;cm²\n50;0,1\n60;0,2\n", {"Age (years)": ["50", "60"], "CSA (cm²)": ["0,1", "0,2"]}),
        ('"a" "b"\n"1" 5 x\n"2" 6 y\n', {"Unnamed: 1": ["1", "2"], "a": ["5", "6"], "b": ["x", "y"]}),
        ("id,x,y,z\n1,2,3,4\nP9,,,\n", {"id": ["1", "P9"], "x": ["2", ""], "y": ["3", ""], "z": ["4", ""]}),
        ("nerve,x\nmedian,1\nulnar,2\nmedian,3\n", {"nerve": ["median", "ulnar", "median"], "x": ["1", "2", "3"]}),
        ("a,b\n$x^{0,~!\n$y_{1,#@\n", {"a": ["$x^{0", "$y_{1"], "b": ["~!", "#@"]}),
    ],
    ids=["units row", "R's row names", "a sparse last patient", "median is a nerve", "symbols"],
)
def test_layouts(upload, text, expected):
    assert cells(open_table(upload(text))[0]) == expected


def test_row_numbers_hold_in_a_file_of_many_blocks(upload):
    rows = [f"{number},{'x' * 200},1" for number in range(3, 30_000)]
    rows[25_000] = "25003,short"
    table, _ = open_table(upload("\n".join(["A title", "row,text,last", *rows, "The end."])))
    assert table.columns[0].text().tolist() == [str(row) for row in table.rows] and table.ragged == (25_003,)


def test_a_cell_merged_over_both_hands_holds_for_both():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "csa"])
        sheet.merge_range(1, 0, 2, 0, "007")
        sheet.write_column(1, 1, [12, 13.5])
    content.seek(0)
    assert cells(open_table(content)[0]) == {"id": ["007", "007"], "csa": ["12", "13.5"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"P1,61,24.5,12\nP2,48,22.0,15\n", "no header"),
        (b"a,b,c\n1,2,3\n4,5,5,6\n7,8,9\n", "more cells than the header's 3 in row 3"),
        (b'a,b,c\n1,2,"x\n4,5,y\n7,8,z\n', "quotation mark in row 2"),
        (b"PK\x03\x04 torn", "cannot be read as Excel"),
        (b"$FL2 torn", "cannot be read as SPSS"),
        (b"PAR1 torn", "cannot be read as Parquet"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
    ],
)
def test_broken_files(upload, content, message):
    with pytest.raises(UserError, match=message):
        open_table(upload(content))


@pytest.mark.parametrize(
    ("column", "other", "expected"),
    [
        (["1,5", "21,094", "−3"], "1", [1.5, 21.094, -3]),
        (["1.718,5", "2.000", "1 234,5"], "1", [1718.5, 2000, 1234.5]),
        (["1,718.5", "2,000", "1e3"], "1", [1718.5, 2000, 1000]),
        (["21,094", "22,100"], "0,5", [21.094, 22.1]),
        (["1,775", "261"], "0.5", [1775, 261]),
        (["1.234", "2"], "1", [1.234, 2]),
        (["1,5", "2.5", "\uff13"], "1", [1.5, 2.5, 3]),
        (["1,234", "2"], "1", None),
        (["1.234", "2"], "0,5", None),
        (["1.234", "2,5"], "1", None),
    ],
)
def test_decimal_marks_are_never_guessed(upload, column, other, expected):
    table, _ = open_table(upload("x;y\n" + "".join(f"{cell};{other}\n" for cell in column)))
    numbers = NumberReader(table).read(table.columns[0])
    if expected:
        assert numbers.values.tolist() == expected
    else:
        assert numbers.unclear[0] and numbers.unreadable[0]
        assert {NumberReader(table, mark).read(table.columns[0]).values[0] for mark in ".,"} == {1.234, 1234}


def test_limits_hold_for_every_format(monkeypatch, upload):
    frame = pd.DataFrame(np.ones((400, 3)), columns=list("abc"))
    workbook = io.BytesIO()
    frame.to_excel(workbook, index=False)
    for what, limit in (("rows", 200), ("columns", 2), ("cells", 500)):
        with monkeypatch.context() as patch:
            patch.setitem(limits.LIMITS, what, limit)
            for source in (frame, *map(upload, (frame.to_csv(index=False), frame.to_parquet(), workbook.getvalue()))):
                with pytest.raises(UserError, match=f"more than {limit} {what}"):
                    open_table(source)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_files_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "long.csv").write_bytes(b"a,b\n" + b"1,2\n" * 5_000_000)
    (tmp_path / "wide.csv").write_bytes((b"1," * 500_000 + b"\n") * 3)
    with (tmp_path / "large.csv").open("wb") as sparse:
        sparse.truncate(3_000_000_000)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 90, "stray")
    packed = zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with packed, packed.open("xl/sharedStrings.xml", "w") as stream:
        for _ in range(101):
            stream.write(bytes(10_000_000))
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)\n"
        "from carpal.cli import main; main(['check', sys.argv[1]])"
    )
    for path in tmp_path.iterdir():
        done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
        assert done.returncode == 1 and "which is the limit" in done.stderr, (path.name, done.stderr)
