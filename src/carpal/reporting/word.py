"""A document as a Word file, with real headings, captions and tables that an author can edit."""

import re
from io import BytesIO
from itertools import pairwise
from typing import Any

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor

from carpal.reporting.document import SIMULATED, Document, Picture, Points, Table

_TEXT_WIDTH = 6.7  # inches
_LINE = 100  # digits across the text at 8 points, with room for a wider font than Arial
_TALLEST_PICTURE = 8.4
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_word(document: Document) -> bytes:
    file = _blank(document)
    if document.simulated:
        file.add_paragraph(SIMULATED, "Simulated")
    file.add_heading(_plain(document.title), 0)
    file.add_paragraph(_plain(document.subtitle))
    for place, section in enumerate(document.numbered(), 1):
        file.add_heading(f"{place}. {_plain(section.title)}")
        for block in section.blocks:
            if isinstance(block, Points):
                for lead, text in block.items:
                    _add_led(file, f"{lead}.", text)
            elif isinstance(block, Picture):
                _add_picture(file, block)
            elif isinstance(block, Table):
                _add_table(file, block)
            else:
                file.add_paragraph(_plain(block)).paragraph_format.keep_with_next = block is section.blocks[0]
    buffer = BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def _blank(document: Document) -> Any:
    """An A4 document with our styles, and a footer that numbers the pages and repeats any warning."""
    file: Any = docx.Document()
    about = file.core_properties
    about.title, about.author, about.comments = _plain(document.title), "", ""
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    for name in ("Simulated", "Cell", "Beside", "Number"):
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    looks = {  # size, space before and after, colour
        "Normal": (10, 0, 6, "222222"),
        "Title": (18, 0, 6, "222222"),
        "Heading 1": (14, 18, 6, "00598C"),
        "Caption": (9, 6, 6, "444444"),
        "Simulated": (10.5, 0, 10, "B34700"),
        **dict.fromkeys(("Cell", "Beside", "Number"), (8, 1.5, 1.5, "222222")),
        "Footer": (8, 0, 0, "5A6068"),
    }
    for name, (size, before, after, colour) in looks.items():
        style = file.styles[name]
        style.font.name, style.font.size, style.font.color.rgb = "Arial", Pt(size), RGBColor.from_string(colour)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1.0
    file.styles["Caption"].font.bold, file.styles["Simulated"].font.bold = False, True
    file.styles["Number"].paragraph_format.alignment = Align.RIGHT
    file.styles["Beside"].paragraph_format.left_indent = Pt(6)  # text that follows a number
    footer = page.footer.paragraphs[0]
    footer.text = f"{'Simulated data. ' if document.simulated else ''}{_plain(document.title)}, page "
    footer._p.append(_element("fldSimple", instr="PAGE"))
    return file


def _add_led(file: Any, lead: str, text: str, style: str | None = None) -> Any:
    paragraph = file.add_paragraph(style=style)
    paragraph.add_run(f"{_plain(lead)} ").bold = True
    paragraph.add_run(_plain(text))
    return paragraph


def _add_picture(file: Any, picture: Picture) -> None:
    paragraph = file.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = Align.CENTER, True
    paragraph.paragraph_format.space_before = Pt(8)
    shape = paragraph.add_run().add_picture(BytesIO(picture.png))
    shrink = min(1, Inches(_TEXT_WIDTH) / shape.width, Inches(_TALLEST_PICTURE) / shape.height)
    shape.width, shape.height = int(shape.width * shrink), int(shape.height * shrink)
    shape._inline.attrib.update({"distL": "0", "distR": "0"})  # LibreOffice otherwise adds a margin
    shape._inline.docPr.set("descr", _plain(picture.caption))
    _add_led(file, picture.number, picture.caption, "Caption")


def _add_table(file: Any, table: Table) -> None:
    if table.caption:
        _add_led(file, table.number, table.caption, "Caption").paragraph_format.keep_with_next = True
    texts = [list(table.cells.columns), *table.cells.to_numpy().tolist()]
    grid = file.add_table(len(texts), len(texts[0]))
    grid.autofit = False
    rules, margins = _element("tblBorders"), _element("tblCellMar")
    for side, colour in (("top", "222222"), ("bottom", "222222"), ("insideH", "DDE1E5")):
        rules.append(_element(side, val="single", sz="6", color=colour))
    margins.extend(_element(side, w="45", type="dxa") for side in ("left", "right"))
    layout = grid._tbl.tblPr.find(qn("w:tblLayout"))  # Word insists on the schema's order
    layout.addprevious(rules)
    layout.addnext(margins)
    widths, size = _layout(texts)
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    # Looking a style up by name for every cell would take most of the time.
    kinds = pairwise([False, *table.aligned()])
    styles = [file.styles["Number" if number else "Beside" if after else "Cell"].style_id for after, number in kinds]
    for place, (row, line) in enumerate(zip(grid.rows, texts, strict=True)):
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit"] if place else ["cantSplit", "tblHeader"]))
        together = place < (len(texts) - 1 if len(texts) <= 19 else 2)  # a short table stays on one page
        for cell, text, width, style in zip(row.cells, line, widths, styles, strict=True):
            cell.width, paragraph = width, cell.paragraphs[0]
            paragraph._p.style = style
            if together:
                paragraph.paragraph_format.keep_with_next = True
            value, _, interval = _plain(text).partition("\n")
            run = paragraph.add_run(value)
            if not place:
                run.bold = True
            if size < 8:
                run.font.size = Pt(size)
            if interval:
                paragraph.add_run(f"\n{interval}").font.size = Pt(size - 1)
    file.add_paragraph(style="Cell")


def _layout(texts: list[list[str]]) -> tuple[list[Inches], float]:
    """Column widths, and the largest type up to 8 points at which no word is broken."""
    columns = list(zip(*texts, strict=True))
    lines = np.array([max(map(_room, "\n".join(cells).split("\n"))) for _, *cells in columns])
    words = np.array([max(map(_room, re.split("[ \n]", " ".join(cells)))) for _, *cells in columns])
    words = words * [0.88 if "\n" in "".join(cells) else 1 for cells in columns]  # an interval is in smaller type
    headers = np.array([1.2 * max(map(_room, header.split(" "))) for header, *_ in columns])  # in bold
    needed = np.maximum(words, headers).clip(2, 30) + 2
    size = float(np.clip(np.floor(16 * _LINE / needed.sum()) / 2, 6, 8))
    # What is left goes first to the columns that need least to hold each cell on one line.
    spare = max(_LINE * 8 / size - needed.sum(), 0)
    wanted = np.maximum(lines + 2 - needed, 0)
    for left, column in zip(range(len(columns), 0, -1), wanted.argsort(), strict=True):
        given = min(wanted[column], spare / left)
        needed[column] += given
        spare -= given
    return [Inches(width) for width in _TEXT_WIDTH * needed / needed.sum()], size


def _room(text: str) -> float:
    """A rough width, in digits: punctuation and thin letters are narrow."""
    return len(text) - 0.5 * sum(map(text.count, " .,()il\xa0"))


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
