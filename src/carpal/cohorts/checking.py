"""How a file was understood, in words."""

from pathlib import Path
from typing import Any, cast

import numpy as np

from carpal.cohorts.declaration import STUDIES, load
from carpal.cohorts.dictionary import Study
from carpal.cohorts.drafting import describe, draft_dictionary, fit_to_any_study, study_of_table
from carpal.cohorts.files.opening import naming, open_table
from carpal.cohorts.queries import STOPS, describe_queries
from carpal.cohorts.reading import Reading, examine
from carpal.errors import UserError


def read_or_draft(file: Path, study: str | None, dictionary: Path | None, sheet: str | None) -> Reading | str:
    """The file as the study that fits would read it; or a draft dictionary, if it has none and needs one."""
    keys, chosen = load(dictionary), cast(Study | None, study)
    if not (chosen := chosen or _study_of(keys)) or not keys:
        with naming(file):
            table, _ = open_table(file, sheet or keys.get("sheet"), fit_to_any_study)
            if not len(table):
                raise UserError("It has a header but no rows.")
        fitting = study_of_table(table)
        if not keys and not fitting:
            return draft_dictionary(table, chosen)
        chosen = chosen or fitting or "severity"
    return examine(file, chosen, dictionary, sheet)


def refusal_of(reading: Reading) -> str:
    if stopping := (reading.queries["action"] == STOPS).sum():
        return f"{stopping:,} of the queries above would stop a run. `--queries queries.xlsx` lists them all."
    return str(reading.refusal or "")


def _study_of(keys: dict[str, Any]) -> Study | None:
    if keys.get("extends") in STUDIES:
        return cast(Study, keys["extends"])
    if "measures" in keys:
        return "progression"
    levels = keys.get("outcome", {}).get("levels")
    return None if not levels else "diagnosis" if len(levels) == 2 else "severity"


def account_of(reading: Reading) -> list[str]:
    cohort, dictionary = reading.cohort, reading.cohort.dictionary
    lines = [f"Study: {dictionary.study}", f"Rows: {len(cohort):,} of {cohort.patients:,} patients"]
    lines += [f"  left out, {why}: {count:,}" for why, count in cohort.flow.items() if why not in ("read", "analysed")]
    if dictionary.levels:
        counts = np.bincount(cohort.outcome, minlength=len(dictionary.levels))
        tally = ", ".join(f"{level} {count:,}" for level, count in zip(dictionary.levels, counts, strict=True))
        lines.append(f"Outcome: '{reading.columns[dictionary.outcome]}', with {tally}")
    for position, item in enumerate(dictionary.measures):
        seen = (~np.isnan(cohort.outcome[:, position])).sum(axis=0)
        tally = ", ".join(f"{count:,} at {visit:g}" for visit, count in zip(dictionary.visits, seen, strict=True))
        lines.append(
            f"Measure: {item.title}, from '{reading.columns[item.name]}', with {tally} {dictionary.visit_unit}".rstrip()
        )

    rows: list[tuple[str, ...]] = [("Input", "Column", "Kind", "Missing", "Values")]
    for item, values in zip(dictionary.inputs, cohort.matrix.T, strict=True):
        known = values[~np.isnan(values)]
        if item.levels:
            counts = np.bincount(known.astype(int), minlength=len(item.levels))
            summary = ", ".join(f"{level} {count:,}" for level, count in zip(item.levels, counts, strict=True))
        else:
            summary = f"{known.min():.4g} to {known.max():.4g}, median {np.median(known):.4g}" if len(known) else ""
        source = reading.columns.get(item.name, "(worked out)")
        kind = "category" if item.levels else describe(item)
        rows.append((item.name, _short(source, 32), kind, f"{len(values) - len(known):,}", _short(summary, 70)))
    lines += ["", *aligned(rows)] if dictionary.inputs else []
    lines += ["", "Assumed:", *(f"- {note}" for note in cohort.assumptions)]
    return [*lines, "", f"Data queries: {len(reading.queries):,}", *describe_queries(reading.queries, most=30)]


def aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
