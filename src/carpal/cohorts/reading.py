"""From a clinic's table to a cohort. One reader serves all three studies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from carpal.cohorts import declaration
from carpal.cohorts.assembly import Assembly
from carpal.cohorts.cases import Cases, read_cases
from carpal.cohorts.categories import labels_of
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.declaration import Declaration, Written
from carpal.cohorts.dictionary import Dictionary, Layout, Study
from carpal.cohorts.files.opening import Source, naming, open_table
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import Finder, count_named
from carpal.cohorts.patients import join_redcap_forms
from carpal.cohorts.queries import stop_at
from carpal.cohorts.spellings import MISSING, fold
from carpal.errors import UserError

__all__ = ["Cases", "Reading", "cohort_from_frame", "examine", "read_cases", "read_cohort", "read_column"]


@dataclass(frozen=True, eq=False)
class Reading:
    """How a table was understood, whether or not it can be used."""

    cohort: Cohort
    queries: pd.DataFrame
    columns: dict[str, str]  # input, measure or outcome -> its headers in the file
    refusal: UserError | None  # of the cohort as a whole

    def usable(self) -> Cohort:
        stop_at(self.queries)
        if self.refusal:
            raise self.refusal
        return self.cohort


def read_cohort(
    path: Source, study: Study, dictionary: Written | Dictionary | None = None, sheet: str | int | None = None
) -> Cohort:
    """Read through the built-in dictionary, a user's, or a fitted model's.

    A model's dictionary fixes the inputs, levels and visits, and a level may then be rare or absent.
    """
    reading = examine(path, study, dictionary, sheet)
    with naming(path):
        return reading.usable()


def cohort_from_frame(
    frame: pd.DataFrame, study: Study, dictionary: Written | Dictionary | None = None, simulated: bool = False
) -> Cohort:
    return replace(read_cohort(frame, study, dictionary), simulated=simulated)


def examine(
    source: Source, study: Study, dictionary: Written | Dictionary | None = None, sheet: str | int | None = None
) -> Reading:
    fixed = isinstance(dictionary, Dictionary)
    alone: bool | None
    if isinstance(dictionary, Dictionary):
        keys, alone, declared = {}, True, _declaration_of(dictionary)
    else:
        keys = declaration.load(dictionary)
        alone = declaration.stands_alone(keys)
        with naming(dictionary):
            declared = declaration.declare(keys, study, bool(alone))
    with naming(source):
        table, digest = open_table(source, sheet or declared.sheet, lambda table: count_named(table, _named(declared)))
        if not len(table):
            raise UserError("It has a header but no rows.")
        if alone is None and not declaration.recognised(table, declared):
            declared = declaration.declare(keys, study, alone=True)
        assembly = Assembly(join_redcap_forms(table), study, declared, fixed)
        cohort = assembly.cohort()
    if isinstance(dictionary, Dictionary):
        cohort = replace(cohort, dictionary=dictionary)
    queries = assembly.findings.listing()
    # Text that is no level may be anything, and a cohort holds no free text.
    kept = queries.assign(value=queries["value"].mask(queries["kind"] == "rare", ""))
    cohort = replace(
        cohort, file_sha256=digest, sheet=table.sheet, queries={name: kept[name].tolist() for name in kept}
    )
    sources = assembly.findings.sources
    columns = {name: ", ".join(dict.fromkeys(column.source for column in found)) for name, found in sources.items()}
    return Reading(cohort, queries, columns, assembly.refusal)


def read_column(path: Source, name: str, cohort: Cohort) -> pd.Series:
    """Any column of the cohort's file, as text or NaN, for the cohort's rows."""
    with naming(path):
        table = join_redcap_forms(open_table(path, cohort.sheet)[0])
        finder = Finder(table)
        if (column := finder.find(Input(name=name, column=name))) is None:
            raise UserError(f"It has no column '{name}'. {finder.hint(name)}")
    positions, cells = column.distinct
    labels = labels_of(column)
    texts = pd.Series([None if fold(cell) in MISSING else labels.get(cell, cell) for cell in cells], dtype="str")
    return texts.iloc[positions[table.rows.searchsorted(cohort.source_row)]].reset_index(drop=True).rename(name)


def _named(declared: Declaration) -> Sequence[Input]:
    headers = [*declared.patient, *(header for visits in declared.wide.values() for header in visits.values())]
    outcome = [declared.outcome] if declared.outcome else []
    return [*outcome, *declared.inputs.values(), *declared.measures.values(), *(Input(name=name) for name in headers)]


def _declaration_of(dictionary: Dictionary) -> Declaration:
    outcome = dictionary.outcome_column or Input(name=dictionary.outcome, kind="category", levels=dictionary.levels)
    return Declaration.model_construct(
        **{name: getattr(dictionary, name) for name in Layout.model_fields},
        outcome=None if dictionary.measures else outcome,
        inputs={item.name: item for item in dictionary.inputs},
        measures={item.name: item for item in dictionary.measures},
        infer=False,
    )
