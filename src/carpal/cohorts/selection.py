"""Choosing a cohort's outcome and inputs from a table and what its dictionary declares."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from carpal.cohorts.categories import labels_of
from carpal.cohorts.columns import ColumnReader, line
from carpal.cohorts.declaration import Declaration
from carpal.cohorts.dictionary import Study
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.inference import infer_input, with_absent_flags
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import Finder, key
from carpal.cohorts.queries import quote
from carpal.cohorts.sides import stack_sides
from carpal.cohorts.spellings import MISSING, SIDES, family_of, fold
from carpal.errors import UserError

MOST_LEVELS = 7
FEWEST_PATIENTS = 5  # in a level


def find_outcome(reader: ColumnReader, item: Input) -> Column:
    if (column := reader.find(item, "outcome")) is None:
        name = item.column or item.name
        raise UserError(
            f"It has no column for the outcome, '{name}'. {reader.finder.hint(name)} "
            "Name it with the dictionary line `outcome: {column: <header>}`. "
            "For a table of another kind, `carpal check FILE` drafts a dictionary."
        )
    return column


def require_named(table: Table, declared: Declaration) -> None:
    """A misspelt name would let in the very column that was to be kept out, or part a patient's hands."""
    finder, known = Finder(table), {key(name) for name in (*declared.inputs, *declared.measures)}
    for setting, name in [(s, name) for s in ("ignore", "same_patient") for name in getattr(declared, s)]:
        item = Input(name=name)
        if not (key(name) in known or finder.matches(item)):
            Finder(stack_sides(table, declared.sides, [item])[0]).require(name, setting)


def with_levels(reader: ColumnReader, item: Input, column: Column, study: Study) -> Input:
    """The outcome with its levels: as declared, or in an order that the file itself gives."""
    levels = item.levels or tuple(dict.fromkeys(item.codes.values())) or ordered_levels(column, reader.marks(item))
    if not levels:
        found = [quote(cell) for cell in column.distinct[1] if fold(cell) not in MISSING]
        listed = f"It holds {', '.join(found)}" if len(found) <= MOST_LEVELS else f"It has {len(found):,} values"
        raise UserError(
            f"The order of the outcome '{column.header}' is not known. {listed}. "
            f"List 2 to {MOST_LEVELS} levels, lowest first, in the dictionary line `outcome: {{levels: [...]}}`."
        )
    if not 2 <= len(levels) <= (2 if study == "diagnosis" else MOST_LEVELS):
        allowed = "two, the case last" if study == "diagnosis" else f"2 to {MOST_LEVELS}"
        raise UserError(
            f"The outcome has {len(levels)} levels, and a {study} study takes {allowed}. "
            "The dictionary's `codes` can merge several values into one level."
        )
    return item.model_copy(update={"kind": "category", "levels": levels})


def ordered_levels(column: Column, marks: Collection[str] = ()) -> tuple[str, ...]:
    """The column's values in order, if value labels, whole numbers or usual words give one."""
    cells = {fold(cell): cell for cell in column.distinct[1][:50] if fold(cell) not in (*MISSING, *marks)}
    labels = labels_of(column)
    if labels and all(cell in labels for cell in cells.values()):
        return tuple(dict.fromkeys(label for code, label in labels.items() if fold(code) in cells))
    if all(map(str.isdecimal, cells)):
        return tuple(sorted(cells, key=int)) if len(cells) <= MOST_LEVELS else ()
    family = family_of(cells) or {}
    ordered = family is not SIDES and "male" not in family
    return tuple(cells[text] for spellings in family.values() for text in cells if text in spellings and ordered)


def choose_inputs(
    reader: ColumnReader, declared: Declaration, stock: Collection[str], taken: Sequence[Column], patient: np.ndarray
) -> tuple[list[Input], dict[str, str]]:
    """The inputs, and why each other column is none. `stock` names the built-in inputs, whose kinds are settled."""
    ignored = {key(name) for name in declared.ignore}
    hidden = Finder(replace(reader.table, columns=tuple(c for c in reader.table.columns if c in reader.finder.ignored)))
    items, used = [], set(taken)
    for item in declared.inputs.values():
        if key(item.name) in ignored and not item.column:
            continue
        column = reader.find(item)
        if column is None and hidden.matches(item):
            continue
        if item.column:
            reader.finder.require(item.column, f"inputs.{item.name}.column")
        if column is not None and column in taken:
            raise UserError(f"The column '{column.header}' is the outcome or the id, so it cannot be an input too.")
        if column is not None:
            used.update(reader.finder.matches(item))
            if (item.name not in stock or item.kind == "category") and not (item.levels or item.derive):
                inferred = infer_input(reader, column, patient, item)
                if isinstance(inferred, str):
                    raise UserError(
                        f"The column '{column.header}' is {inferred}. List its `levels`, or remove the input."
                    )
                item = inferred
        items.append(item)

    unused = {column.source: "ignored" for column in hidden.table.columns if column not in taken}
    for column in reader.table.columns:
        if column in used or column in reader.finder.ignored:
            continue
        found = infer_input(reader, column, patient) if declared.infer else "not in the dictionary"
        if isinstance(found, str):
            unused[column.source] = found
        elif found.name not in {item.name for item in items}:
            items.append(found)
    return with_absent_flags(reader, items, stock), unused


def require_levels(item: Input, outcome: np.ndarray, patient: np.ndarray) -> None:
    counts = [len(np.unique(patient[outcome == level])) for level in range(len(item.levels))]
    if min(counts) >= FEWEST_PATIENTS:
        return
    rare = int(np.argmin(counts))
    level, neighbour = item.levels[rare], item.levels[rare - 1 if rare else 1]
    others = ", ".join(other for other in item.levels if other != level)
    merge = f"levels: [{others}], codes: {{{level}: {neighbour}}}" if counts[rare] else f"levels: [{others}]"
    fix = f", or do without it with the dictionary line `{line(item, merge, 'outcome')}`" * (
        sum(map(bool, counts)) > 1 and len(counts) > 2
    )
    tally = ", ".join(f"{name} {count}" for name, count in zip(item.levels, counts, strict=True))
    raise UserError(
        f"Too few patients have '{level}' in the column '{item.name}' ({tally}). "
        f"Validation needs at least {FEWEST_PATIENTS} in each level. Add patients{fix}."
    )
