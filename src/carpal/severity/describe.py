"""The fitted stack in tables and words."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from carpal.augmentation.samplers import TITLES, Sampler
from carpal.cohorts.cohort import Cohort
from carpal.runtime.words import listed
from carpal.severity.calibrate import calibration_method
from carpal.severity.fitting import Ensemble
from carpal.severity.model import Blend, Stack
from carpal.severity.settings import BASELINE, PAPER_LEARNERS, STACK, BoostingSettings, StackSettings
from carpal.validation.predictions import in_splits, probabilities_of
from carpal.validation.splits import FINAL, HOLDOUT, OUTER, Split

_WORDS = {
    "regression": "ridge multinomial regression on the normal scores of the inputs",
    "spline": "a multinomial regression on linear splines, penalised towards ordered effects",
    "xgboost": "XGBoost",
    "random_forest": "a random forest",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "one_vs_rest": "one XGBoost model for each grade against the rest",
    "blend": "a weighted product of the members' probabilities, with no negative weight",
}


def settings_table(settings: StackSettings, final: Ensemble) -> pd.DataFrame:
    """The paper's Table 7, for the saved model."""
    learners = {name: settings.of(name) for name in settings.candidates}
    learners[f"meta-learner: {settings.meta.learner}"] = getattr(settings.meta, settings.meta.learner)
    rows = []
    for name, own in learners.items():
        values = {key: value for key, value in own.model_dump().items() if value is not None}
        if values.pop("engineered") and name in final.fits:
            values["on"] = "all features"
        if isinstance(own, BoostingSettings) and name in final.fits and final.fits[name].steps:
            values["best round on the inner folds"] = final.fits[name].steps
        shown = (
            f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}" for key, value in values.items()
        )
        rows.append({"candidate": name, "settings": ", ".join(shown)})
    return pd.DataFrame(rows)


def weights_table(stacks: Mapping[str, Stack], members: tuple[str, ...]) -> pd.DataFrame:
    """Each member's weight in the saved blend, and its range over the splits; empty for another meta-learner."""
    blends = {
        split: dict(zip(stack.members, stack.meta.weights, strict=True))
        for split, stack in stacks.items()
        if isinstance(stack.meta, Blend)
    }
    if FINAL not in blends:
        return pd.DataFrame(columns=["candidate", "weight", "lowest", "highest"])
    weights = pd.DataFrame(blends).reindex(list(dict.fromkeys(members))).fillna(0)
    summary = {"weight": weights[FINAL], "lowest": weights.min(axis=1), "highest": weights.max(axis=1)}
    return pd.DataFrame(summary).reset_index(names="candidate")


def summary_table(
    cohort: Cohort,
    splits: list[Split],
    final: Stack,
    predictions: pd.DataFrame,
    metrics: dict[str, Any],
    title_of: Callable[[str], str],
) -> pd.DataFrame:
    """The paper's Table 11, with a column for cross-validation and one for the hold-out."""
    columns = {}
    for kind, title, scores in (
        (OUTER, "Cross-validation", metrics["models"]),
        (HOLDOUT, "Hold-out", metrics.get("holdout")),
    ):
        if not scores:
            continue
        own = [split for split in splits if split.name.startswith(kind)]
        tested = in_splits(predictions[predictions["candidate"] == STACK], kind)
        wrong = (probabilities_of(tested).argmax(axis=1) != tested["truth"]).mean() * tested["row"].nunique()
        best = max((name for name in scores if name != STACK), key=lambda name: scores[name]["accuracy"]["value"])
        columns[title] = {
            "Rows": len(cohort),
            "Features": len(final.features.names),
            "Grades": len(final.levels),
            "Real training rows per fit": round(np.mean([len(split.train) for split in own])),
            "Rows tested": tested["row"].nunique(),
            "Rows misclassified": round(wrong),
            **{
                label: f"{scores[STACK][metric]['value']:.3f}"
                for label, metric in (("Accuracy", "accuracy"), ("Macro F1", "f1_macro"), ("ROC AUC", "roc_auc"))
            },
            "Most accurate single model": f"{title_of(best)} ({scores[best]['accuracy']['value']:.3f})",
        }
    return pd.DataFrame(columns).astype(str).reset_index(names="Item")


def methods(settings: StackSettings, final: Stack, sampler: Sampler) -> str:
    """For the report, from the settings of the saved model."""
    features, meta = final.features, settings.meta
    engineered = [_WORDS[name] for name in settings.candidates if settings.of(name).engineered]
    boosters = [settings.of(name) for name in PAPER_LEARNERS if name != "random_forest"]
    calibration = calibration_method(settings, sampler)
    sentences = [
        "Every step below was repeated within each training set.",
        len(features.marked)
        and "A missing value was replaced by the training median and marked in a column of its own.",
        f"Squares, logarithms, products, ratios and bands brought the {len(features.plain_names)} input columns to "
        f"{len(features.names)} features.",
        f"These were given to {listed(engineered)}, and the input columns alone to the other learners."
        if engineered
        else "The learners were given the input columns alone.",
        "The grades were not rebalanced."
        if sampler == "none"
        else f"The grades were rebalanced with {TITLES[sampler]}, anew for each inner fold's training rows.",
        f"The members of the stack were {listed([_WORDS[name] for name in settings.members], '; ')}.",
        settings.search.trials
        and f"The settings of the four tree learners were chosen by {settings.search.trials} Optuna trials each, for "
        "the lowest log loss on the inner folds.",
        any(getattr(booster, "patience", 0) for booster in boosters)
        and "The number of boosting rounds was chosen by log loss on the inner folds.",
        calibration != "none"
        and f"The members were calibrated by {calibration} regression on their out-of-fold predictions of real rows.",
        f"The meta-learner was {_WORDS[meta.learner].replace('the inputs', 'the meta-features')}, fitted to "
        "the members' out-of-fold probabilities" + (" and the features." if final.passthrough else "."),
        meta.keep < 1
        and meta.learner != "blend"
        and f"Recursive elimination with L1-penalised logistic regression kept {len(final.selected)} meta-features.",
        settings.search.meta_trials
        and f"The meta-learner and its settings were chosen by {settings.search.meta_trials} further trials.",
        f"The baseline was {_WORDS[BASELINE]}, on real rows only"
        + ("." if settings.regression.penalty else ", with its penalty chosen on the inner folds."),
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))
