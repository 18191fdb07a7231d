"""One row per patient, with left and right columns, to one row per side."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from carpal.cohorts.dictionary import Sides
from carpal.cohorts.files.table import Column, Table
from carpal.cohorts.inputs import Input
from carpal.cohorts.names import SIDE_WORDS, WORD, Finder, key, keys_of, parse_header, unit_of
from carpal.cohorts.units import factor
from carpal.errors import UserError

SIDE = Input(
    name="Side",
    kind="category",
    levels=("right", "left"),
    synonyms=("hand", "affected side", "affected hand", "involved side", "laterality", "eye"),
    codes={"0": "right", "1": "left"},
)
Pairs = dict[str, tuple[Column, Column]]  # a header without its side -> the left and the right column


def stack_sides(table: Table, declared: Mapping[str, Sides], wanted: Sequence[Input]) -> tuple[Table, dict[str, Sides]]:
    """The table with a row for each side that has anything, and its pairs.

    It is unchanged unless the dictionary declares pairs that it has, or something `wanted` comes as a pair.
    """
    finder = Finder(table)
    pairs: Pairs = {}
    for name, sides in declared.items():
        if any(finder.matches(Input(name=header)) for header in (sides.left, sides.right)):
            pairs[name] = finder.require(sides.left, "sides"), finder.require(sides.right, "sides")
    keys = tuple(known for item in wanted for known in keys_of(item))
    spaced, joined = _pairs(table, joined=False), _pairs(table, joined=True)
    # In `lerl` and `rerl` nothing marks the first letter as a side, so a pair that matters must set the pattern.
    if not (set(joined.values()) - set(spaced.values())) & set(pairs.values()) and not set(map(key, joined)) & set(
        keys
    ):
        joined = {}
    if not pairs and not any(key(stem).startswith(keys) for stem in (*spaced, *joined)):
        return table, {}
    for stem, pair in (*spaced.items(), *joined.items()):
        if not any(column in taken for taken in pairs.values() for column in pair):
            pairs.setdefault(stem, pair)

    count = len(table)
    order = np.arange(2 * count).reshape(2, count).T.ravel()
    dropped = {column for pair in pairs.values() for column in pair} | set(finder.matches(SIDE))
    stacked = [_stacked(stem, *pair, table.rows).take(order) for stem, pair in pairs.items()]
    stacked.append(Column(SIDE.name, pa.array(["left", "right"]).take(order // count)))
    shared = [column.take(order % count) for column in table.columns if column not in dropped]
    note = f"Each row holds a left and a right side, in the paired columns of {', '.join(pairs)}."
    result = replace(table, columns=(*shared, *stacked), rows=table.rows[order % count]).noting(note)
    examined = np.any([column.filled for column in stacked[:-1]], axis=0).reshape(count, 2)
    examined[:, 0] |= ~examined.any(axis=1)  # a row with neither side is still accounted for
    paired = {stem: Sides(left=left.header, right=right.header) for stem, (left, right) in pairs.items()}
    return result.take(np.flatnonzero(examined)), paired


def _pairs(table: Table, joined: bool) -> Pairs:
    halves: dict[str, dict[int, tuple[str, Column]]] = {}
    for column in table.columns:
        header = column.header
        marks = [re.match("[lrLR]", header)] if joined else list(WORD.finditer(header))
        for mark in marks:
            if mark and mark[0].lower() in SIDE_WORDS:
                rest = re.sub(r"(?i)^[\W_]*(hand|wrist|side|eye)(?![a-z])", "", header[mark.end() :])
                stem = re.sub(
                    r"\(\W*\)|\[\W*\]", "", f"{header[: mark.start()].rstrip('_-., ')} {rest.lstrip('_-., ')}"
                )
                parsed = parse_header(stem := re.sub(r"\( ", "(", " ".join(stem.split())))
                if stem:
                    halves.setdefault(key(parsed.name + parsed.remark), {})[SIDE_WORDS[mark[0].lower()]] = stem, column
    return {max(h[0][0], h[1][0], key=len): (h[0][1], h[1][1]) for h in halves.values() if len(h) == 2}


def _stacked(stem: str, left: Column, right: Column, rows: np.ndarray) -> Column:
    units = [unit for column in (left, right) if (unit := parse_header(column.header).unit)]
    if len(units) == 2 and factor(*units) != 1:
        raise UserError(f"The columns '{left.header}' and '{right.header}' are in different units. Convert one.")
    if units and not unit_of(Column(stem, left.cells)):
        stem = f"{stem} ({units[0]})"
    numeric = left.numeric and right.numeric
    cells = np.concatenate([left.cells, right.cells]) if numeric else pa.concat_arrays([left.text(), right.text()])
    headers = np.array([left.header, right.header], dtype=object).repeat(len(rows))
    return Column(stem, cells, right.labels | left.labels, headers=headers)
