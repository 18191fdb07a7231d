"""The networks that are compared: each optimiser with and without history, and one without the defining tests."""

from collections.abc import Sequence
from typing import NamedTuple

from carpal.cohorts.inputs import Input
from carpal.diagnosis.settings import ComparisonSettings, Optimiser

MODEL = "dnn"
ALL_INPUTS, WITHOUT_HISTORY, WITHOUT_TESTS = "all_inputs", "without_history", "without_tests"


class Variant(NamedTuple):
    name: str
    optimiser: Optimiser
    inputs: str
    used: tuple[int, ...]  # the inputs' positions


def variants(inputs: Sequence[Input], main: Optimiser, settings: ComparisonSettings) -> list[Variant]:
    """The main network first. A subset that would leave out nothing, or everything, is not tried."""
    everything = tuple(range(len(inputs)))
    subsets = {ALL_INPUTS: everything}
    for name, groups in ((WITHOUT_HISTORY, settings.history_groups), (WITHOUT_TESTS, settings.test_groups)):
        if 0 < len(kept := _without(inputs, groups)) < len(inputs):
            subsets[name] = kept
    found = []
    for optimiser in dict.fromkeys((main, *settings.optimisers)):
        for subset, used in subsets.items():
            if optimiser == main or subset != WITHOUT_TESTS:
                words = [word for word in (MODEL, optimiser, subset) if word not in (main, ALL_INPUTS)]
                found.append(Variant("_".join(words), optimiser, subset, used))
    return found


def _without(inputs: Sequence[Input], groups: Sequence[str]) -> tuple[int, ...]:
    """An input that is derived from a dropped one goes with it."""
    unwanted = {group.casefold() for group in groups}
    dropped = {item.name for item in inputs if item.group.casefold() in unwanted}
    return tuple(place for place, item in enumerate(inputs) if dropped.isdisjoint((item.name, *item.parts)))
