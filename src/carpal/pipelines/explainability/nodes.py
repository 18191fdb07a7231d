"""The analyses of held-out hands, each of which starts from the same three spaces."""

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.explain.agreement import agreement
from carpal.explain.attributions import affordable, importance, plot_points, shap_rows
from carpal.explain.permutation import permutation_importance
from carpal.explain.projections import map_points, pca_variance, separation_tests
from carpal.explain.settings import ExplainSettings, ShapSettings
from carpal.explain.spaces import INPUTS, META, hold_out
from carpal.severity.model import Stack
from carpal.validation.splits import FINAL

Tables = tuple[pd.DataFrame, ...]


def final_stack(stacks: dict[str, Stack]) -> Stack:
    return stacks[FINAL]


def explain_meta_learner(
    cohort: Cohort,
    plan: pd.DataFrame,
    stacks: dict[str, Stack],
    settings: ExplainSettings,
    seed: int,
    shap: ShapSettings,
) -> Tables:
    held = hold_out(cohort, plan, stacks, settings, seed)
    meta = held.spaces[META]
    rows = affordable(np.arange(len(meta.tested))[: shap.hands], meta.tested, meta.background, shap)
    values = shap_rows(meta.predict, meta.background, meta.tested[rows], meta.names, held.levels)
    return importance(values), plot_points(values)


def shuffle_columns(
    cohort: Cohort, plan: pd.DataFrame, stacks: dict[str, Stack], settings: ExplainSettings, seed: int
) -> Tables:
    held = hold_out(cohort, plan, stacks, settings, seed)
    return tuple(permutation_importance(held, space, settings, seed) for space in (INPUTS, META))


def compare_shap_and_lime(
    cohort: Cohort,
    plan: pd.DataFrame,
    stacks: dict[str, Stack],
    settings: ExplainSettings,
    seed: int,
    shap: ShapSettings,
) -> Tables:
    return agreement(hold_out(cohort, plan, stacks, settings, seed), settings, shap, seed)


def project_spaces(
    cohort: Cohort, plan: pd.DataFrame, stacks: dict[str, Stack], settings: ExplainSettings, seed: int
) -> Tables:
    held = hold_out(cohort, plan, stacks, settings, seed)
    return pca_variance(held), map_points(held, seed), separation_tests(held)
