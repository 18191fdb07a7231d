from io import BytesIO

import docx
import matplotlib
import numpy as np
import pandas as pd
import pytest
from lxml import html
from PIL import Image

from carpal.reporting import style
from carpal.reporting.checklist import OPEN, checklist
from carpal.reporting.document import SIMULATED, Document, Picture, Points, Section
from carpal.reporting.html import to_html
from carpal.reporting.tables import tabulate
from carpal.reporting.word import to_word

MARKUP = '"><script>alert(1)</script> {{ 7 * 7 }} & $\\frac{$'


@style.styled
def drawing():
    drawn, axes = style.figure(1.5, 4)
    axes.bar([MARKUP], [1])
    return style.stamp_simulated(drawn)


@pytest.fixture(scope="module")
def document():
    drawn = drawing()
    picture = Picture(style.render(drawn, "svg"), style.render(drawn, "png"), MARKUP)
    table = tabulate(pd.DataFrame({MARKUP: [MARKUP, "bell\x07"], "accuracy": [0.74123, np.nan]}), MARKUP)
    return Document(MARKUP, [Section(MARKUP, [MARKUP, Points([(MARKUP, MARKUP)]), table, picture, table])], "", True)


def test_html_keeps_text_as_text_and_needs_no_other_file(document):
    page = html.fromstring(to_html(document))
    assert not page.xpath("//script | //link")
    for tag in ("title", "h1", "h2", "dt", "dd", "th", "td", "figcaption"):
        assert MARKUP in page.find(f".//{tag}").text_content()
    assert page.find(".//img").get("alt") == MARKUP
    assert all(link.startswith(("data:", "#")) for _, _, link, _ in page.iterlinks())
    assert page.find(".//main")[0].text == SIMULATED
    assert page.xpath("//figcaption/b/text()") == ["Table 1.", "Figure 1.", "Table 2."]


def test_word_has_real_tables_and_pictures(document):
    file = docx.Document(BytesIO(to_word(document)))
    assert file.paragraphs[0].text == SIMULATED
    cells = [[cell.text for cell in row.cells] for row in file.tables[0].rows]
    assert cells == [[MARKUP, "Accuracy"], [MARKUP, "0.741"], ["bell ", "–"]]
    assert file.inline_shapes[0].width.inches == pytest.approx(4, abs=0.01)


def test_figures_keep_text_repeat_exactly_and_leave_matplotlib_alone():
    before = dict(matplotlib.rcParams)
    svg = style.render(drawing(), "svg")
    assert svg == style.render(drawing(), "svg")
    assert b"&lt;script&gt;" in svg and b"$\\frac{$" in svg and b"Simulated data" in svg
    assert Image.open(BytesIO(style.render(drawing(), "png"))).info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert dict(matplotlib.rcParams) == before


def test_numbers_are_written_for_reading():
    frame = pd.DataFrame(
        {
            "candidate": ["random_forest", "xgboost"],
            "level": ["very_mild", None],
            "rows": [1037, 12],
            "gap": [-0.0001, -0.25671],
            "gap_low": [-0.1, np.nan],
            "gap_high": [0.1, np.nan],
            "p": [0.00001, 0.04567],
            "kept": [True, False],
        }
    )
    cells = tabulate(frame).cells
    assert list(cells.columns) == ["Model", "Level", "Rows", "Gap", "p", "Kept"]
    assert cells.to_numpy().tolist() == [
        ["Random forest", "very_mild", "1,037", "0.000 (−0.100 to 0.100)", "<0.001", "Yes"],
        ["XGBoost", "–", "12", "−0.257", "0.046", "No"],
    ]


def test_a_long_table_says_that_it_is_cut():
    table = tabulate(pd.DataFrame({"n": range(100)}), "Counts.")
    assert len(table.cells) == 80 and "first 80 of 100" in table.caption


def test_the_checklist_claims_only_what_the_report_has():
    items = checklist(["Summary", "Methods"]).set_index("item")
    assert len(items) == 52 and set(items.index.str.extract(r"(\d+)")[0].astype(int)) == set(range(1, 28))
    assert items.loc["12c", ["section", "status"]].tolist() == ["2. Methods", "Reported"]
    assert items.loc[["17", "23a"], "status"].str.startswith(OPEN).all()
