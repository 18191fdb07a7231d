"""Held-out hands in each of the stack's three spaces: raw inputs, engineered features and meta-features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.explain.attributions import sample
from carpal.explain.background import Background, make_background
from carpal.explain.settings import ExplainSettings
from carpal.explain.shapley import Predict
from carpal.severity.model import Stack
from carpal.validation.splits import HOLDOUT, splits_of

INPUTS, FEATURES, META = "inputs", "engineered_features", "meta_features"


@dataclass(frozen=True, eq=False)
class Space:
    """The rest of the stack, as a model of this space's columns."""

    name: str
    columns: Sequence[Input]
    predict: Predict
    background: Background
    training: np.ndarray
    tested: np.ndarray
    used: bool = True  # false for the engineered features of a stack whose members all take the plain inputs

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Hands that the stack behind `spaces` never saw, in random order.

    On its own training rows a stack's members are near certain, which would make the meta-features look far
    better than they are.
    """

    spaces: dict[str, Space]
    levels: tuple[str, ...]
    truth: np.ndarray
    patient: np.ndarray


def hold_out(
    cohort: Cohort, plan: pd.DataFrame, stacks: Mapping[str, Stack], settings: ExplainSettings, seed: int
) -> HeldOut:
    """From the hold-out, or from the first outer fold where the plan has none."""
    splits = splits_of(plan, cohort)
    split = next((split for split in splits if split.name == HOLDOUT and len(split.test) > 1), splits[0])
    stack, rows = stacks[split.name], sample(split.test, settings.held_out_hands, seed)
    training, tested = cohort.matrix[split.train], cohort.matrix[rows]
    background = make_background(training, cohort.dictionary.inputs)

    def derived(name: str, names: Sequence[str], derive: Predict, predict: Predict) -> Space:
        centroids = background.replace(centroids=derive(background.centroids))
        return Space(name, [Input(name=name) for name in names], predict, centroids, derive(training), derive(tested))

    features = derived(FEATURES, stack.features.names, stack.features.transform, stack.predict_features)
    spaces = [
        Space(INPUTS, cohort.dictionary.inputs, stack.predict, background, training, tested),
        replace(features, used=stack.uses_derived),
        derived(META, stack.meta_names, stack.meta_features, stack.meta.predict),
    ]
    return HeldOut(
        {space.name: space for space in spaces}, cohort.dictionary.levels, cohort.outcome[rows], cohort.patient[rows]
    )
