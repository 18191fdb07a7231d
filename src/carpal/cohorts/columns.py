"""Reading an input from its column: units converted, codes resolved, and every doubtful cell queried."""

import re
from collections.abc import Sequence

import numpy as np

from carpal.cohorts.categories import read_levels
from carpal.cohorts.dictionary import Layout
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.inputs import NO_YES, Input
from carpal.cohorts.names import Finder, key, keys_of, parse_header, unit_of
from carpal.cohorts.numbers import NumberReader
from carpal.cohorts.queries import BLANKED, KEPT, STOPS, Findings, quote
from carpal.cohorts.spellings import fold
from carpal.cohorts.units import alternatives, factor
from carpal.errors import UserError

ENOUGH_FOR_A_MEDIAN = 20
_RANGE = re.compile(r"([\d.]+ ?(-|–|to) ?[\d.]+)?")


class ColumnReader:
    """The inputs of one table. What it has to say goes to `findings`."""

    def __init__(self, table: Table, layout: Layout, findings: Findings, items: Sequence[Input] = ()) -> None:
        self.table, self.layout, self.findings = table, layout, findings
        self.finder = Finder(table)
        if ignored := [c for name in layout.ignore for c in self.finder.matches(Input(name=name, column=name))]:
            self.finder = Finder(table, ignored)
        self.numbers = NumberReader(table, layout.decimal)
        self.absent: dict[str, np.ndarray] = {}
        self.expect(items)

    def expect(self, items: Sequence[Input]) -> None:
        self.claimed = {item.column or item.name for item in items}  # no synonym takes another input's own column
        self.flagged = {part for item in items if item.derive == "absent" for part in item.parts}

    def find(self, item: Input, section: str = "inputs") -> Column | None:
        return self.finder.find(item, line(item, "column: @", section), self.claimed)

    def marks(self, item: Input) -> set[str]:
        return {fold(mark) for mark in (*self.layout.missing, *item.missing)}

    def read(self, item: Input, column: Column, section: str = "inputs") -> np.ndarray:
        """Floats, with NaN for whatever is missing or cannot be used."""
        self.findings.sources.setdefault(item.name, []).append(column)
        header = parse_header(column.header)
        if header.remark and not (item.column or header.legend) and header.keys.isdisjoint(keys_of(item)):
            self.findings.notes.append(f"'{column.header}' is read as {item.name}.")
        read = self._category if item.kind == "category" else self._number
        return read(item, column, section)

    def _category(self, item: Input, column: Column, section: str) -> np.ndarray:
        if item.derive == "absent":
            item = item.model_copy(update={"codes": {"absent": "yes", "present": "no"} | item.codes})
        levels = read_levels(column, item, self.marks(item), ordered=section == "outcome")
        self.findings.codes[item.name] = levels.labelled
        if levels.assumed:
            usual = item.levels == NO_YES and levels.assumed.items() <= {("0", "no"), ("1", "yes")}
            codes = ", ".join(f"{code} is {level}" for code, level in levels.assumed.items())
            self.findings.notes.append(
                "In yes/no columns, 0 is no and 1 is yes." if usual else f"{item.name}: {codes}."
            )
        if not levels.unknown:
            return levels.values
        if item.other_text == "blank":
            problem = "not one of the levels, which are the values that two or more patients share"
            self.findings.query("rare", BLANKED, problem, self.table, levels.unreadable, column, item.name)
            return levels.values
        numbered = all(text.isdecimal() for text in levels.unknown) and len(levels.unknown) <= len(item.levels)
        codes = ", ".join(f"{text if numbered else quote(text)}: <level>" for text in levels.unknown[:7])
        settles = line(item, f"codes: {{{codes}}}", section)
        fix = f"Correct the cells, or say what they mean with the dictionary line `{settles}`."
        problem = f"not one of {', '.join(item.levels)}"
        self.findings.query("unknown", STOPS, problem, self.table, levels.unreadable, column, item.name, fix)
        return levels.values

    def _number(self, item: Input, column: Column, section: str) -> np.ndarray:
        def query(kind: str, action: str, problem: str, where: np.ndarray, fix: str = "") -> None:
            self.findings.query(kind, action, problem, self.table, where, column, item.name, fix)

        unit, said = self._unit(item, column, section)
        marks = self.marks(item)
        if not (item.possible and item.possible.min == 0):  # where 0 is a value, "none" may be it
            marks.add("none")
        numbers = self.numbers.read(column, marks, unit)
        values = numbers.values
        if unit != item.unit and (size := factor(unit, item.unit)) != 1:
            values = np.round(values * size, 9)
            self.findings.notes.append(f"{item.name} is converted from {unit} to {item.unit}.")

        if numbers.unreadable.any():
            fix = 'Say which with the dictionary line `decimal: ","` or `decimal: "."`.'
            query("unreadable", STOPS, "the mark may be decimal or stand for thousands", numbers.unclear, fix)
            fix = "Correct the cells, or list marks for a missing value in the dictionary line `missing: [...]`."
            query("unreadable", STOPS, "not a number", numbers.unreadable & ~numbers.unclear, fix)
        if item.name in self.flagged:
            self.absent[item.name] = numbers.absent
        else:
            fix = "If it stands for 'not recorded', add the dictionary line `missing: [NR]`."
            query("unreadable", STOPS, f"an absent response, which {item.name} cannot have", numbers.absent, fix)

        if not said and (other := _likelier_unit(item, values)):
            fix = (
                f"Put the unit in the header, or add the dictionary line `{line(item, f'unit: {other}', section)}` "
                f"(or `unit: {item.unit}`, if that is right)."
            )
            query("unit", STOPS, f"the values look like {other}, not {item.unit}", ~np.isnan(values), fix)
            return np.full(len(values), np.nan)
        if item.possible and (impossible := item.possible.excludes(values)).any():
            problem = f"must be {item.possible} {item.unit}".rstrip()
            query("impossible", STOPS, problem, impossible, _fix_impossible(item, values, impossible))
            values = np.where(impossible, np.nan, values)
        if item.plausible:
            query(
                "implausible", KEPT, f"usually {item.plausible} {item.unit}".rstrip(), item.plausible.excludes(values)
            )
        return values

    def _unit(self, item: Input, column: Column, section: str) -> tuple[str, bool]:
        """The column's unit, and whether the header or the dictionary says so."""
        if not item.unit:
            return "", True
        header, unit = parse_header(column.header), unit_of(column)
        if unit and factor(unit, item.unit):
            return unit, True
        named = item.column_unit or column.header in (item.column, item.name, item.header)
        # An unknown remark may be a unit, or another site: CSA (forearm).
        known = header.keys & keys_of(item) or key(header.remark) in keys_of(item) or _RANGE.fullmatch(header.remark)
        if not named and alternatives(item.unit) and (header.unit or not known):
            raise UserError(
                f"The column '{column.header}' may not be {item.name} in {item.unit}. If it is, add the dictionary "
                f"line `{line(item, f'unit: {item.unit}', section)}`, or give its real unit there."
            )
        if not item.column_unit and alternatives(item.unit):
            self.findings.units[item.name] = item.unit
        elif item.column_unit == item.unit:
            self.findings.units.pop(item.name, None)
        return item.column_unit or item.unit, bool(item.column_unit)


