"""A bundle's dictionary as a flat form, and the form's answers as cases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import BaseModel, StringConstraints

from carpal.bundle import Bundle
from carpal.bundle.case_mix import Spread
from carpal.cohorts.cases import Cases, read_cases
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.errors import UserError, suggest

Answer = bool | float | Annotated[str, StringConstraints(max_length=200)] | None


class Field(BaseModel):
    """One key of a row."""

    name: str
    title: str
    group: str
    levels: tuple[str, ...]
    training_range: tuple[float, float] | None
    hint: str
    derived: bool  # from other fields, if left blank
    keypad: bool  # digits are all that it needs


class Form:
    """Each input is a field, and so is each measure at each visit, as in `CSA_3`."""

    def __init__(self, bundle: Bundle) -> None:
        self._dictionary = dictionary = bundle.dictionary
        baseline = {item.name: f"{item.name}_{dictionary.visits[0]:g}" for item in dictionary.measures}
        timed = [
            (_at_visit(item, visit, dictionary.visit_unit), spread)
            for item, spread in zip(dictionary.measures, bundle.case_mix.measures, strict=True)
            for visit in dictionary.visits
        ]
        plain = [
            item.model_copy(
                update={
                    "parts": tuple(baseline.get(part, part) for part in item.parts),
                    "group": "At baseline" if timed else item.group,
                }
            )
            for item in dictionary.inputs
        ]
        columns = [*timed, *zip(plain, bundle.case_mix.inputs, strict=True)]
        absent = {part for item in plain if item.derive == "absent" for part in item.parts}
        self.fields = [_field(item, spread, item.name in absent) for item, spread in columns]
        # The form shows names, levels and units itself, so the habits of the training file must not apply to it.
        inputs = tuple(
            item.model_copy(
                update={
                    "column": item.name,
                    "column_unit": item.unit,
                    "derive": item.derive if item.parts else "",
                    "codes": {code: level for code, level in item.codes.items() if code not in item.levels},
                }
            )
            for item, _ in columns
        )
        self._flat = Dictionary(study=dictionary.study, inputs=inputs)

    def read(self, rows: Sequence[Mapping[str, Answer]]) -> Cases:
        """A key that is left out is missing. An unknown one is refused, so that a slip cannot drop a finding."""
        names = dict.fromkeys(field.name for field in self.fields)
        if (unknown := next((key for row in rows for key in row if key not in names), None)) is not None:
            raise UserError(f"{unknown!r:.40} is not a field. {suggest(unknown, names)}")
        cases = read_cases(pd.DataFrame(rows, columns=list(names), index=range(len(rows)), dtype=object), self._flat)
        if not self._dictionary.measures:
            return cases
        shape = len(self._dictionary.measures), len(self._dictionary.visits)
        cut = shape[0] * shape[1]
        return replace(cases, course=cases.matrix[:, :cut].reshape(-1, *shape), matrix=cases.matrix[:, cut:])


def _at_visit(measure: Input, visit: float, unit: str) -> Input:
    label = f"{measure.name}, {unit.removesuffix('s') or 'visit'} {visit:g}"
    return measure.model_copy(
        update={"name": f"{measure.name}_{visit:g}", "label": label, "group": measure.label or measure.name}
    )


def _field(item: Input, spread: Spread, may_be_absent: bool) -> Field:
    scale = item.possible and item.possible.max is not None and not item.plausible
    hints = [f"Scale of {item.possible}"] if scale else []
    hints += ["Trained on {:g} to {:g}".format(*spread.range)] if spread.range else []
    hints += ["NR if absent"] * may_be_absent + [f"From {', '.join(item.parts)}"] * bool(item.parts)
    # A phone's decimal keypad has neither letters nor a minus sign.
    unsigned = bool(spread.range and spread.range[0] >= 0)
    return Field(
        name=item.name,
        title=item.title,
        group=item.group,
        levels=item.levels,
        training_range=spread.range,
        hint=". ".join(hints),
        derived=bool(item.parts),
        keypad=unsigned and not may_be_absent,
    )
