"""A dictionary as a person writes it, in YAML, alone or as changes to a built-in one."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, get_args

import yaml
from pydantic import Field, ValidationError, model_validator

from carpal.clinical.bctq import ITEMS
from carpal.clinical.inclusion import Criteria
from carpal.cohorts.dictionary import Dictionary, Layout, Study
from carpal.cohorts.files.opening import naming
from carpal.cohorts.files.table import Table
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import count_named, key
from carpal.cohorts.units import factor
from carpal.errors import UserError, suggest
from carpal.runtime.options import describe_faults

STUDIES: tuple[Study, ...] = get_args(Study)
BUILT_IN = Path(__file__).parent / "dictionaries"
LARGEST = 1_000_000  # bytes
Written = str | os.PathLike[str] | Mapping[str, Any]  # a YAML file, or what it would hold


class Declaration(Layout):
    extends: Literal["", "severity", "diagnosis", "progression"] = ""
    sheet: str = ""
    outcome: Input | None = None
    inputs: dict[str, Input] = Field(default_factory=dict)
    measures: dict[str, Input] = Field(default_factory=dict)
    infer: bool = True  # take the columns that are not named here as inputs too
    allow: tuple[str, ...] = ()  # inputs that may tell the outcome exactly
    include: Criteria | None = None
    bctq: Literal["sum", "mean"] = "sum"

    @model_validator(mode="after")
    def _require_sound_rules(self) -> Self:
        for item in (*self.inputs.values(), *self.measures.values()):
            needs = {
                "bctq_sum": ("`items: 11` or 8", item.items in ITEMS.values()),
                "bctq_mean": ("`items: 11` or 8", item.items in ITEMS.values()),
                "cts6": ("six `parts`", len(item.parts) == 6),
                "absent": ("`parts` and `levels: [no, yes]`", item.parts and item.levels == ("no", "yes")),
                "stage": (
                    "one of `parts`, three `levels` and two rising `cutoffs`",
                    (len(item.parts), len(item.levels), len(item.cutoffs)) == (1, 3, 2)
                    and item.cutoffs[0] < item.cutoffs[1],
                ),
            }
            need, met = needs.get(item.derive, ("", True))
            if not met:
                raise ValueError(f"{item.name}: `derive: {item.derive}` needs {need}")
            if item.column_unit and not factor(item.column_unit, item.unit):
                raise ValueError(f"{item.name}: '{item.column_unit}' cannot be converted to {item.unit}")
            if item.kind == "category" and item.derive not in ("", "stage", "absent"):
                raise ValueError(f"{item.name}: what `derive: {item.derive}` gives is a number, not a category")
            if item.levels and (item.kind != "category" or item.name in self.measures):
                raise ValueError(f"{item.name}: a number has no `levels`")
        return self


class _Loader(yaml.BaseLoader):
    """Every scalar stays text, so that no, None and 007 mean what they say."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            names = [name.value for name, _ in node.value]
            twice = next(name for name in mapping if names.count(name) > 1)
            raise yaml.MarkedYAMLError(problem=f"'{twice}' is given twice. Join the two", problem_mark=node.start_mark)
        return mapping


