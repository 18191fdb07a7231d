"""What kind of input an undeclared column is, if it is one at all."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from carpal.cohorts.categories import labels_of
from carpal.cohorts.columns import ColumnReader
from carpal.cohorts.derived import read_inputs, stacked
from carpal.cohorts.dictionary import Layout
from carpal.cohorts.files.table import Column
from carpal.cohorts.files.typed import from_frame
from carpal.cohorts.inputs import NO_YES, Input
from carpal.cohorts.names import key, parse_header, words
from carpal.cohorts.patients import ID_KEYS, conflicting
from carpal.cohorts.queries import Findings
from carpal.cohorts.spellings import FAMILIES, MISSING, fold
from carpal.errors import UserError

MOST_LEVELS = 30
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|\d{1,2}:\d\d|\d{4}-\d\d$|\d{1,2}/\d{4}$"
    r"|(\d{1,2}[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]*\d"
)
# By the header, split into words.
_NOT_INPUTS = {
    "an id or a row number": re.compile(
        r"(.* )?(id|uid|uuid|mrn|ssn|identifier|accession)|no|nr|n°|s no|sr no|sl no|index|index level \d+|rownames?"
        r"|(row|record|case|serial|chart|file|line|obs|observation|hospital|nhs)( (no|nr|num|number))?|unnamed \d+"
    ),
    "a personal detail": re.compile(
        r"((first|last|full|given|family|patient) ?)?names?|surname|initials"
        r"|.*\b(address|e ?mail|phone|postcode|zip)\b.*"
    ),
    "a date": re.compile(r".*\b(date|dob|birthdate|birthday|timestamp|datetime)\b.*"),
    "free text": re.compile(r".*\b(notes?|comments?|remarks?|free text)\b.*"),
    "REDCap's bookkeeping": re.compile(
        r"redcap .*|(.* )?complete|event name|repeat (instrument|instance)|data access group"
    ),
}


def infer_input(
    reader: ColumnReader, column: Column, patient: np.ndarray, declared: Input | None = None
) -> Input | str:
    """The column as an input, or the reason why it is none. What is `declared` of it stands."""
    header = parse_header(column.header)
    item = declared or Input(name=column.header, column=column.header)
    if header.unit and not item.unit:
        item = item.model_copy(
            update={"unit": header.unit, "label": item.label or f"{header.name} {header.remark}".strip()}
        )
    if not declared:
        if key(column.header) in ID_KEYS or column.header == "#":
            return "an id or a row number"
        for reason, pattern in _NOT_INPUTS.items():
            if pattern.fullmatch(" ".join(words(header.name))):
                return reason
    kind = item.kind if "kind" in item.model_fields_set else "category" if item.codes else ""
    if item.codes:
        return item.model_copy(update={"kind": kind, "levels": tuple(dict.fromkeys(item.codes.values()))})

    numbers = reader.numbers.read(column, reader.marks(item) | {"none"}, item.unit)
    known = ~np.isnan(numbers.values)
    whole = (np.rint(numbers.values) == numbers.values).sum() == known.sum()
    # Only ids need every distinct value, and ids are whole.
    distinct = pd.unique(numbers.values[known][: None if whole else 1000])
    count, wordy = (known | numbers.unclear).sum(), (numbers.unreadable & ~numbers.unclear).sum()
    labels = labels_of(column)
    labelled = bool(labels) and len(distinct) <= len(labels) and all(f"{code:g}" in labels for code in distinct)
    # Few numbers beside words are a scale such as 0, 1, 2, 3+. Many are a measurement with slips in it.
    measured = count and not labelled and wordy <= count * (1 if len(distinct) > 10 else 0.03)
    coded = set(distinct[:3]) in ({0, 1}, {1, 2}) and whole and not numbers.absent.any()
    if kind == "category" or not (kind or (measured and not coded) or (declared and not count + wordy)):
        return _category(reader, column, item, patient, bool(declared))
    if not declared:
        if not (numbers.values[known] != distinct[:1]).any() and not numbers.unclear.any() and not numbers.absent.any():
            return "the same in every row"
        head = column.cells[:200].tolist() if whole and len(distinct) >= 20 and not column.numeric else []
        padded = any(cell.startswith("0") and cell.isdecimal() and len(cell) > 2 for cell in head)
        if padded or (whole and _numbers_rows(numbers.values, distinct, patient)):
            return "an id or a row number"
    return item.model_copy(update={"kind": kind or ("integer" if whole else "number")})


def _numbers_rows(values: np.ndarray, distinct: np.ndarray, patient: np.ndarray) -> bool:
    """Whole numbers, one for each row or patient, that count up or are long enough to be a record's number."""
    known = ~np.isnan(values)
    if len(distinct) < 20 or distinct.min() < 0:
        return False
    long = distinct.min() >= 1e5 and len(distinct) >= 0.4 * known.sum()
    if long and (distinct.min() >= 1e6 or distinct.max() < 2 * distinct.min() or len(distinct) >= 0.99 * known.sum()):
        return True
    if len(distinct) < 0.98 * known.sum():
        # With two rows a patient and no declared id, a patient's number still counts up without a gap.
        paired = len(distinct) >= max(0.4 * known.sum(), 30) and (np.diff(distinct) == 1).all()
        per_patient = len(distinct) == len(np.unique(patient[known])) and not conflicting(patient, values).any()
        if not (paired or per_patient):
            return False
    steps = np.diff(distinct)
    # Among so many measurements in so narrow a range, some would have been equal.
    crowded = np.ptp(distinct) < max(1.5 * len(distinct), len(distinct) ** 2 / 20)
    return bool(crowded or (steps > 0).all() or (steps < 0).all())


