"""Cells to the levels of a category."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from carpal.cohorts.files.table import Column
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import parse_header
from carpal.cohorts.spellings import MISSING, family_of, fold

ROMAN = {numeral: str(number) for number, numeral in enumerate(("i", "ii", "iii", "iv", "v", "vi", "vii"), 1)}
_CODED = re.compile(r"\d+ ?[-–=:,.)] ?(\D.*)|\d+ \((\D.*)\)|(\D.*) \(\d+\)")  # as in "2 - moderate"


@dataclass(frozen=True)
class Levels:
    values: np.ndarray  # each cell's level, by position, or NaN
    unreadable: np.ndarray
    unknown: tuple[str, ...]  # the spellings of the unreadable cells
    assumed: dict[str, str]  # number -> level, where the file itself does not say so
    labelled: dict[str, str]  # number -> level, where it does


def labels_of(column: Column) -> dict[str, str]:
    """What the file says that its codes mean, in value labels or in the header."""
    return column.labels or parse_header(column.header).legend or parse_header(column.alias).legend


@lru_cache(maxsize=1024)
def _meanings(levels: tuple[str, ...], codes: tuple[tuple[str, str], ...]) -> dict[str, int]:
    own = {fold(level): position for position, level in enumerate(levels)}
    coded = {fold(code): levels.index(level) for code, level in codes}
    renumbered = any(code.isdigit() for code in coded)  # then 1 need not be yes
    usual: dict[str, int] = {}
    for spellings in (family_of(levels) or {}).values():
        for level in spellings & own.keys():
            usual |= {spelling: own[level] for spelling in spellings if not (renumbered and spelling.isdigit())}
    return usual | own | coded


def read_levels(column: Column, item: Input, missing: Collection[str] = (), ordered: bool = False) -> Levels:
    """`ordered` lets codes stand for the levels in order, when every one of 0, 1, 2 or of 1, 2, 3 is there."""
    positions, cells = column.distinct
    labels = labels_of(column)
    shown = [labels.get(cell) or labels.get(fold(cell)) or cell for cell in cells]
    texts = [fold(text) for text in shown]
    meanings = _meanings(item.levels, tuple(item.codes.items()))
    if "+" in texts and "n" in meanings:
        meanings = meanings | dict.fromkeys("-–−", meanings["n"])
    own = {fold(level): position for position, level in enumerate(item.levels)}

    if not (labels or missing) and all(text in own for text in texts):  # the usual case, and a form's
        return Levels(np.array([meanings[text] for text in texts], float)[positions], positions < 0, (), {}, {})

    values, unknown = np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)
    for at, (cell, text) in enumerate(zip(map(fold, cells), texts, strict=True)):
        if text not in meanings and (coded := _CODED.fullmatch(text)):
            text = coded[coded.lastindex or 0]
        text = text if text in meanings or text in MISSING else text.rstrip(".")
        if cell in missing or text in missing:
            continue
        if text in meanings:
            values[at] = meanings[text]
        elif cell in own:
            values[at] = own[cell]
        else:
            unknown[at] = text not in MISSING

    numbered = np.array([ROMAN.get(text, text).isdecimal() for text in texts], dtype=bool)
    numbered &= unknown | ~np.isnan(values)
    if (numbered & unknown).any():
        codes = [ROMAN.get(text, text) for text, is_code in zip(texts, numbered, strict=True) if is_code]
        count = len(item.levels)
        # Two codes from 1 are no guide: 1 is as often yes as no.
        starts = [n for n in (0, 1)[: 1 + (count > 2)] if set(codes) == {str(n + step) for step in range(count)}]
        if ordered and starts and not any(map(str.isdecimal, (*own, *item.codes))):
            values[numbered], unknown[numbered] = [int(code) - starts[0] for code in codes], False
        elif len(set(values[numbered & ~unknown])) < count and not all(map(str.isdecimal, own)):
            # Sex coded 1 and 2: the 1s are no more to be trusted than the 2s.
            values[numbered], unknown[numbered] = np.nan, True
    guessed = [at for at in np.flatnonzero(numbered & ~unknown) if texts[at] not in own]
    return Levels(
        values[positions],
        unknown[positions],
        tuple(sorted({shown[at] for at in np.flatnonzero(unknown)})),
        dict(sorted((texts[at], item.levels[int(values[at])]) for at in guessed)),
        {
            c: item.levels[meanings[fold(text)]]
            for c, text in labels.items()
            if c.isdecimal() and fold(text) in meanings
        },
    )
