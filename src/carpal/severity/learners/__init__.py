"""The learners, by name. To add one, see docs/architecture.md."""

from carpal.severity.learners.blend import fit_blend
from carpal.severity.learners.boosting import fit_catboost, fit_lightgbm, fit_one_vs_rest, fit_xgboost
from carpal.severity.learners.contract import Learner
from carpal.severity.learners.forest import fit_forest
from carpal.severity.learners.regression import fit_regression

LEARNERS: dict[str, Learner] = {
    "regression": fit_regression,
    "spline": fit_regression,
    "xgboost": fit_xgboost,
    "random_forest": fit_forest,
    "lightgbm": fit_lightgbm,
    "catboost": fit_catboost,
    "one_vs_rest": fit_one_vs_rest,
    "blend": fit_blend,
}
