"""A dictionary says what a table's columns mean."""

from typing import Literal

from pydantic import Field, FiniteFloat

from carpal.cohorts.inputs import Input
from carpal.runtime.options import Options

Study = Literal["severity", "diagnosis", "progression"]


class Sides(Options):
    """The two columns of one name, in a table with one row per patient."""

    left: str
    right: str


class Layout(Options):
    """How a file is laid out. A user's dictionary and a resolved one say it in the same words."""

    patient: tuple[str, ...] = ()  # the headers of the id
    same_patient: tuple[str, ...] = ()  # with no id, rows that agree in these inputs are one patient
    ignore: tuple[str, ...] = ()
    sides: dict[str, Sides] = Field(default_factory=dict)
    missing: tuple[str, ...] = ()  # marks of a missing value in any column, besides the usual ones
    decimal: Literal["", ".", ","] = ""
    # Progression only.
    visits: tuple[FiniteFloat, ...] = ()
    visit_unit: str = ""
    group: str = ""  # the name of the input that holds the group
    visit: str = ""  # the header of the visit, with one row per visit
    visit_codes: dict[str, FiniteFloat] = Field(default_factory=dict)  # a visit as the file writes it -> its time
    wide: dict[str, dict[FiniteFloat, str]] = Field(
        default_factory=dict
    )  # measure -> visit -> header, with one row per patient


class Dictionary(Layout):
    """A resolved dictionary: every input has its kind, and every category its levels."""

    study: Study
    built_in: bool = False  # it has the built-in dictionary's inputs, in their units; the user may have added others
    inputs: tuple[Input, ...]
    outcome: str = ""
    levels: tuple[str, ...] = ()  # of the outcome, in order; for diagnosis, the case is last
    outcome_column: Input | None = None  # how to find and read the outcome
    # Progression only. The inputs are then what is known of a patient at baseline, the group included.
    measures: tuple[Input, ...] = ()

    def __hash__(self) -> int:
        return hash((self.study, self.inputs, self.levels, self.measures))
