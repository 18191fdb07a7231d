"""One split's stages in a row. The pipeline runs the same stages, each over all splits."""

from typing import NamedTuple

from carpal.augmentation.samplers import Sampler
from carpal.cohorts.cohort import Cohort
from carpal.runtime.parallel import spread
from carpal.severity.calibrate import calibrate
from carpal.severity.cross_fit import CrossFit, cross_fit
from carpal.severity.meta import assemble_meta_features, fit_meta_learner, select_meta_features
from carpal.severity.model import Stack
from carpal.severity.settings import StackSettings
from carpal.severity.training import features_for, training_for
from carpal.severity.tune import tune_members, tune_meta_learner
from carpal.validation.splits import Split


class Ensemble(NamedTuple):
    stack: Stack
    fits: dict[str, CrossFit]  # every candidate, calibrated, whether or not the stack kept it


def fit_stack(cohort: Cohort, split: Split, settings: StackSettings, sampler: Sampler, seed: int) -> Ensemble:
    features = features_for(cohort, split)
    training = training_for(cohort, split, features, sampler, seed)
    (settings,) = tune_members([training], settings)
    names = settings.candidates[::-1]  # the slow ones first, so that workers finish together
    fits = dict(zip(names, spread(cross_fit, [(name, settings.of(name), training) for name in names]), strict=True))
    fits = calibrate(fits, training, settings)
    meta_features = select_meta_features(assemble_meta_features(fits, training, settings), training, settings.meta)
    (settings,) = tune_meta_learner([training], [meta_features], [settings])
    return Ensemble(fit_meta_learner(features, fits, meta_features, training, settings.meta)[0], fits)
