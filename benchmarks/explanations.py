"""Exact SHAP values of the default stack, beside shap's exact explainer on the same model and background."""

from collections.abc import Callable
from time import process_time

import numpy as np
import shap

from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.severity import simulate
from carpal.explain.background import make_background
from carpal.explain.shapley import shap_values
from carpal.severity.fitting import fit_stack
from carpal.severity.settings import StackSettings
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

HANDS = 30


def run() -> list[dict]:
    cohort = cohort_from_frame(simulate(0), "severity", simulated=True)
    final = splits_of(plan_splits(cohort, SplitSettings(), 0), cohort)[-1]
    stack = fit_stack(cohort, final, StackSettings(), "none", 0).stack
    # A round number of rows gives centroids of equal weight, which is all that shap can take.
    background = make_background(cohort.matrix[:900], cohort.dictionary.inputs)
    exact = shap.explainers.Exact(stack.predict, background.centroids)

    def timed(explain: Callable) -> tuple[np.ndarray, float]:
        explain(cohort.matrix[-2:])  # shap compiles on first use, which is not counted
        start = process_time()
        return explain(cohort.matrix[:HANDS]).values, (process_time() - start) / HANDS * 1000

    our_values, ours = timed(lambda hands: shap_values(stack.predict, background, hands))
    their_values, theirs = timed(lambda hands: exact(hands, silent=True))
    np.testing.assert_allclose(our_values, their_values, atol=1e-6)
    work = "Exact SHAP values for a hand (simulated)"
    return [{"work": work, "beside": "shap.explainers.Exact", "ours": ours, "theirs": theirs, "unit": "CPU ms"}]
