"""Matching headers to names, whatever their case, spacing, units and remarks."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.inputs import Input
from carpal.cohorts.units import factor, is_unit
from carpal.errors import UserError, suggest

_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:\.\d+)?|[^\W\d_A-Za-z]+")
SIDE_WORDS = {"left": 0, "lt": 0, "l": 0, "lh": 0, "right": 1, "rt": 1, "r": 1, "rh": 1}
_LEGEND = re.compile(r"(?:(\d+)\s*[=:]\s*([^\d,;/=:]+))|(?:([^\W\d][^\d,;/=:]*?)\s*[=:]\s*(\d+))")


@lru_cache(maxsize=16384)
def words(text: str) -> tuple[str, ...]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return tuple(word.casefold() for word in WORD.findall(plain))


def key(text: str) -> str:
    return "".join(words(text)) or text


@dataclass(frozen=True)
class Header:
    """`CSA (wrist) [mm²]` has the name `CSA`, the remark `wrist` and the unit `mm²`."""

    name: str
    unit: str
    remark: str
    keys: frozenset[str]  # of the whole, and of all but a bracketed unit
    bare: str  # the key without a unit that is not in brackets, as in `csa_mm2`
    suffix: str  # that unit

    @property
    def legend(self) -> dict[str, str]:
        """The codes of `Sex (1=male, 2=female)`."""
        return {a or d: (b or c).strip() for a, b, c, d in _LEGEND.findall(self.remark)}


@lru_cache(maxsize=16384)
def parse_header(text: str) -> Header:
    inside = [part.strip() for part in _BRACKETS.findall(text)]
    name = " ".join(_BRACKETS.sub(" ", text).split())
    unit, remarks = "", []
    for part in inside:
        *before, last = re.split(r"[,;]|^in ", part)
        if is_unit(last):
            unit, part = last.strip(), ",".join(before)
        remarks.append(part)
    remark = " ".join(remarks).strip()
    keys = {key(text), key(f"{name} {remark}")}
    if remark.startswith("choice="):  # a REDCap checkbox
        keys.add(key(remark.removeprefix("choice=")))
    parts = words(name)
    for count in (3, 2, 1):
        if not unit and len(parts) > count and is_unit(suffix := "".join(parts[-count:])):
            stem = parts[: -count - 1] if parts[-count - 1] == "in" else parts[:-count]
            return Header(name, "", remark, frozenset(keys), "".join(stem), suffix)
    return Header(name, unit, remark, frozenset(keys), "", "")


@lru_cache(maxsize=4096)
def _keys(*names: str) -> frozenset[str]:
    return frozenset(key(name) for name in names if name)


def keys_of(item: Input) -> frozenset[str]:
    return _keys(item.name, item.label, item.column, *item.synonyms)


class Finder:
    """Looks up the columns of one table."""

    def __init__(self, table: Table, ignore: Iterable[Column] = ()) -> None:
        self.table = table
        self.ignored = set(ignore)
        self.exact: dict[str, list[Column]] = {}
        self.whole: dict[str, list[Column]] = {}
        self.bare: dict[str, list[Column]] = {}
        self.remarked: dict[str, list[Column]] = {}
        for column in table.columns:
            if column in self.ignored:
                continue
            self.exact.setdefault(column.header, []).append(column)
            for header in map(parse_header, filter(None, (column.header, column.alias))):
                for known in header.keys:
                    self.whole.setdefault(known, []).append(column)
                if header.bare:
                    self.bare.setdefault(header.bare, []).append(column)
                # "CSA (left)" is half of a column; "Side (left/right)" is a whole one.
                if header.remark and len({SIDE_WORDS[w] for w in words(header.remark) if w in SIDE_WORDS}) != 1:
                    self.remarked.setdefault(key(header.name), []).append(column)

    def matches(self, item: Input) -> list[Column]:
        """The columns that could be `item`: those named for it, else like it, else like it but for a remark."""
        if item.column and (named := self.exact.get(item.column) or self.whole.get(key(item.column))):
            return list(dict.fromkeys(named))
        keys = sorted(keys_of(item))
        found = [column for known in keys for column in self.whole.get(known, ())]
        if item.unit:
            found += [c for known in keys for c in self.bare.get(known, ()) if factor(unit_of(c), item.unit)]
        found = found or [column for known in keys for column in self.remarked.get(known, ())]
        return sorted(set(found), key=self.table.columns.index)

    def find(self, item: Input, line: str = "", others: Collection[str] = ()) -> Column | None:
        """The one column of `item`. `line` is the dictionary line that names a column, with `@` in its place."""
        found = [c for c in self.matches(item) if c.header not in others or c.header in (item.name, item.column)]
        if len(found) > 1:
            found = [column for column in found if column.filled.any()] or found[:1]
        for rival in found[1:]:
            if not found[0].text().equals(rival.text()):
                if rival.header == found[0].header:
                    raise UserError(f"Two columns are headed '{rival.header}' and differ. Rename or remove one.")
                choice = (line or f"inputs: {{{item.name}: {{column: @}}}}").replace("@", f'"{found[0].header}"')
                raise UserError(
                    f"The columns '{found[0].header}' and '{rival.header}' could both be {item.name}. "
                    f"Choose one with the dictionary line `{choice}`."
                )
        return found[0] if found else None

    def require(self, name: str, setting: str) -> Column:
        """The column that the dictionary's `setting` names."""
        if (column := self.find(Input(name=name, column=name))) is None:
            raise UserError(f"It has no column '{name}', which the dictionary gives as `{setting}`. {self.hint(name)}")
        return column

    def hint(self, name: str) -> str:
        advice = suggest(name, self.table.headers)
        return advice if len(advice) < 400 else f"It has {len(self.table.columns)} columns."


def unit_of(column: Column) -> str:
    """The unit that the header, or SPSS's variable label, names."""
    header = parse_header(column.header)
    return header.unit or parse_header(column.alias).unit or header.suffix


def count_named(table: Table, items: Iterable[Input]) -> int:
    """How many of `items` a header begins or ends with: a rough measure of fit, whatever the layout."""
    headers = {key(header) for header in table.headers}
    return sum(any(h.startswith(known) or h.endswith(known) for h in headers for known in keys_of(i)) for i in items)
