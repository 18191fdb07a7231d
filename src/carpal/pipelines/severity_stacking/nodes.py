"""Each node runs one stage over every split. Its values are dicts by the split's name."""

from typing import Any

import pandas as pd

from carpal.augmentation.rows import rows_for
from carpal.augmentation.samplers import Sampler
from carpal.bundle.bundle import Bundle
from carpal.bundle.packaging import package_classifier
from carpal.cohorts.cohort import Cohort
from carpal.explain.background import Background, make_background
from carpal.reporting.names import readable
from carpal.runtime import scratch
from carpal.runtime.parallel import spread
from carpal.severity import describe, meta, tune
from carpal.severity.calibrate import calibrate
from carpal.severity.cross_fit import CrossFit, cross_fit
from carpal.severity.features import Features
from carpal.severity.fitting import Ensemble
from carpal.severity.learning_curve import LearningCurveSettings, learning_curve
from carpal.severity.meta import MetaFeatures
from carpal.severity.model import Stack
from carpal.severity.settings import STACK, StackSettings
from carpal.severity.training import Training, features_for, training_for
from carpal.validation.conformal import Conformal, coverage_table, fit_conformal
from carpal.validation.predictions import join_predictions, prediction_rows
from carpal.validation.splits import FINAL, SplitSettings, splits_of

Trainings = dict[str, Training]
Members = dict[str, dict[str, CrossFit]]
StoredSettings = dict[str, dict[str, Any]]


def prepare_training_sets(
    cohort: Cohort, plan: pd.DataFrame, synthetic: pd.DataFrame, sampler: Sampler, seed: int
) -> tuple[dict[str, Features], Trainings]:
    splits = splits_of(plan, cohort)
    features = {split.name: features_for(cohort, split) for split in splits}
    return features, {
        split.name: training_for(
            cohort, split, features[split.name], sampler, seed, lambda part: rows_for(synthetic, part.name)
        )
        for split in splits
    }


def tune_members(trainings: Trainings, settings: StackSettings, storage: str | None) -> StoredSettings:
    return _stored(trainings, tune.tune_members(list(trainings.values()), settings, storage or scratch.folder()))


def cross_fit_learner(trainings: Trainings, stored: StoredSettings, learner: str) -> dict[str, CrossFit]:
    settings = _settings(stored)
    if learner not in settings[FINAL].candidates:
        return {}
    tasks = [(learner, settings[split].of(learner), training) for split, training in trainings.items()]
    return dict(zip(trainings, spread(cross_fit, tasks), strict=True))


def calibrate_members(trainings: Trainings, stored: StoredSettings, **fits: dict[str, CrossFit]) -> Members:
    return {
        split: calibrate({name: fits[name][split] for name in settings.candidates}, trainings[split], settings)
        for split, settings in _settings(stored).items()
    }


def assemble_meta_features(members: Members, trainings: Trainings, stored: StoredSettings) -> dict[str, MetaFeatures]:
    return {
        split: meta.assemble_meta_features(members[split], trainings[split], settings)
        for split, settings in _settings(stored).items()
    }


def select_meta_features(
    meta_features: dict[str, MetaFeatures], trainings: Trainings, stored: StoredSettings
) -> dict[str, MetaFeatures]:
    tasks = [(meta_features[split], trainings[split], own.meta) for split, own in _settings(stored).items()]
    return dict(zip(stored, spread(meta.select_meta_features, tasks), strict=True))


def tune_meta_learner(
    meta_features: dict[str, MetaFeatures], trainings: Trainings, stored: StoredSettings, storage: str | None
) -> StoredSettings:
    tasks = [(trainings[split], meta_features[split], own) for split, own in _settings(stored).items()]
    return _stored(stored, tune.tune_meta_learner(tasks, storage or scratch.folder()))


