"""Each node that fits works on the outer folds, from what the main job stored for them."""

from typing import Any

import pandas as pd

from carpal.augmentation.samplers import SAMPLERS, Sampler
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.runtime.parallel import spread
from carpal.severity import comparison
from carpal.severity.cross_fit import CrossFit
from carpal.severity.features import Features
from carpal.severity.fitting import Ensemble
from carpal.severity.meta import MetaFeatures
from carpal.severity.model import Stack
from carpal.severity.rivals import rival_predictions
from carpal.severity.settings import STACK, StackSettings
from carpal.severity.training import Training
from carpal.severity.variants import Fold, meta_predictions, recipe_predictions
from carpal.stats import classifiers
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.curves import calibration_curve_table
from carpal.validation.performance import calibration_performance
from carpal.validation.predictions import in_splits, join_predictions, prediction_rows, probabilities_of
from carpal.validation.splits import OUTER, Split, SplitSettings, splits_of

Members = dict[str, dict[str, CrossFit]]
StoredSettings = dict[str, dict[str, Any]]


def fit_rivals(
    cohort: Cohort, plan: pd.DataFrame, features: dict[str, Features], trainings: dict[str, Training]
) -> pd.DataFrame:
    tasks = [(cohort, split, features[split.name], trainings[split.name]) for split in _outer(plan, cohort)]
    return join_predictions(*spread(rival_predictions, tasks))


def fit_recipes(
    cohort: Cohort,
    plan: pd.DataFrame,
    features: dict[str, Features],
    stored: StoredSettings,
    predictions: pd.DataFrame,
    sampler: Sampler,
    seed: int,
    **fits: dict[str, CrossFit],
) -> pd.DataFrame:
    raw = {split: {name: own[split] for name, own in fits.items() if own} for split in stored}
    folds = _folds(cohort, plan, features, stored, predictions, raw)
    return join_predictions(*spread(recipe_predictions, [(fold, sampler, seed) for fold in folds]))


def fit_meta_learners(
    cohort: Cohort,
    plan: pd.DataFrame,
    features: dict[str, Features],
    stored: StoredSettings,
    predictions: pd.DataFrame,
    members: Members,
    meta_features: dict[str, MetaFeatures],
    trainings: dict[str, Training],
) -> pd.DataFrame:
    folds = _folds(cohort, plan, features, stored, predictions, members)
    tasks = [(fold, meta_features[fold.split.name], trainings[fold.split.name]) for fold in folds]
    return join_predictions(*spread(meta_predictions, tasks))


def compare_classifiers(predictions: pd.DataFrame, rivals: pd.DataFrame) -> pd.DataFrame:
    return comparison.classifier_table(join_predictions(in_splits(predictions), rivals))


def compare_meta_learners(predictions: pd.DataFrame, stored: StoredSettings) -> pd.DataFrame:
    chosen = [settings["meta"]["learner"] for split, settings in stored.items() if split.startswith(OUTER)]
    return comparison.meta_learner_table(predictions, chosen)


def compare_recipes(
    recipes: pd.DataFrame, sampler: Sampler, intervals: IntervalSettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return (
        comparison.ablation_table(recipes),
        comparison.sampler_table(recipes, sampler),
        comparison.change_table(recipes, intervals.resamples, seed),
    )


def check_sampler_calibration(
    dictionary: Dictionary, recipes: pd.DataFrame, intervals: IntervalSettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    arguments = recipes[recipes["candidate"].isin(SAMPLERS)], dictionary.levels, intervals.resamples, seed
    return calibration_performance(*arguments), calibration_curve_table(*arguments)


def measure_overfitting(
    cohort: Cohort, plan: pd.DataFrame, stacks: dict[str, Stack], members: Members, predictions: pd.DataFrame
) -> pd.DataFrame:
    trained = [
        prediction_rows(cohort, candidate, split.name, split.train, probabilities)
        for split in _outer(plan, cohort)
        for candidate, probabilities in (
            Ensemble(stacks[split.name], members[split.name]).predict_all(cohort.matrix[split.train]).items()
        )
    ]
    return comparison.gap_table(join_predictions(*trained), in_splits(predictions))


def weigh_the_stack(
    predictions: pd.DataFrame, splits: SplitSettings, intervals: IntervalSettings, seed: int
) -> pd.DataFrame:
    return comparison.stack_tests(in_splits(predictions), splits.folds, intervals.resamples, seed)


def rank_classifiers(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    scores = comparison.fold_scores(in_splits(predictions))
    accuracy = comparison.by_fold(scores, "accuracy")
    return {
        "fold_scores": comparison.fold_table(scores),
        "friedman": classifiers.friedman(accuracy),
        "ranks": classifiers.mean_ranks(accuracy),
        "nemenyi": classifiers.nemenyi(accuracy),
        "paired_tests": classifiers.paired_tests(accuracy, STACK),
    }


def _outer(plan: pd.DataFrame, cohort: Cohort) -> list[Split]:
    return [split for split in splits_of(plan, cohort) if split.outer]


def _folds(
    cohort: Cohort,
    plan: pd.DataFrame,
    features: dict[str, Features],
    stored: StoredSettings,
    predictions: pd.DataFrame,
    fits: Members,
) -> list[Fold]:
    stacked = predictions[predictions["candidate"] == STACK].sort_values("row").groupby("split")
    return [
        Fold(
            cohort,
            split,
            features[split.name],
            StackSettings.model_validate(stored[split.name]),
            fits[split.name],
            probabilities_of(stacked.get_group(split.name)),
        )
        for split in _outer(plan, cohort)
    ]
