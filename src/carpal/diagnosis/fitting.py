"""Every candidate on every split. All that a fit learns comes from its split's training rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.diagnosis.baselines import fit_regression, fit_rules
from carpal.diagnosis.model import Diagnoser
from carpal.diagnosis.preparation import fit_preparation, widest
from carpal.diagnosis.settings import ComparisonSettings, NetworkSettings, PreparationSettings
from carpal.diagnosis.training import Trained, log_loss, train_networks
from carpal.diagnosis.variants import MODEL, Variant, variants
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed
from carpal.validation.predictions import join_predictions, prediction_rows
from carpal.validation.splits import FINAL, Split, splits_of


class Networks(NamedTuple):
    final: Diagnoser  # the main network, on every row
    predictions: pd.DataFrame
    learning: pd.DataFrame  # by candidate, outer split, epoch and set of rows: `log_loss` and `accuracy`
    stops: pd.DataFrame  # by candidate, split and bag: the `epoch` that was kept


def fit_network(
    cohort: Cohort,
    rows: np.ndarray,
    preparation: PreparationSettings,
    network: NetworkSettings,
    seed: int,
) -> Diagnoser:
    """The main network on the given rows, which may repeat."""
    return _fit(cohort, rows, range(len(cohort.dictionary.inputs)), preparation, network, seed)[0]


def validate_networks(
    cohort: Cohort,
    plan: pd.DataFrame,
    preparation: PreparationSettings,
    network: NetworkSettings,
    comparison: ComparisonSettings,
    seed: int,
) -> Networks:
    tasks = [
        (cohort, split, variant, preparation, network, seed)
        for variant in variants(cohort.dictionary.inputs, network.optimiser, comparison)
        for split in splits_of(plan, cohort)
        if split.name != FINAL or variant.name == MODEL
    ]
    done = spread(fit_variant, tasks)
    return Networks(
        next(part.final for task, part in zip(tasks, done, strict=True) if task[1].name == FINAL),
        join_predictions(*(part.predictions for part in done)),
        pd.concat([part.learning for part in done], ignore_index=True),
        pd.concat([part.stops for part in done], ignore_index=True),
    )


def fit_variant(
    cohort: Cohort,
    split: Split,
    variant: Variant,
    preparation: PreparationSettings,
    network: NetworkSettings,
    seed: int,
) -> Networks:
    network = network.model_copy(update={"optimiser": variant.optimiser})
    # Variants share the split's seed, so they differ in what is compared and not in their bags.
    model, trained = _fit(cohort, split.train, variant.used, preparation, network, derive_seed(seed, split.name, MODEL))
    key = {"candidate": variant.name, "split": split.name}
    return Networks(
        model,
        prediction_rows(cohort, variant.name, split.name, split.test, model.predict(cohort.matrix[split.test])),
        _learning(cohort, split, model, trained).assign(**key) if split.outer else pd.DataFrame(),
        pd.DataFrame(key | {"bag": range(len(trained.epochs)), "epoch": trained.epochs}),
    )


def validate_baselines(
    cohort: Cohort, plan: pd.DataFrame, preparation: PreparationSettings, comparison: ComparisonSettings
) -> pd.DataFrame:
    """The predictions of regression and of the clinical rules."""
    tasks = [(cohort, split, preparation, comparison) for split in splits_of(plan, cohort) if split.name != FINAL]
    return join_predictions(*spread(_predict_with_baselines, tasks))


def _predict_with_baselines(
    cohort: Cohort, split: Split, settings: PreparationSettings, comparison: ComparisonSettings
) -> pd.DataFrame:
    inputs = cohort.dictionary.inputs
    preparation = fit_preparation(cohort.matrix[split.train], inputs, range(len(inputs)), settings)
    models = {"regression": fit_regression(cohort, split, preparation)} | fit_rules(cohort, split, comparison)
    tested = cohort.matrix[split.test]
    return join_predictions(
        *(prediction_rows(cohort, name, split.name, split.test, one.predict(tested)) for name, one in models.items())
    )


def _fit(
    cohort: Cohort,
    rows: np.ndarray,
    used: Sequence[int],
    settings: PreparationSettings,
    network: NetworkSettings,
    seed: int,
) -> tuple[Diagnoser, Trained]:
    matrix, inputs = cohort.matrix[rows], cohort.dictionary.inputs
    preparation = fit_preparation(matrix, inputs, used, settings)
    prepared, network = preparation.apply(matrix), network.for_cohort(len(cohort))
    trained = train_networks(prepared, cohort.outcome[rows], cohort.patient[rows], widest(inputs), network, seed)
    return Diagnoser(preparation=preparation, networks=trained.networks), trained


def _learning(cohort: Cohort, split: Split, model: Diagnoser, trained: Trained) -> pd.DataFrame:
    """Scored after training has ended, so the test rows cannot have steered it."""
    records = []
    for name, rows in (("training", split.train[trained.rows]), ("test", split.test)):
        prepared, case = model.preparation.apply(cohort.matrix[rows]), cohort.outcome[rows]
        for epoch, network in enumerate(trained.course, start=1):
            odds = network.scores(prepared)[:, 0]
            records.append((name, epoch, log_loss(odds, case), np.mean((odds > 0) == case)))
    return pd.DataFrame(records, columns=["rows", "epoch", "log_loss", "accuracy"])
