"""Glue between the catalog and `carpal.diagnosis`."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from carpal.bundle.bundle import Bundle
from carpal.bundle.packaging import package_classifier
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.diagnosis import summaries
from carpal.diagnosis.fitting import validate_networks
from carpal.diagnosis.model import Diagnoser
from carpal.diagnosis.settings import ComparisonSettings, NetworkSettings, PreparationSettings
from carpal.diagnosis.variants import ALL_INPUTS, WITHOUT_HISTORY, variants
from carpal.explain.background import Background, make_background
from carpal.reporting.figures.diagnosis import learning_figure
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.splits import SplitSettings


def train_networks(
    cohort: Cohort,
    plan: pd.DataFrame,
    preparation: PreparationSettings,
    network: NetworkSettings,
    comparison: ComparisonSettings,
    seed: int,
) -> tuple[Diagnoser, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    done = validate_networks(cohort, plan, preparation, network, comparison, seed)
    tried = variants(cohort.dictionary.inputs, network.optimiser, comparison)
    stopping = summaries.with_variant(summaries.stopping_table(done.stops), tried)
    return done.final, done.predictions, summaries.with_variant(done.learning, tried), stopping


def compare_optimisers(
    dictionary: Dictionary, performance: pd.DataFrame, network: NetworkSettings, comparison: ComparisonSettings
) -> pd.DataFrame:
    return summaries.with_variant(performance, variants(dictionary.inputs, network.optimiser, comparison))


def measure_gains(predictions: pd.DataFrame, intervals: IntervalSettings, seed: int) -> pd.DataFrame:
    return summaries.gains_table(predictions, intervals.resamples, seed)


def draw_learning(learning: pd.DataFrame) -> tuple[Figure | None, Figure | None]:
    return learning_figure(learning, ALL_INPUTS), learning_figure(learning, WITHOUT_HISTORY)


def summarise_background(cohort: Cohort) -> Background:
    return make_background(cohort.matrix, cohort.dictionary.inputs)


def package(
    cohort: Cohort,
    model: Diagnoser,
    metrics: dict[str, Any],
    background: Background,
    splits: SplitSettings,
    preparation: PreparationSettings,
    network: NetworkSettings,
    seed: int,
) -> Bundle:
    parameters = {"splits": splits, "preparation": preparation, "network": network}
    return package_classifier(cohort, model, metrics, background, seed, parameters)
