"""A follow-up table, with one row per visit or per patient, to each patient's course."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from carpal.cohorts.categories import labels_of
from carpal.cohorts.columns import ColumnReader
from carpal.cohorts.derived import read_inputs, require_inputs
from carpal.cohorts.dictionary import Layout
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import key, parse_header, unit_of
from carpal.cohorts.patients import by_id, conflicting, id_columns, repeated, same_rows
from carpal.cohorts.queries import LEFT_OUT, STOPS, Findings
from carpal.cohorts.sides import SIDE
from carpal.cohorts.units import standard
from carpal.cohorts.visits import Visit, settle, visit_of_cell, visit_of_header
from carpal.errors import UserError

VISIT = Input(
    name="Visit",
    synonyms=(
        *("time", "time point", "follow-up", "follow-up time", "visit number", "redcap_event_name", "event name"),
        *(
            f"{lead}{unit}{plural}"
            for lead in ("", "visit ")
            for unit in ("month", "week", "day")
            for plural in ("", "s")
        ),
    ),
)


@dataclass(frozen=True)
class FollowUp:
    """One course per patient, or per hand where the table tells sides apart."""

    measures: tuple[Input, ...]
    visits: tuple[float, ...]
    visit_unit: str
    course: np.ndarray  # courses x measures x visits
    patient: np.ndarray
    baseline: Table  # a row for each course, with what was known at the first visit
    table: Table  # the rows of the file, and
    owner: np.ndarray  # the course that each belongs to


def read_follow_up(
    table: Table, layout: Layout, measures: Sequence[Input], group: Input | None, findings: Findings, fixed: bool
) -> FollowUp:
    """A `fixed` layout is a fitted model's: its visits and measures stand, whichever shape this table has."""
    reader = ColumnReader(table, layout, findings, measures)
    ids = id_columns(reader.finder, layout.patient, strict=not fixed)
    patient, nameless = by_id(ids) if ids else (same_rows([table.rows]), np.zeros(len(table), dtype=bool))
    side = next(iter(reader.finder.matches(SIDE)), None)
    owner = patient
    if side is not None and repeated(patient).any():
        sides = ColumnReader(table, layout, Findings()).read(SIDE, side)
        owner = same_rows([patient, np.where(conflicting(patient, sides), sides, -1)])
        if owner.max() > patient.max():
            findings.sources["(hand)"] = [side]
            findings.notes.append(f"'{side.header}' tells a patient's two hands apart, and each is followed by itself.")

    mapped = [name for visits in layout.wide.values() for name in visits.values()]
    wide = bool(mapped) and (not fixed or any(reader.finder.matches(Input(name=name)) for name in mapped))
    if layout.visit and not fixed:
        visit: Column | None = reader.finder.require(layout.visit, "visit")
    else:
        visit = None if wide else reader.finder.find(VISIT.model_copy(update={"column": layout.visit}), "visit: @")
        # With one row per patient, a column such as "Months" is something else.
        if not repeated(owner).any() and not any(map(reader.finder.matches, measures)):
            visit = None if any(key(item.name) + "0" in reader.finder.whole for item in measures) else visit
    if visit is None:
        fix = "Remove the extra rows. If the table has one row per visit, add the dictionary line `visit: <header>`."
        findings.query("duplicate", STOPS, "the patient has several rows", table, repeated(owner), fix=fix)
        return _read_wide(reader, measures, patient, wide, fixed)
    if not ids:
        raise UserError(
            "With one row per visit it needs a patient id. Name it with the dictionary line `patient: [...]`."
        )
    findings.sources[VISIT.name] = [visit]
    findings.query("no id", STOPS, "a visit needs its patient", table, nameless, ids[0], fix="Fill in the id.")
    return _read_long(reader, measures, group, visit, patient, owner, fixed)


def _kept(reader: ColumnReader, measures: Sequence[Input], found: set[str], fixed: bool) -> tuple[Input, ...]:
    needed = [item for item in measures if item.name not in found and (fixed or not item.optional)]
    require_inputs(reader, needed if found else needed or measures, fixed, "measures")
    return tuple(item for item in measures if item.name in found)