def _category(reader: ColumnReader, column: Column, item: Input, patient: np.ndarray, declared: bool) -> Input | str:
    positions, cells = column.distinct
    labels, marks = labels_of(column), reader.marks(item)
    dated = sum(bool(_DATE.match(cell.casefold())) for cell in cells[:50]) > len(cells[:50]) / 2
    if dated and not declared:
        return "a date"
    if len(cells) > 10 * MOST_LEVELS:
        return "free text or an id"
    shown = [labels.get(cell) or labels.get(fold(cell)) or cell for cell in cells]
    blanks = MISSING - {"-"} if "+" in cells else MISSING
    spelled = {
        fold(text): text for text, cell in sorted(zip(shown, cells, strict=True), reverse=True) if cell not in marks
    }
    spelled = {text: spelling for text, spelling in spelled.items() if text not in blanks and text not in marks}
    if len(spelled) < 2 - declared:
        return "the same in every row" if spelled else "blank"
    for family in FAMILIES:
        members = [member for member, spellings in family.items() if spellings & spelled.keys()]
        covered = all(text == "-" or any(text in spellings for spellings in family.values()) for text in spelled)
        if covered and len(members) + ("-" in spelled) >= 2 - declared and not all(map(str.isdecimal, spelled)):
            levels = tuple(family) if len(family) == 2 else tuple(members)
            return item.model_copy(update={"kind": "category", "levels": levels})

    # A level is written into bundles and reports, so it must be more than one patient's text.
    texts = pd.Index(list(spelled)).get_indexer([fold(text) for text in shown])[positions]
    pairs = pd.unique(texts[texts >= 0] * (patient.max() + 1) + patient[texts >= 0])
    patients = np.bincount(pairs // (patient.max() + 1), minlength=len(spelled))
    shared = [
        spelling
        for spelling, count in zip(spelled.values(), patients, strict=True)
        if spelling in labels.values() or spelling.isdecimal() or (count > 1 and len(spelling) <= 50)
    ]
    few = len(shared) <= MOST_LEVELS and len(shared) >= len(spelled) / 2
    if not shared or not (few or (declared and len(shared) <= 10 * MOST_LEVELS)):
        return "free text or an id"
    if len(shared) < 2 and not declared:
        return "the same in all but a few rows"
    order = {label: position for position, label in enumerate(labels.values())}
    shared.sort(key=lambda level: (order.get(level, len(order)), [word.zfill(9) for word in words(level)], level))
    other_text = "blank" if len(shared) < len(spelled) else item.other_text
    return item.model_copy(update={"kind": "category", "levels": tuple(shared), "other_text": other_text})


def with_absent_flags(reader: ColumnReader, items: Sequence[Input], known: Collection[str] = ()) -> list[Input]:
    """After each new number that has "NR" cells, a yes/no input that says so: it is a finding, not a gap."""
    flagged = {part for item in items if item.derive == "absent" for part in item.parts}
    result = []
    for item in items:
        result.append(item)
        column = None if item.kind == "category" or item.name in (*flagged, *known) else reader.find(item)
        if column is not None and reader.numbers.read(column, reader.marks(item)).absent.any():
            name = f"{item.name} absent"
            result.append(Input(name=name, kind="category", levels=NO_YES, derive="absent", parts=(item.name,)))
            reader.findings.notes.append(f"An absent response in {item.name} is a finding, held by the input '{name}'.")
    return result


def infer_inputs(frame: pd.DataFrame) -> tuple[Input, ...]:
    """The inputs of a DataFrame that a programmer chose: every column of numbers, and text that makes a category."""
    reader = ColumnReader(from_frame(frame), Layout(), Findings())
    if len(set(reader.table.headers)) < frame.shape[1]:
        raise UserError("Two columns have the same name. Rename one.")
    items = []
    for column in reader.table.columns:
        item: Input | str
        if column.numeric:
            whole = (column.cells[np.isfinite(column.cells)] % 1 == 0).all()
            item = Input(name=column.header, column=column.header, kind="integer" if whole else "number")
        else:
            item = infer_input(reader, column, np.arange(len(frame)))
        if isinstance(item, Input):
            items.append(item)
    return tuple(with_absent_flags(reader, items))


def frame_matrix(frame: pd.DataFrame, inputs: Sequence[Input]) -> np.ndarray:
    """The matrix of a DataFrame's inputs, in any spelling and column order. A level never seen is missing."""
    lenient = [item.model_copy(update={"other_text": "blank"}) if item.levels else item for item in inputs]
    reader = ColumnReader(from_frame(frame), Layout(), Findings(), lenient)
    values = read_inputs(reader, lenient)
    if absent := [item.name for item in inputs if item.name not in values]:
        raise UserError(f"There is no column for {', '.join(absent)}.")
    reader.findings.stop()
    return np.ascontiguousarray(stacked(values, inputs, len(frame)))
