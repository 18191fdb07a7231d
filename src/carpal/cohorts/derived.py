"""Inputs that are worked out from other columns, where the table does not have them ready."""

from collections.abc import Mapping, Sequence

import numpy as np

from carpal.clinical.bctq import ANSWERS, ITEMS, Scoring, score_bctq
from carpal.clinical.cts6 import Cts6
from carpal.clinical.ultrasound import Staging, mean_reading, ultrasound_stage
from carpal.cohorts.columns import ColumnReader, line
from carpal.cohorts.files.table import Column
from carpal.cohorts.inputs import Input, Range
from carpal.cohorts.names import keys_of, parse_header, unit_of, words
from carpal.cohorts.queries import KEPT, STOPS
from carpal.errors import UserError

FILLERS = {"reading", "measurement", "repeat", "rep", "trial", "item", "question", "q", "bctq"}


def read_inputs(
    reader: ColumnReader, items: Sequence[Input], known: Mapping[str, np.ndarray] | None = None, section: str = "inputs"
) -> dict[str, np.ndarray]:
    """The values of each input that the table has or implies. `known` has parts that were read elsewhere."""
    values = {}
    for item in items:
        column = reader.find(item, section)
        given = None if column is None else reader.read(item, column, section)
        if item.derive in FROM_COLUMNS and (given is None or np.isnan(given).any()):
            given = _completed(reader, item, given, FROM_COLUMNS[item.derive](reader, item))
        if given is not None:
            values[item.name] = given
    for item in items:
        if item.parts:
            derived = _from_parts(reader, item, {**(known or {}), **values})
            if item.derive == "absent" and derived is not None:
                values[item.name] = np.fmax(values.get(item.name, derived), derived)
            elif (completed := _completed(reader, item, values.get(item.name), derived)) is not None:
                values[item.name] = completed
    return values


def stacked(values: Mapping[str, np.ndarray], items: Sequence[Input], rows: int) -> np.ndarray:
    return np.array([values[item.name] for item in items]).reshape(len(items), rows).T


def require_inputs(reader: ColumnReader, absent: Sequence[Input], fixed: bool, section: str = "inputs") -> None:
    if absent:
        names, first = ", ".join(item.name for item in absent[:12]), absent[0]
        otherwise = (
            "Add a blank column if it was not measured." if fixed else f"`ignore: [{first.name}]` does without it."
        )
        raise UserError(
            f"It has no column for {names}{' and others' * (len(absent) > 12)}. "
            f"{reader.finder.hint(first.column or first.name)} Rename the column, or name it with the dictionary line "
            f"`{line(first, 'column: <header>', section)}`. {otherwise}"
        )


def _completed(
    reader: ColumnReader, item: Input, given: np.ndarray | None, derived: np.ndarray | None
) -> np.ndarray | None:
    if derived is None:
        return given
    gaps = np.ones(len(derived), dtype=bool) if given is None else np.isnan(given)
    if given is None or (gaps & ~np.isnan(derived)).any():
        sources = item.parts or [column.header for column in reader.findings.sources[item.name]]
        sources = [source for source in dict.fromkeys(sources) if parse_header(source).keys.isdisjoint(keys_of(item))]
        listed = ", ".join(sources) if len(sources) < 7 else f"{sources[0]} to {sources[-1]}"
        reader.findings.notes.append(
            f"{item.name}{'' if given is None else ', where blank,'} is worked out from {listed}."
        )
    if item.derive == "bmi":  # the other rules' parts have been held to limits that cover the result
        for kind, action, limits in (("impossible", STOPS, item.possible), ("implausible", KEPT, item.plausible)):
            where = gaps & limits.excludes(derived) if limits else np.zeros(0, dtype=bool)
            problem, fix = f"height and weight give a BMI that is not {limits}", "Correct them."
            reader.findings.query(kind, action, problem, reader.table, where, None, item.name, fix * (action == STOPS))
    return derived if given is None else np.where(gaps, derived, given)


def _part(reader: ColumnReader, item: Input, part: Input, column: Column) -> np.ndarray:
    values = reader.read(part, column)
    if part.name != item.name:
        reader.findings.sources.setdefault(item.name, []).append(column)
    return values


