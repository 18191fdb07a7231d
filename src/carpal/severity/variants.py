"""The stack's recipe with one part changed, on one split. What the main job has fitted is not fitted again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from carpal.augmentation.samplers import SAMPLERS, Sampler
from carpal.cohorts.cohort import Cohort
from carpal.runtime.seeds import derive_seed
from carpal.severity.cross_fit import CrossFit, cross_fit, fit_learner
from carpal.severity.features import Features
from carpal.severity.fitting import stack_fits
from carpal.severity.meta import MetaFeatures, fit_meta_learner
from carpal.severity.model import Member
from carpal.severity.settings import BASELINE, META_LEARNERS, PAPER_LEARNERS, StackSettings
from carpal.severity.training import Training, training_for
from carpal.validation.predictions import join_predictions, prediction_rows
from carpal.validation.splits import Split

# Candidates. XGBoost on the plain inputs is named for its sampler, so the ablation shares two with the samplers.
ENGINEERED, STACKED = "adasyn_engineered", "adasyn_stacked"
ABLATION = {
    "none": "C1: XGBoost alone",
    "adasyn": "C2: with ADASYN",
    ENGINEERED: "C3: with engineered features",
    STACKED: "C4: with the calibrated stack",
}


@dataclass(frozen=True, eq=False)
class Fold:
    """What the main job made of one split."""

    cohort: Cohort
    split: Split
    features: Features
    settings: StackSettings
    fits: dict[str, CrossFit]
    stacked: np.ndarray  # the stack's probabilities for the test rows

    @property
    def test(self) -> np.ndarray:
        return self.cohort.matrix[self.split.test]

    def table(self, probabilities: dict[str, np.ndarray]) -> pd.DataFrame:
        cohort, split = self.cohort, self.split
        return join_predictions(
            *(prediction_rows(cohort, name, split.name, split.test, values) for name, values in probabilities.items())
        )


def recipe_predictions(fold: Fold, in_use: Sampler, seed: int) -> pd.DataFrame:
    """XGBoost under each sampler, then with ADASYN and engineered features, then the stack with both.

    XGBoost is left uncalibrated, so that a sampler's effect on its probabilities shows. `fold.fits` are too.
    """
    test = fold.features.transform(fold.test)
    probabilities = {str(sampler): _plain_xgboost(fold, sampler, in_use, seed).predict(test) for sampler in SAMPLERS}

    # Tuned settings are kept, so that only the part under test changes.
    engineered = {str(name): fold.settings.of(name).model_copy(update={"engineered": True}) for name in PAPER_LEARNERS}
    full = fold.settings.without_search().model_copy(update=engineered)
    fits = {
        name: fit
        for name, fit in fold.fits.items()
        if name == BASELINE or (in_use == "adasyn" and full.of(name) == fold.settings.of(name))
    }
    stacked = fold.stacked
    if changed := fold.fits.keys() - fits.keys():
        training = training_for(fold.cohort, fold.split, fold.features, "adasyn", seed)
        fits |= {name: cross_fit(name, full.of(name), training) for name in changed}
        stacked = stack_fits(fits, fold.features, training, full).stack.predict_features(test)
    return fold.table(probabilities | {ENGINEERED: fits["xgboost"].member.predict(test), STACKED: stacked})


def meta_predictions(fold: Fold, meta_features: MetaFeatures, training: Training) -> pd.DataFrame:
    """The stack under each meta-learner, over the same members. `fold.fits` are calibrated."""
    probabilities = {}
    for name in META_LEARNERS:
        if name == fold.settings.meta.learner:
            probabilities[str(name)] = fold.stacked
        else:
            settings = fold.settings.meta.model_copy(update={"learner": name})
            stack, _ = fit_meta_learner(fold.features, fold.fits, meta_features, training, settings)
            probabilities[name] = stack.predict(fold.test)
    return fold.table(probabilities)


def _plain_xgboost(fold: Fold, sampler: Sampler, in_use: Sampler, seed: int) -> Member:
    if sampler == in_use and not fold.settings.xgboost.engineered:
        return fold.fits["xgboost"].member
    settings = fold.settings.xgboost.model_copy(update={"engineered": False})
    training = training_for(fold.cohort, fold.split, fold.features, sampler, seed)
    if settings.patience:
        return cross_fit("xgboost", settings, training).member
    # Without early stopping, the inner folds have nothing to choose.
    fit = fit_learner("xgboost", settings, training.rows(training.plain), derive_seed(training.seed, "xgboost"))
    return Member(model=fit.export(), columns=training.plain)
