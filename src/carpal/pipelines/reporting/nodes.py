from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from carpal.augmentation.samplers import Sampler
from carpal.bundle.packaging import provenance
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.names import key, keys_of
from carpal.cohorts.reading import read_column
from carpal.diagnosis.fitting import fit_network
from carpal.diagnosis.settings import NetworkSettings, PreparationSettings
from carpal.errors import UserError, suggest
from carpal.fitted.base import Classifier
from carpal.pipelines.evaluation import tested_rows, with_baseline
from carpal.reporting import methods
from carpal.reporting.html import to_html
from carpal.reporting.settings import ComparatorSettings, InstabilitySettings, SubgroupSettings
from carpal.reporting.study import study_report, study_workbook
from carpal.severity.fitting import fit_as_tuned
from carpal.severity.model import Stack
from carpal.severity.settings import StackSettings
from carpal.validation import instability, net_benefit
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.predictions import join_predictions
from carpal.validation.splits import FINAL, splits_of
from carpal.validation.subgroups import group_labels, subgroup_table, typed

USUAL_SUBGROUPS = ("sex", "gender", "age", "diabetes")
USUAL_COMPARATOR = "CSA"
SHOWN_THRESHOLDS = (0.1, 0.2, 0.3, 0.5, 0.7)


def weigh_decisions(
    cohort: Cohort,
    plan: pd.DataFrame,
    predictions: pd.DataFrame,
    comparator: ComparatorSettings,
    intervals: IntervalSettings,
    seed: int,
    model: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    tested = with_baseline(tested_rows(predictions, model), model)
    if name := _comparator(cohort, comparator):
        outer = [split for split in splits_of(plan, cohort) if split.outer]
        tested = join_predictions(tested, net_benefit.single_input_predictions(cohort, outer, name))
    table = net_benefit.decision_table(tested, cohort.dictionary.levels, intervals.resamples, seed)
    return table, net_benefit.at_thresholds(table, SHOWN_THRESHOLDS)


def score_subgroups(
    cohort: Cohort,
    predictions: pd.DataFrame,
    file: str | None,
    subgroups: SubgroupSettings,
    intervals: IntervalSettings,
    seed: int,
    model: str,
) -> pd.DataFrame:
    study = cohort.dictionary.study
    names = getattr(subgroups, study)
    if names is None:
        names = [name for usual in USUAL_SUBGROUPS if (name := _input_called(cohort, usual))]
    groups = {}
    for name in names:
        if known := _input_called(cohort, name):
            groups[known] = group_labels(cohort.values[known])
        elif file:
            groups[name] = group_labels(typed(read_column(file, name, cohort)))
        else:
            raise _no_such_input(cohort, name, f"report.subgroups.{study}")
    tested = tested_rows(predictions, model)
    return subgroup_table(tested[tested["candidate"] == model], groups, subgroups.smallest, intervals.resamples, seed)


def refit_stack(
    cohort: Cohort,
    stacks: dict[str, Stack],
    final_settings: dict[str, Any],
    sampler: Sampler,
    settings: InstabilitySettings,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every stage is repeated but the tuning, whose result is kept."""
    refit = partial(_stack_on, cohort, StackSettings.model_validate(final_settings[FINAL]), sampler)
    return _instability(cohort, stacks[FINAL], refit, settings, seed)


def refit_network(
    cohort: Cohort,
    model: Classifier,
    preparation: PreparationSettings,
    network: NetworkSettings,
    settings: InstabilitySettings,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    refit = partial(fit_network, cohort, preparation=preparation, network=network)
    return _instability(cohort, model, refit, settings, seed)


def write_report(
    cohort: Cohort, model_methods: str, parameters: dict[str, Any], report: dict[str, Any], seed: int, **results: Any
) -> tuple[bytes, bytes]:
    from carpal.reporting.word import to_word

    study = cohort.dictionary.study
    method = [methods.data_methods(cohort), *model_methods.split("\n\n")]
    if cohort.dictionary.levels:  # a forecaster's own text says how it was validated
        method.append(methods.validation_methods(parameters["splits"]))
        method += methods.evaluation_methods(report, _comparator(cohort, report["comparator"]))
    document = study_report(cohort, method, provenance(cohort, seed, {study: parameters, "report": report}), results)
    return to_html(document), to_word(document)


def write_workbook(cohort: Cohort, **tables: pd.DataFrame) -> bytes:
    return study_workbook(cohort, tables)


def _instability(
    cohort: Cohort, model: Classifier, refit: instability.Refit, settings: InstabilitySettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    found = model.predict(cohort.matrix), instability.refitted_predictions(cohort, refit, settings.refits, seed)
    levels = cohort.dictionary.levels
    return instability.instability_table(*found, levels), instability.instability_points(*found, levels, seed)


def _stack_on(cohort: Cohort, settings: StackSettings, sampler: Sampler, rows: np.ndarray, seed: int) -> Stack:
    return fit_as_tuned(cohort, rows, settings, sampler, seed).stack


def _comparator(cohort: Cohort, settings: ComparatorSettings) -> str | None:
    named = getattr(settings, cohort.dictionary.study)
    found = _input_called(cohort, named or USUAL_COMPARATOR)
    if named and not found:
        raise _no_such_input(cohort, named, f"report.comparator.{cohort.dictionary.study}")
    return found


def _input_called(cohort: Cohort, name: str) -> str | None:
    return next((item.name for item in cohort.dictionary.inputs if key(name) in keys_of(item)), None)


def _no_such_input(cohort: Cohort, name: str, setting: str) -> UserError:
    return UserError(f"{setting} names '{name}', which is not an input. {suggest(name, cohort.values.columns)}")