def _bmi(reader: ColumnReader, item: Input) -> np.ndarray | None:
    height = Input(
        name="Height", unit="cm", synonyms=("ht", "body height", "stature"), possible=Range(min=100, max=250)
    )
    weight = Input(name="Weight", unit="kg", synonyms=("wt", "body weight"), possible=Range(min=20, max=350))
    heights, weights = reader.find(height), reader.find(weight)
    if heights is None or weights is None:
        return None
    if not unit_of(heights) and (reader.numbers.read(heights).values < 3).sum() > heights.filled.sum() / 2:
        height = height.model_copy(update={"column_unit": "m"})  # nobody is 2 cm tall
    return _part(reader, item, weight, weights) / (_part(reader, item, height, heights) / 100) ** 2


def _numbered(reader: ColumnReader, keys: frozenset[str]) -> dict[int, Column]:
    """Columns such as CSA1 or `SSS item 4`, by their numbers."""
    found: dict[int, Column] = {}
    for column in reader.table.columns:
        header = parse_header(column.header)
        parts = words(header.name)
        while header.suffix and parts and "".join(parts) != header.bare:
            parts = parts[:-1]
        if not parts or not parts[-1].isdecimal() or column in reader.finder.ignored:
            continue
        stems = {"".join(parts[:-1]), "".join(part for part in parts[:-1] if part not in FILLERS) or parts[0]}
        if stems & keys and found.setdefault(int(parts[-1]), column) is not column:
            twin = found[int(parts[-1])].header
            raise UserError(f"The columns '{twin}' and '{column.header}' have one number. List one under `ignore`.")
    return dict(sorted(found.items()))


def _mean(reader: ColumnReader, item: Input) -> np.ndarray | None:
    readings = _numbered(reader, keys_of(item))
    # CSA_0, CSA_1, CSA_3 are visits, and their mean would bring in the future.
    if not readings or list(readings) != list(range(1, len(readings) + 1)):
        return None
    return mean_reading(np.column_stack([reader.read(item, column) for column in readings.values()]))


def _bctq(reader: ColumnReader, item: Input) -> np.ndarray | None:
    scale = next(name for name, count in ITEMS.items() if count == item.items)
    columns = _numbered(reader, keys_of(item))
    first = 1 if scale == "SSS" else ITEMS["SSS"] + 1  # in one run of 19
    columns = columns or {
        n: c for n, c in _numbered(reader, frozenset({"bctq"})).items() if 0 <= n - first < item.items
    }
    if list(columns) not in [list(range(start, start + item.items)) for start in (1, first)]:
        if len(columns) > item.items / 2:
            raise UserError(
                f"The {scale} has {item.items} items, but the table's are numbered {', '.join(map(str, columns))}. "
                f"Add the others, or a column '{item.name}' with the score."
            )
        return None
    answer = Input(name=item.name, missing=item.missing)
    answers = np.column_stack([reader.read(answer, column) for column in columns.values()])
    wrong = ~np.isin(answers, ANSWERS) & ~np.isnan(answers)
    for column, where in zip(columns.values(), wrong.T, strict=True):
        problem, fix = "an item is a whole number from 1 to 5", "Correct or blank the cells."
        reader.findings.query("impossible", STOPS, problem, reader.table, where, column, item.name, fix)
    scoring = Scoring(total="sum" if item.derive == "bctq_sum" else "mean", blanks_allowed=item.blanks_allowed)
    scores = score_bctq(np.where(wrong, np.nan, answers), scale, scoring)
    unscored = np.isnan(scores) & ~np.isnan(answers).all(axis=1) & ~wrong.any(axis=1)
    problem = f"too many blank items to score the {scale}"
    reader.findings.query("unscored", KEPT, problem, reader.table, unscored, None, item.name)
    return scores


FROM_COLUMNS = {"bmi": _bmi, "mean": _mean, "bctq_sum": _bctq, "bctq_mean": _bctq}


def _from_parts(reader: ColumnReader, item: Input, values: Mapping[str, np.ndarray]) -> np.ndarray | None:
    present = [part for part in item.parts if part in values]
    if not present or (item.derive != "absent" and len(present) < len(item.parts)):
        return None
    parts = np.column_stack([values[part] for part in present])
    if item.derive == "cts6":
        return Cts6().score(parts)
    if item.derive == "stage":
        staging = Staging(mild_up_to=item.cutoffs[0], moderate_up_to=item.cutoffs[1])
        codes = ultrasound_stage(parts[:, 0], staging).codes
        return np.where(codes < 0, np.nan, codes)
    if item.derive == "absent":
        absent = np.any([reader.absent[part] for part in present if part in reader.absent], axis=0)
        return np.where(absent, 1, np.where(np.isnan(parts).all(axis=1), np.nan, 0))
    return None
