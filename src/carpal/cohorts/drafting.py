"""For a table that comes with no dictionary: which study it is, or else a dictionary to start from."""

import re

import numpy as np
import yaml

from carpal.cohorts.categories import read_levels
from carpal.cohorts.columns import ColumnReader
from carpal.cohorts.declaration import STUDIES, declare, recognised
from carpal.cohorts.dictionary import Layout, Study
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.followup import VISIT
from carpal.cohorts.giveaways import giveaways
from carpal.cohorts.inference import infer_input
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import Finder, count_named, words
from carpal.cohorts.patients import by_id, id_columns
from carpal.cohorts.queries import Findings
from carpal.cohorts.selection import MOST_LEVELS, ordered_levels

OUTCOME_WORDS = {"severity", "grade", "stage", "class", "outcome", "diagnosis", "label", "target"}
GROUP_WORDS = {"group", "arm", "treatment", "trt"}


def fit_to_any_study(table: Table) -> int:
    declared = [declare({}, study, alone=False) for study in STUDIES]
    return max(count_named(table, [*each.inputs.values(), *each.measures.values()]) for each in declared)


def study_of_table(table: Table) -> Study | None:
    """The study whose built-in dictionary fits."""
    severity, diagnosis, progression = (declare({}, study, alone=False) for study in STUDIES)
    if severity.outcome and count_named(table, [severity.outcome]) and recognised(table, severity):
        return "severity"
    if diagnosis.outcome and Finder(table).matches(diagnosis.outcome) and count_named(table, diagnosis.inputs.values()):
        return "diagnosis"
    if recognised(table, severity) and not Finder(table).matches(VISIT):
        return "severity"
    return "progression" if recognised(table, progression) else None


def draft_dictionary(table: Table, study: Study | None) -> str:
    """YAML that is valid as it stands. Its guesses are marked."""
    reader = ColumnReader(table, Layout(), Findings())
    ids = id_columns(reader.finder, ())
    patient = by_id(ids)[0] if ids else np.arange(len(table))
    kinds = {column: infer_input(reader, column, patient) for column in table.columns}
    items = {column: kind for column, kind in kinds.items() if isinstance(kind, Input)}

    lines = ["# A draft: check each guess, save it as dictionary.yml, and add `--dictionary dictionary.yml`."]
    follow_up = [] if study in ("severity", "diagnosis") else _follow_up(reader, items, patient)
    named = [column for column in items if OUTCOME_WORDS & set(words(column.header))]
    if study == "progression" or (follow_up and not named):
        lines += follow_up or ["# visit: <header>", "# measures: [<header>]"]
        group = next((c.header for c, item in items.items() if item.levels and GROUP_WORDS & set(words(c.header))), "")
        lines.append(_line("group", group, "a guess") if group else "# group: <header>")
        lines.append("# inputs: [<header>]  # only columns that were known at baseline")
    else:
        lines += _outcome(reader, items, named)
    lines.append(_line("patient", [ids[0].header], "a guess") if ids else "# patient: [<header>]  # if there is an id")
    lines += ["#", f"# {len(table):,} rows. The columns, as they would be inferred:"]
    for column, kind in kinds.items():
        what = describe(kind) if isinstance(kind, Input) else f"not used, {kind}"
        lines.append("#   " + "".join(filter(str.isprintable, f"{column.header}: {what}")))
    return "\n".join(lines + [f"# {note}" for note in table.notes])


def describe(item: Input) -> str:
    if item.levels:
        return f"category ({', '.join(item.levels[:10])}{', ...' * (len(item.levels) > 10)})"
    return f"{item.kind} ({item.unit})" if item.unit else item.kind


def _line(name: str, value: object, comment: str) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6)
    return f"{name}: {text.strip()[1:-1]}  # {comment}"


def _outcome(reader: ColumnReader, items: dict[Column, Input], named: list[Column]) -> list[str]:
    for column in (*named[::-1], *reversed(items)):
        ordered = ordered_levels(column)
        levels = ordered or tuple(
            sorted(items[column].levels, key=lambda level: level.lower() not in ("none", "normal"))
        )
        if 2 <= len(levels) <= MOST_LEVELS:
            break
    else:
        return [
            f"# No column has 2 to {MOST_LEVELS} values.",
            "# outcome: {column: <header>, levels: [<lowest>, <highest>]}",
        ]
    outcome = read_levels(column, Input(name=column.header, kind="category", levels=levels)).values
    known = ~np.isnan(outcome)
    others = {other: item for other, item in items.items() if other is not column}
    values = {item.name: reader.read(item, other)[known] for other, item in others.items()}
    telling = giveaways(list(others.values()), values, outcome[known]) if known.any() else []
    order = "lowest first, or the case last" if ordered else "PUT THE LEVELS IN ORDER: lowest first, or the case last"
    later = "whatever became known only after the outcome"
    return [
        _line("outcome", {"column": column.header, "levels": list(levels)}, f"a guess; {order}"),
        _line("ignore", telling, f"these give the outcome away; add {later}" if telling else later),
    ]


def _follow_up(reader: ColumnReader, items: dict[Column, Input], patient: np.ndarray) -> list[str]:
    numbers = [column.header for column, item in items.items() if not item.levels]
    visits = reader.finder.matches(VISIT)
    if visits and patient.max() + 1 < len(patient):
        measures = [header for header in numbers if header != visits[0].header]
        return [_line("visit", visits[0].header, "a guess"), _line("measures", measures, "keep the repeated ones")]
    series: dict[str, dict[int, str]] = {}
    for header in numbers:
        if numbered := re.fullmatch(r"(.*?[^\W\d_])[\W_]*([0-9]{1,4})", header):
            series.setdefault(numbered[1], {})[int(numbered[2])] = header
    wide = {stem: headers for stem, headers in series.items() if len(headers) > 1}
    return [_line("measures", wide, "a guess: name each measure, and give each visit's real time")] if wide else []
