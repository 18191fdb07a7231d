"""XGBoost, LightGBM and CatBoost. Each starts from the grades' log prior, which is then its export's offset."""

from math import ceil
from typing import Any

import numpy as np

from carpal.severity.learners.contract import Fit, Rows
from carpal.severity.learners.exports import catboost_trees, lightgbm_trees, xgboost_trees
from carpal.severity.model import Link, TreeModel, as_probabilities, logit
from carpal.severity.settings import BoostingSettings, CatBoostSettings, LightGBMSettings, XGBoostSettings


def fit_xgboost(
    rows: Rows,
    settings: XGBoostSettings,
    seed: int,
    watch: Rows | None = None,
    steps: int | None = None,
    link: Link = "softmax",
) -> Fit:
    import xgboost

    joint = link == "softmax"
    offset = rows.log_prior if joint else logit(np.exp(rows.log_prior))

    def table(part: Rows) -> Any:
        # Given one column of labels per grade, XGBoost grows an independent binary model for each.
        labels = part.y if joint else np.eye(part.levels)[part.y]
        return xgboost.DMatrix(part.x, labels, weight=part.weight, base_margin=_tiled(offset, part), nthread=1)

    parameters = {
        "eta": settings.learning_rate,
        "max_depth": settings.max_depth,
        "subsample": settings.subsample,
        "colsample_bytree": settings.colsample,
        "lambda": settings.l2,
        "min_child_weight": settings.min_child_weight,
        "max_bin": settings.max_bin,
        "seed": seed,
        "nthread": 1,
        "verbosity": 0,
    } | ({"objective": "multi:softprob", "num_class": rows.levels} if joint else {"objective": "binary:logistic"})
    held = table(watch) if watch else None
    stopping = bool(watch and settings.patience)
    history: dict[str, Any] = {}
    booster = xgboost.train(
        parameters,
        table(rows),
        _rounds(settings, steps),
        evals=[(held, "watched")] if held and stopping else None,
        early_stopping_rounds=settings.patience if stopping else None,
        evals_result=history,
        verbose_eval=False,
    )

    def watched(steps: int | None) -> np.ndarray:
        assert held
        rounds = (0, min(steps or 0, booster.num_boosted_rounds()))
        return as_probabilities(booster.predict(held, output_margin=True, iteration_range=rounds).astype(float), link)

    return Fit(_losses(history, "watched"), watched, lambda: TreeModel(trees=xgboost_trees(booster, offset), link=link))


def fit_one_vs_rest(
    rows: Rows, settings: XGBoostSettings, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    return fit_xgboost(rows, settings, seed, watch, steps, link="one_vs_rest")


def fit_lightgbm(
    rows: Rows, settings: LightGBMSettings, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    import lightgbm

    offset = rows.log_prior
    parameters = {
        "objective": "multiclass",
        "num_class": rows.levels,
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
        "num_leaves": settings.num_leaves,
        "min_data_in_leaf": settings.min_child_samples,
        "extra_trees": settings.extra_trees,
        "bagging_fraction": settings.subsample,
        "bagging_freq": 1,  # without it the fraction is ignored
        "feature_fraction": settings.colsample,
        "lambda_l2": settings.l2,
        "max_bin": settings.max_bin,
        "feature_pre_filter": False,
        "force_col_wise": True,  # otherwise chosen by a timing trial, which would make results vary
        "seed": seed,
        "num_threads": 1,
        "verbosity": -1,
    }

    def table(part: Rows, reference: Any = None) -> Any:
        return lightgbm.Dataset(part.x, part.y, reference, weight=part.weight, init_score=_tiled(offset, part))

    training = table(rows)
    history: dict[str, Any] = {}
    stopping: dict[str, Any] = {}
    if watch and settings.patience:
        callbacks = [lightgbm.early_stopping(settings.patience, verbose=False), lightgbm.record_evaluation(history)]
        stopping = {"valid_sets": [table(watch, training)], "callbacks": callbacks}
    booster = lightgbm.train(parameters, training, _rounds(settings, steps), keep_training_booster=True, **stopping)

    def watched(steps: int | None) -> np.ndarray:
        assert watch
        scores = booster.predict(watch.x, num_iteration=steps or -1, raw_score=True, num_threads=1)
        return as_probabilities(scores + offset, "softmax")

    return Fit(
        _losses(history, "valid_0"), watched, lambda: TreeModel(trees=lightgbm_trees(booster, offset), link="softmax")
    )


def fit_catboost(
    rows: Rows, settings: CatBoostSettings, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    import catboost

    offset = rows.log_prior

    def table(part: Rows) -> Any:
        # A row of no weight for each absent grade: CatBoost would otherwise drop the grade's column.
        absent = np.setdiff1d(np.arange(part.levels), part.y)
        x, y = np.vstack([part.x, part.x[np.zeros_like(absent)]]), np.append(part.y, absent)
        weight = np.append(np.ones(len(part.y)) if part.weight is None else part.weight, np.zeros(len(absent)))
        return catboost.Pool(x, y, weight=weight, baseline=np.tile(offset, (len(y), 1)), thread_count=1)

    bootstrap = {"bootstrap_type": "Bernoulli", "subsample": settings.subsample}
    model = catboost.CatBoost(
        {
            "loss_function": "MultiClass",
            "iterations": _rounds(settings, steps),
            "learning_rate": settings.learning_rate,
            "depth": settings.max_depth,
            "rsm": settings.colsample,
            "l2_leaf_reg": settings.l2,
            "border_count": settings.max_bin,
            "random_seed": seed,
            "thread_count": 1,
            "logging_level": "Silent",
            "allow_writing_files": False,
        }
        | (bootstrap if settings.subsample < 1 else {"bootstrap_type": "No"})
    )
    stopping: dict[str, Any] = {}
    if watch and settings.patience:
        stopping = {"eval_set": table(watch), "early_stopping_rounds": settings.patience, "use_best_model": False}
    model.fit(table(rows), **stopping)

    def watched(steps: int | None) -> np.ndarray:
        assert watch
        rounds = min(steps or 0, model.tree_count_)
        return as_probabilities(model.predict(watch.x, ntree_end=rounds, thread_count=1) + offset, "softmax")

    return Fit(
        _losses(model.get_evals_result(), "validation"),
        watched,
        lambda: TreeModel(trees=catboost_trees(model, offset), link="softmax"),
    )


def _rounds(settings: BoostingSettings, steps: int | None) -> int:
    # The refit has more rows than an inner fold had, and bears a few more rounds.
    return min(settings.n_estimators, ceil(1.1 * steps)) if steps else settings.n_estimators


def _tiled(offset: np.ndarray, rows: Rows) -> np.ndarray:
    return np.tile(offset, (len(rows.y), 1))


def _losses(history: dict[str, Any], name: str) -> list[float]:
    """The one metric that each library records under its name for the watched rows."""
    return next(iter(history[name].values())) if name in history else []
