"""What the search may vary. The ranges cover the paper's Table 7 and much smaller models."""

from typing import Any, NamedTuple

from carpal.severity.settings import BoostingSettings, ForestSettings, LearnerSettings


class Range(NamedTuple):
    low: float
    high: float
    log: bool = False


_BOOSTING = {"learning_rate": Range(0.03, 0.4, log=True), "subsample": Range(0.5, 1.0), "colsample": Range(0.2, 1.0)}

SPACES: dict[str, dict[str, Range | list[Any]]] = {
    "xgboost": {
        **_BOOSTING,
        "max_depth": Range(1, 10, log=True),
        "l2": Range(0.1, 30.0, log=True),
        "min_child_weight": Range(0.1, 10.0, log=True),
    },
    "random_forest": {
        "max_depth": Range(3, 30, log=True),
        "min_samples_leaf": Range(1, 30, log=True),
        "max_features": ["log2", "sqrt", 0.3],
    },
    "lightgbm": {
        **_BOOSTING,
        "max_depth": Range(2, 10),
        "num_leaves": Range(2, 80, log=True),
        "min_child_samples": Range(5, 60, log=True),
        "extra_trees": [False, True],
    },
    # A symmetric tree's cost doubles with each level, so this space stops at Table 7's depth and learning rate.
    "catboost": {
        **_BOOSTING,
        "learning_rate": Range(0.07, 0.4, log=True),
        "max_depth": Range(1, 7, log=True),
        "l2": Range(1.0, 30.0, log=True),
    },
    "regression": {"ordinal": Range(1.0, 100.0, log=True)},
    "blend": {"shrinkage": Range(0.1, 100.0, log=True)},
}


def draw(trial: Any, learner: str) -> dict[str, Any]:
    """One point of a learner's space, from an Optuna trial."""
    point = {}
    for name, choices in SPACES[learner].items():
        key = f"{learner}.{name}"
        if isinstance(choices, Range):
            suggest = trial.suggest_int if isinstance(choices.low, int) else trial.suggest_float
            point[name] = suggest(key, choices.low, choices.high, log=choices.log)
        else:
            point[name] = trial.suggest_categorical(key, choices)
    return point


def at_point(settings: LearnerSettings, point: dict[str, Any], trial: bool = False) -> LearnerSettings:
    """The number of trees is not searched: boosters stop early, and a larger forest is only ever steadier."""
    if isinstance(settings, BoostingSettings):
        point = point | {"patience": settings.patience or 10}
    if isinstance(settings, ForestSettings) and trial:
        point = point | {"inner_estimators": min(settings.inner_estimators, 30)}
    return settings.model_copy(update=point)
