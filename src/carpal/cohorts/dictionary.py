"""A dictionary says what a table's columns mean."""

from typing import Literal

from carpal.cohorts.inputs import Input
from carpal.runtime.options import Options

Study = Literal["severity", "diagnosis", "progression"]


class Dictionary(Options):
    """A resolved dictionary: every input has its kind, and every category its levels."""

    study: Study
    built_in: bool = False
    inputs: tuple[Input, ...]
    outcome: str = ""
    levels: tuple[str, ...] = ()  # of the outcome, in order; for diagnosis, the case is last
    # Progression only. The inputs are then what is known of a patient at baseline, the group included.
    measures: tuple[Input, ...] = ()
    visits: tuple[float, ...] = ()
    visit_unit: str = ""
    group: str = ""  # the name of the input that holds the group
