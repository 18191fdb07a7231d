"""The random forest."""

import numpy as np
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier

from carpal.fitted.trees import Trees
from carpal.severity.learners.contract import Fit, Rows
from carpal.severity.model import TreeModel, as_probabilities
from carpal.severity.settings import ForestSettings


def fit_forest(
    rows: Rows, settings: ForestSettings, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    forest = RandomForestClassifier(
        min(settings.n_estimators, settings.inner_estimators) if watch else settings.n_estimators,
        max_depth=settings.max_depth,
        min_samples_leaf=settings.min_samples_leaf,
        max_features=settings.max_features,
        random_state=seed,
        n_jobs=1,
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        forest.fit(rows.x, rows.y, sample_weight=rows.weight)
    to_levels = np.eye(rows.levels, dtype=np.float32)[forest.classes_]
    shares = (forest.predict_proba(watch.x) if watch else np.empty((0, len(to_levels)))) @ to_levels

    def export() -> TreeModel:
        trees = Trees.from_forest(forest)
        trees = trees.replace(leaf_values=trees.leaf_values @ to_levels, offset=np.zeros(rows.levels))
        return TreeModel(trees=trees, link="shares")

    return Fit((), lambda steps: as_probabilities(shares, "shares"), export)
