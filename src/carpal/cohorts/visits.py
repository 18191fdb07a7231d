"""Visits as cells and headers write them: 3, "3 months", m3, baseline, month_3_arm_1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from carpal.cohorts.dictionary import Layout
from carpal.cohorts.names import parse_header, words
from carpal.cohorts.spellings import fold
from carpal.cohorts.units import factor, standard
from carpal.errors import UserError

MOST_VISITS = 50
BASELINE = {"baseline", "base", "bl", "pre", "before", "initial"}
COUNTERS = {"t", "v", "visit", "time", "fu"}
_ARM = re.compile(r"(?i)_arm_\d+$|\s*\(arm \d+.*\)$")


@dataclass(frozen=True)
class Visit:
    text: str
    number: float
    unit: str = ""
    timed: bool = False  # the number is a time; otherwise it may only count the visits


def _split(parts: Sequence[str], text: str) -> tuple[Visit, list[str]] | None:
    """The visit that some of the words name, and the other words."""
    numbers = [at for at, part in enumerate(parts) if part[0].isdigit() and part.isascii()][::-1]
    for step in (-1, 1):
        for at in numbers:
            if 0 <= at + step < len(parts) and (unit := standard(parts[at + step], "months")):
                rest = [part for n, part in enumerate(parts) if n not in (at, at + step) and part not in ("at", "post")]
                return Visit(text, float(parts[at]), unit, timed=True), rest
    if BASELINE & set(parts):
        return Visit(text, 0, timed=True), [part for part in parts if part not in (*BASELINE, "at", "injection")]
    for at in numbers:
        if at and parts[at - 1] in COUNTERS:
            return Visit(text, float(parts[at])), [*parts[: at - 1], *parts[at + 1 :]]
    if numbers and numbers[0] == len(parts) - 1:
        return Visit(text, float(parts[-1])), list(parts[:-1])
    return None


def visit_of_cell(text: str, unit: str, layout: Layout) -> Visit | None:
    """`unit` is what the column's header says."""
    codes = {fold(code): time for code, time in layout.visit_codes.items()}
    if fold(text) in codes:
        return Visit(text, codes[fold(text)], layout.visit_unit, timed=True)
    if re.fullmatch(r"-?[0-9]{1,9}([.,][0-9]+)?", text):
        return Visit(text, float(text.replace(",", ".")), unit, timed=bool(unit))
    found = _split(words(re.sub(r"(\d),(\d)", r"\1.\2", _ARM.sub("", text))), text)
    # Other numbers make it a date, or a range.
    return found[0] if found and not any(part[0].isdigit() for part in found[1]) else None


def visit_of_header(text: str, layout: Layout) -> tuple[Visit, str] | None:
    """The visit of a column such as `CSA_3m (mm²)`, and its header without that."""
    header = parse_header(text)
    parts, unit = words(f"{header.name} {header.remark}"), header.unit
    if header.suffix and not header.remark and not standard(header.suffix, "months"):
        while "".join(parts) != header.bare:
            parts, unit = parts[:-1], header.suffix
    if (found := _split(parts, text)) is None or not found[1]:
        return None
    visit, rest = found
    if not visit.timed and (coded := visit_of_cell(f"{visit.number:g}", "", layout)) and coded.timed:
        visit = Visit(text, coded.number, coded.unit, timed=True)
    return visit, " ".join(rest) + (f" ({unit})" if unit else "")


def settle(found: Sequence[Visit], layout: Layout, fixed: bool) -> tuple[list[float], tuple[float, ...], str]:
    """Each visit's time, the study's visits, and their unit. A `fixed` layout keeps its own."""
    units = {visit.unit for visit in found if visit.unit}
    unit = layout.visit_unit
    if units and not (fixed or layout.visit_codes) and (len(units) == 1 or not unit):
        unit = max(units, key=lambda name: factor(name, "days") or 0)
    times = [round(v.number * ((factor(v.unit, unit) or 1) if v.unit and unit else 1), 3) for v in found]
    bare = sorted({time for visit, time in zip(found, times, strict=True) if not visit.timed})
    if layout.visits and not set(bare) <= set(layout.visits):
        expected = ", ".join(f"{visit:g}" for visit in layout.visits)
        codes = ", ".join(f"{number:g}: <time>" for number in bare[:8])
        as_times = (
            ""
            if fixed
            else f", or `visits: [{', '.join(f'{t:g}' for t in sorted(set(times))[:12])}]` if they are times"
        )
        raise UserError(
            f"Its visits are numbered {', '.join(f'{number:g}' for number in bare[:12])}, and the dictionary's are at "
            f"{expected} {layout.visit_unit}. Add the dictionary line `visit_codes: {{{codes}}}`{as_times}."
        )
    visits = layout.visits if fixed else tuple(sorted(set(times)))
    if len(visits) > MOST_VISITS:
        raise UserError(
            f"It has {len(visits):,} different visits, and the limit is {MOST_VISITS}. "
            "Give each row its planned visit, not the day on which it took place."
        )
    return times, visits, unit
