"""New rows for a fitted model. A bad cell spoils its own row only."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from carpal.cohorts.columns import ColumnReader
from carpal.cohorts.derived import read_inputs, require_inputs, stacked
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.files.opening import Source, naming, open_table
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.followup import read_follow_up
from carpal.cohorts.names import count_named
from carpal.cohorts.patients import id_columns, join_redcap_forms
from carpal.cohorts.queries import STOPS, Findings, quote
from carpal.cohorts.sides import SIDE, stack_sides
from carpal.errors import UserError


@dataclass(frozen=True)
class Problem:
    case: int  # by position
    input: str  # the input's or measure's name; "" for the whole row
    message: str
    stops: bool  # the case cannot be predicted; otherwise its value is merely doubtful


@dataclass(frozen=True, eq=False)
class Cases:
    """One case per row; per side where a row has both; per patient in a follow-up table."""

    matrix: np.ndarray  # NaN for whatever is missing or cannot be used
    course: np.ndarray | None  # progression only: cases x measures x visits
    source_row: np.ndarray
    problems: tuple[Problem, ...]
    assumptions: tuple[str, ...]
    id_columns: tuple[Column, ...]

    def __len__(self) -> int:
        return len(self.matrix)

    @cached_property
    def usable(self) -> np.ndarray:
        usable = np.ones(len(self), dtype=bool)
        usable[[problem.case for problem in self.problems if problem.stops]] = False
        return usable

    @cached_property
    def ids(self) -> pd.DataFrame:
        """The id columns as text, and the side if the table has one. It may have no column."""
        return pd.DataFrame({c.header: c.text().to_pandas() for c in self.id_columns}, index=range(len(self)))


def read_cases(source: Source, dictionary: Dictionary, sheet: str | int | None = None) -> Cases:
    """No outcome is needed. A missing column is refused; a blank one is missing values."""
    items, findings = dictionary.inputs, Findings()
    with naming(source):
        table, _ = open_table(source, sheet, lambda table: count_named(table, (*items, *dictionary.measures)))
        if not len(table):
            raise UserError("It has a header but no rows.")
        table = join_redcap_forms(table)
        reader = ColumnReader(table, dictionary, findings, items)
        if unfound := [
            item for item in dictionary.measures or items if not (item.parts or reader.finder.matches(item))
        ]:
            table, _ = stack_sides(table, dictionary.sides, unfound)

        follow_up, known, rows = None, {}, table
        if dictionary.measures:
            group = next((item for item in items if item.name == dictionary.group), None)
            follow_up = read_follow_up(table, dictionary, dictionary.measures, group, findings, fixed=True)
            known = {item.name: follow_up.course[:, at, 0] for at, item in enumerate(dictionary.measures)}
            rows = follow_up.baseline
        if rows is not reader.table:
            reader = ColumnReader(rows, dictionary, findings, items)
        values = read_inputs(reader, items, known)
        require_inputs(reader, [item for item in items if item.name not in values], fixed=True)

    findings.query_ragged(table)
    return Cases(
        matrix=np.ascontiguousarray(stacked(values, items, len(rows))),
        course=follow_up.course if follow_up else None,
        source_row=rows.rows,
        problems=_problems(findings, table, follow_up.owner if follow_up else None),
        assumptions=(*table.notes, *findings.assumptions()),
        id_columns=(*id_columns(reader.finder, dictionary.patient, strict=False), *reader.finder.matches(SIDE)[:1]),
    )


def _problems(findings: Findings, table: Table, owner: np.ndarray | None) -> tuple[Problem, ...]:
    problems = []
    for query in findings.queries:
        cases = owner[query.positions] if owner is not None and query.table is table else query.positions
        cells = query.column.take(query.positions).text().tolist() if query.column else [""] * len(cases)
        name = query.input or (query.column.header if query.column else "The row")
        ending = f". {query.fix}" if query.kind == "unit" or "dictionary line `bctq" in query.fix else ""
        for case, cell in zip(cases.tolist(), cells, strict=True):
            message = f"{name}{f' is {quote(cell)}' if cell else ''}: {query.problem}{ending}"
            problems.append(Problem(case, query.input, message, query.action == STOPS))
    return tuple(sorted(problems, key=lambda problem: problem.case))