def load(written: Written | None) -> dict[str, Any]:
    """The dictionary's keys, with every short form spelled out."""
    if not written:
        return {}
    if isinstance(written, Mapping):
        return _spelled_out(_as_text(written))
    path = Path(written).expanduser()
    with naming(path):
        try:
            if not path.is_file():
                raise UserError(f"The dictionary '{path}' is not there. `carpal init` writes an example.")
            if path.stat().st_size > LARGEST:
                raise UserError(f"It is over {LARGEST:,} bytes, the limit for a dictionary. Is it the table?")
            content = yaml.load(path.read_bytes(), _Loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UserError(f"Line {line} is not valid YAML: {error.problem}.") from error
        except (yaml.YAMLError, RecursionError, OSError) as error:
            raise UserError("It cannot be read as YAML. Save it as plain text in UTF-8.") from error
        if not isinstance(content, dict | None):
            raise UserError("A dictionary is made of lines such as `patient: [id]`. `carpal init` writes an example.")
        return _spelled_out(content or {})


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_as_text(name): _as_text(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(part) for part in value]
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else "" if value is None else str(value)


def _listed(entry: dict[str, Any], *names: str) -> dict[str, Any]:
    return entry | {name: [entry[name]] for name in names if isinstance(entry.get(name), str)}


def _entry(entry: Any, where: str) -> dict[str, Any]:
    if isinstance(entry, list):
        raise UserError(f"`{where}` takes a column's name, or keys such as {{column: ..., levels: [...]}}.")
    entry = {"column": entry} if isinstance(entry, str) else entry
    return _listed({name: value for name, value in entry.items() if value != ""}, "synonyms", "missing", "parts")


def _spelled_out(given: dict[str, Any]) -> dict[str, Any]:
    keys = {name: value for name, value in given.items() if value != ""}
    keys = _listed(keys, "patient", "same_patient", "ignore", "allow", "missing", "inputs", "measures")
    if "outcome" in keys:
        keys["outcome"] = _entry(keys["outcome"], "outcome")
    for section in {"inputs", "measures"} & set(keys):
        entries = keys[section]
        if isinstance(entries, list):
            if not all(isinstance(name, str) for name in entries):
                raise UserError(f"`{section}` is a list of names, or `name: {{...}}` lines with no dashes.")
            entries = dict.fromkeys(entries, "")
        keys[section] = {name: _entry(entry, f"{section}.{name}") for name, entry in entries.items()}
    for name, entry in keys.get("measures", {}).items():
        if visits := [visit for visit in entry if visit.lstrip("-")[:1].isdigit()]:
            wide = keys.get("wide")
            keys["wide"] = (wide if isinstance(wide, dict) else {}) | {name: {v: entry.pop(v) for v in visits}}
    if keys.get("include") == "paper":
        keys["include"] = {}
    return keys


@cache
def built_in(study: Study) -> dict[str, Any]:
    return load(BUILT_IN / f"{study}.yml") | {"extends": study, "infer": "no"}


def _changed(base: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    if base.get("unit") and "unit" in change:  # the model keeps its unit; the user's is that of her column
        change = {**change, "unit": base["unit"], "column_unit": change["unit"]}
    if "levels" in change and change["levels"] != base.get("levels"):
        base = base | {"codes": {}}
    return base | change


def _extended(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    keys = base | changes
    if "outcome" in base:
        keys["outcome"] = _changed(base["outcome"], changes.get("outcome", {}))
    for section in ("inputs", "measures"):
        keys[section] = dict(base.get(section, {}))
        known = {key(name): name for name in keys[section]}
        for name, change in changes.get(section, {}).items():
            name = name if name in keys[section] else known.get(key(name), name)
            keys[section][name] = _changed(keys[section].get(name, {}), change) | {"optional": "no"}
    return keys


def _validated(keys: dict[str, Any]) -> Declaration:
    def named(name: Any, entry: dict[str, Any]) -> dict[str, Any]:
        if keys.get("bctq") == "mean" and entry.get("derive") == "bctq_sum":
            entry = entry | {"derive": "bctq_mean", "kind": "number", "possible": {"min": 1, "max": 5}}
        return {"name": name, **({"kind": "category"} if entry.get("levels") else {}), **entry}

    keys = keys | {part: {n: named(n, e) | {"name": n} for n, e in keys.get(part, {}).items()} for part in SECTIONS}
    if "outcome" in keys:
        keys["outcome"] = named(keys["outcome"].get("column", ""), keys["outcome"])
    try:
        return Declaration.model_validate(keys)
    except ValidationError as error:
        faults = describe_faults(error).splitlines()[:10]
        raise UserError("\n".join(["The dictionary has faults.", *faults])) from error


SECTIONS = ("inputs", "measures")


def stands_alone(keys: dict[str, Any]) -> bool | None:
    """Whether a dictionary describes another table than a built-in one does; None where only the table can tell."""
    if "extends" in keys or not {"outcome", "measures"} & set(keys):
        return False
    if "column" not in keys.get("outcome", {"column": ""}):
        return False
    return True if "measures" in keys or "levels" in keys["outcome"] else None


def declare(keys: dict[str, Any], study: Study, alone: bool) -> Declaration:
    if study not in STUDIES:
        raise UserError(f"There is no study '{study}'. {suggest(study, STUDIES)}")
    if keys.get("extends", study) != study:
        raise UserError(f"The dictionary says `extends: {keys['extends']}`, but the study is {study}.")
    foreign, own = ("outcome", "measures") if study == "progression" else ("measures", "outcome")
    if foreign in keys:
        raise UserError(f"The dictionary has `{foreign}`, but a {study} study takes `{own}`. Is it another study's?")
    return _validated(keys if alone else _extended(built_in(study), keys))


def adapted(dictionary: Dictionary, written: Written | None) -> Dictionary:
    """A model's dictionary, reading another file's headers, codes and units. What the model takes is unchanged."""
    changes = load(written)
    if not changes:
        return dictionary
    layout = set(Layout.model_fields) - {"visits", "visit_unit", "group"}
    items = {"inputs": dictionary.inputs, "measures": dictionary.measures}
    keys = dictionary.model_dump(include=layout) | {s: {i.name: i.model_dump() for i in items[s]} for s in SECTIONS}
    if dictionary.outcome_column:
        keys["outcome"] = dictionary.outcome_column.model_dump()
    declared = _validated(_extended(keys, changes))

    def reading(item: Input, new: Input | None) -> Input:
        fields = ("column", "synonyms", "column_unit", "codes", "missing")
        if new and not set(new.codes.values()) <= set(item.levels):
            raise UserError(f"The codes of {item.name} must stand for the model's levels: {', '.join(item.levels)}.")
        return item.model_copy(update={name: getattr(new or item, name) for name in fields})

    update = {name: getattr(declared, name) for name in layout}
    update |= {s: tuple(reading(item, getattr(declared, s)[item.name]) for item in items[s]) for s in SECTIONS}
    if dictionary.outcome_column:
        update["outcome_column"] = reading(dictionary.outcome_column, declared.outcome)
    return dictionary.model_copy(update=update)


def recognised(table: Table, declared: Declaration) -> bool:
    """Whether a table has enough of a built-in dictionary's columns to be one of its kind."""
    items = list((declared.measures or declared.inputs).values())
    return count_named(table, items) >= min(6, (len(items) + 1) // 3 if declared.measures else len(items))
