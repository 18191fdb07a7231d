"""One split's stages in a row. The pipeline runs the same stages, each over all splits."""

from typing import NamedTuple

import numpy as np

from carpal.augmentation.samplers import Sampler
from carpal.cohorts.cohort import Cohort
from carpal.runtime.parallel import spread
from carpal.severity.calibrate import calibrate
from carpal.severity.cross_fit import CrossFit, cross_fit
from carpal.severity.features import Features
from carpal.severity.meta import assemble_meta_features, fit_meta_learner, select_meta_features
from carpal.severity.model import Stack
from carpal.severity.settings import STACK, StackSettings
from carpal.severity.training import Training, features_for, training_for
from carpal.severity.tune import tune_members, tune_meta_learner
from carpal.validation.splits import Split, SplitSettings, assign_folds


class Ensemble(NamedTuple):
    stack: Stack
    fits: dict[str, CrossFit]  # every candidate, calibrated, whether or not the stack kept it

    def predict_all(self, matrix: np.ndarray) -> dict[str, np.ndarray]:
        """The probabilities of the stack and of each candidate."""
        features = self.stack.features.transform(matrix)
        members = {name: fit.member.predict(features) for name, fit in self.fits.items()}
        return {STACK: self.stack.predict(matrix)} | members


def fit_stack(cohort: Cohort, split: Split, settings: StackSettings, sampler: Sampler, seed: int) -> Ensemble:
    features = features_for(cohort, split)
    training = training_for(cohort, split, features, sampler, seed)
    (settings,) = tune_members([training], settings)
    names = settings.candidates[::-1]  # the slow ones first, so that workers finish together
    fits = dict(zip(names, spread(cross_fit, [(name, settings.of(name), training) for name in names]), strict=True))
    return stack_fits({name: fits[name] for name in settings.candidates}, features, training, settings)


def stack_fits(fits: dict[str, CrossFit], features: Features, training: Training, settings: StackSettings) -> Ensemble:
    """The stages that follow the cross-fits."""
    fits = calibrate(fits, training, settings)
    meta_features = select_meta_features(assemble_meta_features(fits, training, settings), training, settings.meta)
    (settings,) = tune_meta_learner([(training, meta_features, settings)])
    return Ensemble(fit_meta_learner(features, fits, meta_features, training, settings.meta)[0], fits)


def fit_as_tuned(cohort: Cohort, rows: np.ndarray, settings: StackSettings, sampler: Sampler, seed: int) -> Ensemble:
    """Repeat all but the search on other rows, such as a bootstrap sample, whose copies share an inner fold."""
    inner = assign_folds(cohort.outcome[rows], cohort.patient[rows], SplitSettings().inner_folds, seed)
    return fit_stack(cohort, Split("refit", rows, rows[:0], inner), settings.without_search(), sampler, seed)