def _read_long(
    reader: ColumnReader,
    measures: Sequence[Input],
    group: Input | None,
    column: Column,
    patient: np.ndarray,
    owner: np.ndarray,
    fixed: bool,
) -> FollowUp:
    table, layout, findings = reader.table, reader.layout, reader.findings
    values = read_inputs(reader, measures, section="measures")
    measures = _kept(reader, measures, set(values), fixed)
    readings = np.column_stack([values[item.name] for item in measures])
    measured = ~np.isnan(readings).all(axis=1)

    positions, cells = column.distinct
    labels, name = labels_of(column), parse_header(column.header).name
    unit = standard(unit_of(column), "months") or standard(name, "months")
    parsed = [
        visit_of_cell(labels.get(cell, cell), unit, layout) or visit_of_cell(cell, unit, layout)
        for cell in cells[:1000]
    ]
    used = [at for at in np.unique(positions[measured]) if at < len(parsed) and parsed[at]]
    times, visits, visit_unit = settle([visit for at in used if (visit := parsed[at])], layout, fixed)
    slot = np.full(len(cells), -2)  # -1 is a visit that the model does not know, and -2 no visit at all
    slot[used] = [visits.index(time) if time in visits else -1 for time in times]
    slot = slot[positions]
    fix = "Correct the cells, or give their times with the dictionary line `visit_codes: {<cell>: <time>}`."
    findings.query("unknown", STOPS, "not a visit", table, measured & (slot == -2), column, fix=fix)
    findings.query("other visit", LEFT_OUT, "not one of the model's visits", table, measured & (slot == -1), column)

    # Rows may share a visit if they hold different measures, as REDCap's forms do.
    course = np.full((owner.max() + 1, len(measures), len(visits)), np.nan)
    twice = np.zeros(len(table), dtype=bool)
    for position, measure in enumerate(readings.T):
        rows = np.flatnonzero(~np.isnan(measure) & (slot >= 0))
        course[owner[rows], position, slot[rows]] = measure[rows]
        twice[rows] |= repeated(owner[rows] * len(visits) + slot[rows])
    fix = "Keep one row for each. If ids repeat between sites, add the dictionary line `patient: [site, id]`."
    findings.query("duplicate", STOPS, "the patient has this visit more than once", table, twice, column, fix=fix)

    # Only the first visit, and REDCap's enrolment before it, may supply inputs: later rows know the future.
    enrolment = np.array([cell.casefold().startswith(("enrol", "screen")) for cell in cells], dtype=bool)[positions]
    early = (slot == 0) | (enrolment & ~measured)
    anytime = [*id_columns(reader.finder, layout.patient, strict=False), *reader.finder.matches(SIDE)]
    if group and (groups := reader.find(group)) is not None and not group.derive:
        anytime.append(groups)  # an arm is given once, on whichever row
        codes = np.where(groups.filled, groups.distinct[0], np.nan)
        if group.levels:
            codes = ColumnReader(table, layout, Findings()).read(group, groups)
        fix = "A group holds for all of a patient's visits: correct the cells."
        differs = conflicting(owner, codes)
        findings.query("conflict", STOPS, "differs within one patient", table, differs, groups, group.name, fix)
    first = np.unique(owner, return_index=True)[1]
    columns = tuple(
        _first_filled(c, table, owner, first, early | (c in anytime)) for c in table.columns if c is not column
    )
    baseline = replace(table, columns=columns, rows=table.rows[first])
    return FollowUp(measures, visits, visit_unit, course, patient[first], baseline, table, owner)


def _first_filled(column: Column, table: Table, owner: np.ndarray, first: np.ndarray, allowed: np.ndarray) -> Column:
    """For each course, its first filled cell among the `allowed` rows, or a blank."""
    rows = np.flatnonzero(allowed & column.filled)[::-1]
    source, known = first.copy(), np.zeros(len(first), dtype=bool)
    source[owner[rows]], known[owner[rows]] = rows, True
    return replace(column, rows=table.rows if column.rows is None else column.rows).take(source).blanked(~known)


def _read_wide(
    reader: ColumnReader, measures: Sequence[Input], patient: np.ndarray, mapped: bool, fixed: bool
) -> FollowUp:
    table, layout, findings = reader.table, reader.layout, reader.findings
    timed: list[tuple[Visit, Column]] = []
    taken = set()
    for name, headers in layout.wide.items() if mapped else ():
        for time, header in headers.items():
            if fixed and not reader.finder.matches(Input(name=header)):
                continue  # a visit that is still to come
            column = reader.finder.require(header, "measures")
            unit = parse_header(column.header).unit
            timed.append((Visit(header, time, timed=True), column.renamed(f"{name} ({unit})" if unit else name)))
            taken.add(column)
    untimed = []
    guessed = [item for item in measures if not (mapped and item.name in layout.wide)]
    for column in table.columns:
        if column in taken or column in reader.finder.ignored:
            continue
        own = any(column.header in (item.name, item.header) for item in measures)
        if not own and (found := visit_of_header(column.header, layout)):
            timed.append((found[0], column.renamed(found[1])))
        else:
            untimed.append(column)

    by_visit: dict[Visit, list[Column]] = {Visit("", 0, timed=True): list(untimed)} if guessed else {}
    for visit, column in timed:
        same = Visit("", 0, timed=True) if visit.number == 0 else replace(visit, text="")
        by_visit.setdefault(same, []).append(column)
    read = {}
    for visit, columns in by_visit.items():
        part = ColumnReader(replace(table, columns=tuple(columns)), layout, findings, measures)
        declared = [item for item in measures if visit.timed and visit.number in layout.wide.get(item.name, ())]
        if values := read_inputs(part, [m for m in measures if m in guessed or m in declared], section="measures"):
            read[visit] = values
    measures = _kept(reader, measures, {name for values in read.values() for name in values}, fixed)
    times, visits, visit_unit = settle(list(read), layout, fixed)

    course = np.full((len(table), len(measures), len(visits)), np.nan)
    seen = set()
    for time, values in zip(times, read.values(), strict=True):
        if time not in visits:
            findings.notes.append(f"The visit at {time:g} {visit_unit} is not one of the model's, and is not used.")
            continue
        for position, item in enumerate(measures):
            if item.name in values:
                if (item.name, time) in seen:
                    raise UserError(f"Two columns hold {item.name} at visit {time:g}. List one under `ignore`.")
                seen.add((item.name, time))
                course[:, position, visits.index(time)] = values[item.name]
    # An input may be named for the baseline (BMI_0), or have a number in its own name.
    early = [column for visit, column in timed if visit.number == 0]
    others = [column for column in table.columns if column not in taken]
    baseline = replace(table, columns=(*others, *early))
    return FollowUp(measures, visits, visit_unit, course, patient, baseline, table, np.arange(len(table)))
