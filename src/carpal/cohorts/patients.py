"""Which rows belong to one patient, and where they repeat or contradict each other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from carpal.cohorts.dictionary import Layout
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import Finder, key
from carpal.cohorts.queries import KEPT, Findings
from carpal.cohorts.spellings import MISSING

OWN_IDS = [
    *(f"{who}{what}" for who in ("patient", "subject", "participant") for what in ("id", "no", "number", "code", "")),
    *("ptid", "pid", "patid", "subjid", "usubjid", "mrn", "medicalrecordnumber", "hospitalnumber", "hospitalno"),
    "nhsnumber",
]
ID_KEYS = [*OWN_IDS, "studyid", "studyno", "studynumber", "recordid", "caseid", "id"]  # these may number the hands
OF_THE_PATIENT = {"age", "sex", "gender", "bmi", "diabetes"}  # the same for both hands


def id_columns(finder: Finder, declared: Sequence[str], strict: bool = True) -> list[Column]:
    """The declared id, or else a column with a usual name. Unless `strict`, a declared id may be absent."""
    if finder.ignored:  # to ignore an id is to say that it is no input; it still holds a patient together
        finder = Finder(finder.table)
    if declared and (strict or all(finder.matches(Input(name=name, column=name)) for name in declared)):
        return [finder.require(name, "patient") for name in declared]
    return [column for known in ID_KEYS for column in finder.whole.get(known, ()) if column.filled.any()][:1]


def same_rows(parts: Sequence[np.ndarray]) -> np.ndarray:
    """A code for each distinct combination, in order of first appearance. Missing equals missing."""
    codes = np.zeros(len(parts[0]), dtype=np.int64)
    for part in parts:
        own, distinct = pd.factorize(part, use_na_sentinel=False)
        codes, groups = pd.factorize(codes * len(distinct) + own)
        if len(groups) == len(codes):
            break
    return codes


def by_id(columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's patient, and which rows have no id; each of those is a patient of its own."""
    parts, blank = [], np.zeros(len(columns[0].cells), dtype=bool)
    for column in columns:
        if column.numeric:
            parts.append(column.cells)
            blank |= ~column.filled
        else:
            text = pc.utf8_lower(column.cells)
            parts.append(text.dictionary_encode().indices.to_numpy())
            # Marks of two or three letters could be initials.
            marks = [mark for mark in MISSING if mark in ("na", "nan") or not (mark.isalpha() and len(mark) < 4)]
            blank |= pc.is_in(text, pa.array(marks)).to_numpy(zero_copy_only=False)
    return same_rows([*parts, np.where(blank, np.arange(len(blank)), -1)]), blank


def group_rows(
    table: Table,
    ids: Sequence[Column],
    values: Mapping[str, np.ndarray],
    outcome: np.ndarray,
    layout: Layout,
    findings: Findings,
) -> np.ndarray:
    """Each row's patient: by id, else by agreeing in `same_patient`, else by being the same in everything."""
    count, same_patient = len(table), layout.same_patient
    if ids:
        patient, blank = by_id(ids)
        findings.query("no id", KEPT, "taken as a patient of its own", table, blank, ids[0])
        if patient.max() + 1 < count or layout.patient or key(ids[0].header) in OWN_IDS:
            findings.notes.append(f"Patients are told apart by {' and '.join(column.header for column in ids)}.")
            return patient
    if (np.diff(table.rows) == 0).any():
        findings.notes.append("Both sides in one row of the file are one patient.")
        return same_rows([table.rows])
    lead = f"No {ids[0].header} occurs twice, so it may number the rows" if ids else "There is no patient id"
    parts = [values[name] if name in values else _cell_codes(table, name) for name in same_patient]
    if parts and not np.isnan(parts).all(axis=1).any():
        vague = np.isnan(parts).sum(axis=0) > 1
        findings.notes.append(f"{lead}: rows with equal {', '.join(same_patient)} are taken as one patient.")
        return same_rows([*parts, np.where(vague, np.arange(count), -1)])
    patient = same_rows([*values.values(), outcome])
    # Where many rows are equal, the inputs are coarse and it is by chance.
    if not ids and 0.8 * count <= patient.max() + 1 < count:
        findings.notes.append(f"{lead}: rows that are equal throughout are taken as one patient.")
        return patient
    findings.notes.append("Each row is a different patient." if ids else f"{lead}: each row is taken as one patient.")
    return np.arange(count)


def _cell_codes(table: Table, name: str) -> np.ndarray:
    """Of a column that is no input; all missing if there is none."""
    for column in Finder(table).matches(Input(name=name)):
        return np.where(column.filled, column.distinct[0], np.nan)
    return np.full(len(table), np.nan)


def repeated(codes: np.ndarray) -> np.ndarray:
    """Every row whose code occurs more than once."""
    return np.bincount(codes)[codes] > 1


def conflicting(patient: np.ndarray, values: np.ndarray, tolerance: float = 0) -> np.ndarray:
    """The known values of patients whose rows disagree."""
    low, high = np.full((2, patient.max() + 1), np.nan)
    np.fmin.at(low, patient, values)
    np.fmax.at(high, patient, values)
    return ((high - low)[patient] > tolerance) & ~np.isnan(values)


def query_patients(
    table: Table,
    patient: np.ndarray,
    named: bool,
    values: Mapping[str, np.ndarray],
    outcome: np.ndarray,
    findings: Findings,
) -> None:
    if not repeated(patient).any():
        return
    copies = repeated(same_rows([patient, *values.values(), outcome]))
    findings.query("duplicate", KEPT, "equal in every input and the outcome", table, copies)
    for name, column in values.items():
        source = next(iter(findings.sources.get(name, ())), None)
        if named and key(name) in ("side", "hand", "eye"):
            twice = repeated(same_rows([patient, column])) & ~copies & ~np.isnan(column)
            findings.query("duplicate", KEPT, "the patient has this side twice", table, twice, source, name)
        if key(name) in OF_THE_PATIENT:
            # A birthday, or a kilogram, may fall between two examinations.
            differs = conflicting(patient, column, tolerance=key(name) in ("age", "bmi"))
            problem = "differs within one patient" if named else "differs between rows that are taken as one patient"
            findings.query("conflict", KEPT, problem, table, differs, source, name)


def join_redcap_forms(table: Table) -> Table:
    """REDCap gives a repeating form rows of its own. Each takes the other forms' answers from its record's main row."""
    keys = {key(column.header).removeprefix("redcap"): column for column in table.columns}
    form = keys.get("repeatinstrument")
    if form is None or not form.filled.any():
        return table
    repeats = form.filled
    record = same_rows([column.distinct[0] for column in (table.columns[0], keys.get("eventname")) if column])
    main = np.full(record.max() + 1, -1)
    main[record[~repeats]] = np.flatnonzero(~repeats)
    source = np.where(repeats & (main[record] >= 0), main[record], np.arange(len(table)))
    columns = tuple(
        column if column.filled[repeats].any() else replace(column, rows=table.rows).take(source)
        for column in table.columns
    )
    note = "Each row of REDCap's repeating form is joined to its record's other forms."
    return (
        replace(table, columns=columns).take(np.flatnonzero(repeats | ~np.isin(record, record[repeats]))).noting(note)
    )
