"""One split's forecasters, beside the same fits written the obvious way with scikit-learn."""

import warnings
from itertools import combinations, product
from time import process_time

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from carpal.cohorts.reading import cohort_from_frame
from carpal.cohorts.simulated.progression import simulate
from carpal.progression.fitting import SELECTED, fit_forecasters
from carpal.progression.learners import PENALTIES
from carpal.progression.settings import ForecastSettings
from carpal.validation.splits import SplitSettings, plan_splits, splits_of


def run() -> list[dict]:
    cohort = cohort_from_frame(simulate(0), "progression", simulated=True)
    final = splits_of(plan_splits(cohort, SplitSettings(holdout=0), 0), cohort)[-1]
    start = process_time()
    predictors = fit_forecasters(cohort, final, ForecastSettings(), 0)[SELECTED].predictors
    ours = process_time() - start

    forest = RandomForestRegressor(max_depth=5, min_samples_leaf=5, oob_score=True, random_state=0)
    others = (RidgeCV(PENALTIES), MLPRegressor(hidden_layer_sizes=(32,), batch_size=32, max_iter=70, random_state=0))
    start = process_time()
    for measure, (origin, visit) in product(range(3), combinations(range(4), 2)):
        change = cohort.outcome[:, measure, visit] - cohort.outcome[:, measure, origin]
        seen = ~np.isnan(change)
        rows = predictors.columns(cohort.matrix, cohort.outcome, origin)[seen], change[seen]
        forest.fit(*rows)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for learner in others:
                cross_val_predict(make_pipeline(StandardScaler(), learner).fit(*rows), *rows)
    theirs = process_time() - start
    work = "Fit and cross-fit the follow-up forecasters, 80 patients"
    return [{"work": work, "beside": "scikit-learn, one by one", "ours": ours, "theirs": theirs, "unit": "CPU s"}]
