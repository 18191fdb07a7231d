"""A new bundle for another site, with figures from cross-validating the whole update, its choice included."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from carpal.bundle.bundle import Bundle
from carpal.bundle.recalibrated import Recalibrated
from carpal.bundle.recalibration import NO_CHANGE, choose_adjustment, recalibrate_forecaster
from carpal.cohorts.cohort import Cohort
from carpal.errors import UserError
from carpal.progression.forecasts import forecast_rows
from carpal.runtime.seeds import derive_seed
from carpal.validation.conformal import fit_thresholds, measure
from carpal.validation.predictions import prediction_rows
from carpal.validation.splits import assign_folds

RECALIBRATED = "recalibrated"
EXTERNAL = "external"
FOLDS = 10
FEWEST_PATIENTS = 2 * FOLDS


@dataclass(frozen=True, eq=False)
class Update:
    bundle: Bundle  # still with the old bundle's metrics
    choices: Counter[str]  # on all rows: one for a classifier, and one for each step of a forecaster
    fold_choices: Counter[str]
    unseen: pd.DataFrame  # each row's prediction from an update that did not see its patient


def update_classifier(bundle: Bundle, cohort: Cohort, probabilities: np.ndarray, seed: int) -> Update:
    truth, patient = cohort.outcome, cohort.patient

    def thresholds(adjusted: np.ndarray, labels: np.ndarray) -> np.ndarray:
        # A grade that this site lacks keeps its probability, and so its threshold.
        own = fit_thresholds(adjusted, labels)
        present = np.isin(np.arange(adjusted.shape[1]), labels)
        return np.where(present, own, bundle.conformal.thresholds) if bundle.conformal else own

    unseen, folds, fold_choices = np.empty(probabilities.shape), [], Counter[str]()
    for test in _test_masks(cohort, truth, seed):
        choice, adjustment = choose_adjustment(probabilities[~test], truth[~test], patient[~test])
        adjusted = adjustment.apply(probabilities)
        unseen[test] = adjusted[test]
        folds.append((thresholds(adjusted[~test], truth[~test]), adjusted[test], truth[test]))
        fold_choices[choice] += 1

    choice, adjustment = choose_adjustment(probabilities, truth, patient)
    model = bundle.model if choice == NO_CHANGE else Recalibrated(model=bundle.classifier, adjustment=adjustment)
    conformal = bundle.conformal and measure(thresholds(adjustment.apply(probabilities), truth), folds)
    rows = prediction_rows(cohort, RECALIBRATED, EXTERNAL, np.arange(len(cohort)), unseen)
    return Update(bundle.replace(model=model, conformal=conformal), Counter([choice]), fold_choices, rows)


def update_forecaster(bundle: Bundle, cohort: Cohort, seed: int) -> Update:
    columns = (cohort.matrix, cohort.outcome, cohort.patient)
    unseen, fold_choices = [], Counter[str]()
    for test in _test_masks(cohort, np.zeros(len(cohort), dtype=int), seed):
        choices, forecaster = recalibrate_forecaster(bundle.forecaster, *(column[~test] for column in columns))
        unseen.append(forecast_rows(cohort, forecaster, RECALIBRATED, EXTERNAL, np.flatnonzero(test)))
        fold_choices.update(choices)
    choices, forecaster = recalibrate_forecaster(bundle.forecaster, *columns)
    return Update(bundle.replace(model=forecaster), Counter(choices), fold_choices, pd.concat(unseen))


def save_beside(bundle: Bundle, old: Path) -> Path:
    """Under the first free name, since an earlier update may be in use."""
    names = (f"{old.stem}_recalibrated{f'_{copy}' * (copy > 1)}.carpal" for copy in count(1))
    path = next(old.with_name(name) for name in names if not old.with_name(name).exists())
    bundle.save(path)
    return path


def _test_masks(cohort: Cohort, labels: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    if cohort.patients < FEWEST_PATIENTS:
        raise UserError(
            f"{cohort.patients} patients are too few to recalibrate on, which needs {FEWEST_PATIENTS}. "
            "Add patients, or leave out --recalibrate."
        )
    folds = assign_folds(labels, cohort.patient, FOLDS, derive_seed(seed, RECALIBRATED))
    return (folds == fold for fold in range(FOLDS))