def line(item: Input, setting: str, section: str = "inputs") -> str:
    """The dictionary line that gives `item` a setting."""
    name = item.name if item.name.isidentifier() else f'"{item.name}"'
    return f"outcome: {{{setting}}}" if section == "outcome" else f"{section}: {{{name}: {{{setting}}}}}"


def _likelier_unit(item: Input, values: np.ndarray) -> str:
    typical = item.typical or item.plausible
    if typical is None or not typical.excludes(values).any():
        return ""
    known = values[~np.isnan(values)]
    median = np.median(known, keepdims=True)
    # A few odd values are a few odd patients, unless they cannot be.
    limits = typical if len(known) >= ENOUGH_FOR_A_MEDIAN else item.possible
    if limits is None or not limits.excludes(median)[0] or limits.excludes(known).mean() < 0.8 or median[0] <= 0:
        return ""
    return next((unit for unit, size in alternatives(item.unit).items() if not typical.excludes(median * size)[0]), "")


def _fix_impossible(item: Input, values: np.ndarray, impossible: np.ndarray) -> str:
    if item.derive == "bctq_sum" and np.nanmax(values) <= 5:
        return "These look like means of the items: add the dictionary line `bctq: mean`."
    if item.derive == "bctq_mean" and np.nanmin(values) >= item.items:
        return f"These look like sums of the items: divide them by {item.items}."
    if codes := [f"{code:g}" for code in np.unique(values[impossible]) if code in (-1, -9, -99, -999, 99, 999, 9999)]:
        return f"If it marks a missing value, add the dictionary line `{line(item, f'missing: [{codes[0]}]')}`."
    return "Correct or blank the cells."