def fit_meta_learner(
    cohort: Cohort,
    plan: pd.DataFrame,
    features: dict[str, Features],
    members: Members,
    meta_features: dict[str, MetaFeatures],
    trainings: Trainings,
    stored: StoredSettings,
) -> tuple[dict[str, Stack], pd.DataFrame]:
    splits, settings = splits_of(plan, cohort), _settings(stored)
    names = [split.name for split in splits]
    tasks = [(features[s], members[s], meta_features[s], trainings[s], settings[s].meta) for s in names]
    stacks, tables = {}, []
    for split, (stack, out_of_fold) in zip(splits, spread(meta.fit_meta_learner, tasks), strict=True):
        stacks[split.name] = stack
        inner = {STACK: out_of_fold} | {name: fit.out_of_fold for name, fit in members[split.name].items()}
        tables += [prediction_rows(cohort, name, split.name, split.train, values) for name, values in inner.items()]
    return stacks, join_predictions(*tables)


def predict_test_rows(cohort: Cohort, plan: pd.DataFrame, stacks: dict[str, Stack], members: Members) -> pd.DataFrame:
    ensembles = _ensembles(stacks, members)
    return join_predictions(
        *(
            prediction_rows(cohort, candidate, split.name, split.test, probabilities)
            for split in splits_of(plan, cohort)
            if len(split.test)
            for candidate, probabilities in ensembles[split.name].predict_all(cohort.matrix[split.test]).items()
        )
    )


def trace_learning_curve(
    cohort: Cohort,
    plan: pd.DataFrame,
    stacks: dict[str, Stack],
    members: Members,
    stored: StoredSettings,
    curve: LearningCurveSettings,
    sampler: Sampler,
    seed: int,
) -> pd.DataFrame:
    splits = splits_of(plan, cohort)
    return learning_curve(cohort, splits, _ensembles(stacks, members), _settings(stored), curve, sampler, seed)


def describe_stack(
    stacks: dict[str, Stack], members: Members, stored: StoredSettings, sampler: Sampler
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    settings = _settings(stored)[FINAL]
    return (
        describe.settings_table(settings, _ensembles(stacks, members)[FINAL]),
        describe.weights_table(stacks, settings.members),
        describe.methods(settings, stacks[FINAL], sampler),
    )


def summarise(
    cohort: Cohort, plan: pd.DataFrame, stacks: dict[str, Stack], predictions: pd.DataFrame, metrics: dict[str, Any]
) -> pd.DataFrame:
    return describe.summary_table(cohort, splits_of(plan, cohort), stacks[FINAL], predictions, metrics, readable)


def set_plausible_grades(
    cohort: Cohort, inner_predictions: pd.DataFrame, predictions: pd.DataFrame
) -> tuple[Conformal, pd.DataFrame]:
    conformal = fit_conformal(inner_predictions, predictions, STACK)
    return conformal, coverage_table(conformal, cohort.dictionary.levels)


def summarise_background(cohort: Cohort) -> Background:
    return make_background(cohort.matrix, cohort.dictionary.inputs)


def package(
    cohort: Cohort,
    stacks: dict[str, Stack],
    metrics: dict[str, Any],
    background: Background,
    conformal: Conformal,
    stored: StoredSettings,
    splits: SplitSettings,
    sampler: Sampler,
    seed: int,
) -> Bundle:
    parameters = {"splits": splits, "sampler": sampler, "stack": stored[FINAL]}
    return package_classifier(cohort, stacks[FINAL], metrics, background, seed, parameters, conformal)


def _settings(stored: StoredSettings) -> dict[str, StackSettings]:
    return {split: StackSettings.model_validate(values) for split, values in stored.items()}


def _stored(splits: dict[str, Any], settings: list[StackSettings]) -> StoredSettings:
    return {split: own.model_dump(mode="json") for split, own in zip(splits, settings, strict=True)}


def _ensembles(stacks: dict[str, Stack], members: Members) -> dict[str, Ensemble]:
    return {split: Ensemble(stack, members[split]) for split, stack in stacks.items()}
