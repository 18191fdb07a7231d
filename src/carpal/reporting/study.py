"""One study's report and workbook, from its stored results."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import yaml

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.sheets import workbook_bytes
from carpal.reporting import methods
from carpal.reporting.checklist import OPEN, checklist
from carpal.reporting.document import Block, Document, Picture, Points, Section
from carpal.reporting.outline import Item, Part, items_of, outline
from carpal.reporting.tables import tabulate
from carpal.runtime.words import listed

# The verdicts of each summary, with the words that lead each of their lines. The last lead takes any further lines.
_CLASSIFIER: dict[str, tuple[str, ...]] = {
    "performance": ("Performance", "Against regression"),
    "calibration": ("Calibration",),
    "decision": ("Net benefit",),
    "sample_size": ("Sample size",),
}
HEADLINES: dict[str, dict[str, tuple[str, ...]]] = {
    "severity": _CLASSIFIER | {"explanation": ("Inputs",)},
    "diagnosis": _CLASSIFIER | {"inputs": ("Inputs",)},
    "progression": {"change": ("Change",), "forecast": ("Forecasts",), "sample_size": ("Sample size",)},
}
_TITLES = {"severity": "Grading severity", "diagnosis": "Diagnosis", "progression": "Change and forecasts"}
_PAPERS = {"severity": "Diagnostics 2026;16(11):1604"} | dict.fromkeys(
    ("diagnosis", "progression"), "Diagnostics 2023;13(20):3211"
)


def results_needed(study: str) -> list[str]:
    """The catalog names that `study_report` takes as `results`."""
    shown = [item.name for item in items_of(study) if not item.workbook_only]
    return list(dict.fromkeys([*(f"{study}_{name}_verdict" for name in HEADLINES[study]), *shown, f"{study}_bundle"]))


def study_report(cohort: Cohort, method: list[str], provenance: dict[str, Any], results: Mapping[str, Any]) -> Document:
    dictionary, study = cohort.dictionary, cohort.dictionary.study
    saved = results[f"{study}_bundle"].dictionary
    filled = {title: list(_blocks(parts, results)) for title, parts in outline(study).items()}
    assumed = [Points([("Assumptions", "\n".join(cohort.assumptions))])] if cohort.assumptions else []
    contents: dict[str, list[Block]] = {
        "Summary": [Points(list(_summary(cohort, results)))],
        "Participants": [*filled.pop("Participants"), *assumed],
        "Methods": [*method, f"Where a caption names a paper's table or figure, the paper is {_PAPERS[study]}."],
        "Sample size": filled.pop("Sample size"),
        **filled,
        "The saved model": [
            methods.saved_model(saved),
            tabulate(methods.inputs_table(saved), "What the model takes.", most_rows=None),
        ],
        "Provenance": _provenance(provenance),
    }
    sections = [Section(title, blocks) for title, blocks in contents.items() if blocks]
    items = tabulate(checklist([section.title for section in sections]), most_rows=None)
    advice = f"Items marked {OPEN} need what no software can know. The checklist is that of BMJ 2024;385:e078378."
    return Document(
        title=f"{_TITLES[study]}: {'carpal tunnel syndrome' if dictionary.built_in else _subject(cohort)}",
        subtitle=f"Development and internal validation, by carpal {provenance['versions']['carpal']}",
        sections=[*sections, Section("TRIPOD+AI checklist", [advice, items])],
        simulated=cohort.simulated,
    )


def study_workbook(cohort: Cohort, tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Every table, whole and unrounded, behind a sheet of contents."""
    study = cohort.dictionary.study
    filled = [item for item in items_of(study) if item.name in tables and not tables[item.name].empty]
    names = [item.name.removeprefix(f"{study}_").removesuffix("_table") for item in filled]
    contents = pd.DataFrame(
        {"sheet": names, "paper": [item.paper for item in filled], "holds": [item.caption for item in filled]}
    )
    sheets = {"contents": contents} | {name: tables[item.name] for name, item in zip(names, filled, strict=True)}
    if cohort.simulated:  # on every sheet, as one may be copied out alone
        sheets = {name: table.assign(data="simulated") for name, table in sheets.items()}
    return workbook_bytes(sheets)


def _subject(cohort: Cohort) -> str:
    return cohort.dictionary.outcome or listed(measure.name for measure in cohort.dictionary.measures[:3])


def _summary(cohort: Cohort, results: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    study = cohort.dictionary.study
    yield "Data", methods.describe_cohort(cohort)
    for name, leads in HEADLINES[study].items():
        lines = results[f"{study}_{name}_verdict"].split("\n", len(leads) - 1)
        yield from ((lead, line) for lead, line in zip(leads, lines, strict=False) if line)
    yield "Still untested", "All of this is from one cohort. Validate the model on other patients before clinical use."


def _blocks(parts: list[Part], results: Mapping[str, Any]) -> Iterator[Block]:
    """A part with nothing to show is left out, with its text."""
    for part in parts:
        shown = [block for item in part.items if not item.workbook_only for block in _shown(item, results[item.name])]
        if shown or not part.items:
            yield from filter(None, [part.text, *shown])


def _shown(item: Item, result: Any) -> Iterator[Block]:
    caption = f"{item.caption} (The paper's {item.paper}.)" if item.paper else item.caption
    if isinstance(result, str):
        yield from result.splitlines()
    elif isinstance(result, dict):
        yield Picture(result["svg"], result["png"], caption)
    elif result is not None and not result.empty:
        yield tabulate(result, caption, item.columns, item.readable, item.most_rows)


def _provenance(provenance: dict[str, Any]) -> list[Block]:
    facts = {
        "File's SHA-256": provenance["file_sha256"] or "No file: the cohort is simulated.",
        "Cohort's fingerprint": provenance["fingerprint"],
        "Seed": str(provenance["seed"]),
        "Versions": ", ".join(f"{name} {version}" for name, version in provenance["versions"].items()),
    }
    settings = pd.DataFrame(list(_settings(provenance["parameters"])), columns=["section", "settings"])
    return [Points(list(facts.items())), tabulate(settings, "The parameters that ran.", most_rows=None)]


def _settings(section: dict[str, Any], path: str = "") -> Iterator[tuple[str, str]]:
    """One row for the plain values of each section, in the YAML that would set them."""
    if plain := {name: value for name, value in section.items() if not isinstance(value, dict)}:
        yield path, yaml.safe_dump(plain, default_flow_style=True, sort_keys=False, allow_unicode=True).strip()[1:-1]
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{path}.{name}".lstrip("."))
