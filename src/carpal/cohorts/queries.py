"""Data queries: what a person should look at in the file, by row and column."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.files.table import Column, Table, list_rows
from carpal.errors import UserError

COLUMNS = ["row", "column", "input", "kind", "value", "problem", "fix", "action"]
STOPS, KEPT, BLANKED, LEFT_OUT = "stops the run", "kept", "read as missing", "left out"


@dataclass(frozen=True, eq=False)
class Query:
    """One thing that is wrong with some cells of one column, or with some whole rows."""

    kind: str  # impossible, unreadable, implausible, outlier, duplicate, conflict, ...
    action: str
    problem: str
    table: Table
    positions: np.ndarray
    column: Column | None = None
    input: str = ""
    fix: str = ""

    def listing(self) -> pd.DataFrame:
        headers: np.ndarray | str
        rows, headers, values = self.table.rows[self.positions], "", ""
        if self.column is not None:
            cells = self.column.take(self.positions)
            rows = rows if cells.rows is None else cells.rows
            headers = cells.header if cells.headers is None else cells.headers
            values = cells.text().tolist()
        content = (rows, headers, self.input, self.kind, values, self.problem, self.fix, self.action)
        return pd.DataFrame(dict(zip(COLUMNS, content, strict=True)))


@dataclass
class Findings:
    """What reading has to tell: its queries, and what it took for granted."""

    queries: list[Query] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)  # taken for granted, by input
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # that the file itself explains, by input
    sources: dict[str, list[Column]] = field(default_factory=dict)  # the columns behind each input

    def query(
        self,
        kind: str,
        action: str,
        problem: str,
        table: Table,
        where: np.ndarray,
        column: Column | None = None,
        input: str = "",
        fix: str = "",
    ) -> None:
        if where.any():
            self.queries.append(Query(kind, action, problem, table, np.flatnonzero(where), column, input, fix))

    def query_ragged(self, table: Table) -> None:
        if table.ragged:
            problem = "fewer cells than the header, so the last columns are blank"
            self.query("short row", KEPT, problem, table, np.isin(table.rows, table.ragged))

    def stop(self) -> None:
        if self.queries:
            stop_at(self.listing())

    def assumptions(self) -> tuple[str, ...]:
        units = ", ".join(f"{name} in {unit}" for name, unit in self.units.items())
        assumed = [f"Where the header names no unit, the dictionary's is assumed: {units}."] if units else []
        return tuple(dict.fromkeys(assumed + self.notes))

    def listing(self) -> pd.DataFrame:
        """One line per cell or row, those that stop the run first."""
        if not self.queries:
            return no_queries()
        listing = pd.concat([query.listing() for query in self.queries]).drop_duplicates()
        return listing.iloc[np.lexsort((listing["row"], listing["action"] != STOPS))].reset_index(drop=True)


def no_queries() -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=int if name == "row" else str) for name in COLUMNS})


class StoppedByQueries(UserError):
    """Values that cannot be right. `queries` is the whole listing, for whoever can save it."""

    queries: pd.DataFrame


def stop_at(queries: pd.DataFrame) -> None:
    stopping = queries[queries["action"] == STOPS]
    if len(stopping):
        error = StoppedByQueries(
            "\n".join(["Some values cannot be used.", *describe_queries(stopping, most=12)])
            + "\n`carpal check FILE --queries queries.xlsx` lists every one in a spreadsheet."
        )
        error.queries = queries
        raise error


def describe_queries(queries: pd.DataFrame, most: int) -> list[str]:
    """One line for each column and problem, with its first rows and values."""
    groups = queries.groupby(["column", "kind", "problem", "fix", "action"], sort=False)
    lines: list[str] = []
    for (column, kind, problem, fix, action), group in groups:
        if len(lines) == most:
            return [*lines, f"- and {groups.ngroups - most:,} more problems."]
        values = [quote(value) for value in group["value"].drop_duplicates().head(8) if value]
        place = f"Column '{column}'" if column else "Whole row"
        cells = f", holding {', '.join(values)}" if values else ""
        end = fix if action == STOPS else f"{action.capitalize()}."
        lines.append(f"- {place}, {list_rows(group['row'].to_numpy())}{cells}: {kind} ({problem}). {end}".rstrip())
    return lines


def quote(cell: str) -> str:
    """A cell for a message, which may be logged: anything as long as a sentence is withheld."""
    return repr(cell) if len(cell) <= 24 and len(cell.split()) <= 3 else "a longer text"


def data_queries(cohort: Cohort) -> pd.DataFrame:
    """The listing for whoever keeps the file. It has patients' values, so it belongs in no report."""
    return pd.DataFrame(cohort.queries) if cohort.queries.get("row") else no_queries()


def count_queries(cohort: Cohort) -> pd.DataFrame:
    """What a report may show: how many queries of each kind, by input."""
    counts = data_queries(cohort).groupby(["input", "kind", "action"], sort=False).size().reset_index(name="count")
    return counts.replace({"input": {"": "whole row"}})
