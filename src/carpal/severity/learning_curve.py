"""How the scores change with the number of patients: the paper's Figures 11 and 15."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from carpal.augmentation.samplers import Sampler
from carpal.cohorts.cohort import Cohort
from carpal.runtime.options import Options
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed
from carpal.severity.fitting import Ensemble, fit_as_tuned
from carpal.severity.learners.contract import log_loss
from carpal.severity.settings import StackSettings
from carpal.validation.splits import Split, assign_folds

_PARTS = 20


class LearningCurveSettings(Options):
    shares: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = (0.2, 0.4, 0.7)  # of the training patients
    folds: int = Field(2, ge=1)  # how many of the outer folds to average over


def learning_curve(
    cohort: Cohort,
    splits: list[Split],
    ensembles: Mapping[str, Ensemble],
    settings: Mapping[str, StackSettings],
    curve: LearningCurveSettings,
    sampler: Sampler,
    seed: int,
) -> pd.DataFrame:
    """Scores on real rows. The last point is the ensemble that cross-validation has already fitted."""
    outer = [split for split in splits if split.outer][: curve.folds]
    tasks = [
        (cohort, split, share, settings[split.name], sampler, seed)
        for share in sorted(set(curve.shares), reverse=True)
        for split in outer
    ]
    points = [
        *spread(_refit, tasks),
        *(_score(cohort, split.train, split.test, 1.0, ensembles[split.name]) for split in outer),
    ]
    table = pd.concat(points).groupby(["candidate", "share"], sort=False, as_index=False).mean()
    return table.sort_values("share", kind="stable", ignore_index=True).round({"rows": 0}).astype({"rows": int})


def _refit(
    cohort: Cohort, split: Split, share: float, settings: StackSettings, sampler: Sampler, seed: int
) -> pd.DataFrame:
    # Parts are stratified and nested, so that a larger share only adds patients.
    part = assign_folds(cohort.outcome[split.train], cohort.patient[split.train], _PARTS, derive_seed(seed, split.name))
    train = split.train[part < max(2, round(share * _PARTS))]
    ensemble = fit_as_tuned(cohort, train, settings, sampler, derive_seed(seed, split.name, share))
    return _score(cohort, train, split.test, share, ensemble)


def _score(cohort: Cohort, train: np.ndarray, test: np.ndarray, share: float, ensemble: Ensemble) -> pd.DataFrame:
    points = []
    for candidate, probabilities in ensemble.predict_all(cohort.matrix).items():
        point = {"candidate": candidate, "share": share, "rows": len(train)}
        for side, rows in (("training", train), ("test", test)):
            point[f"{side}_accuracy"] = np.mean(probabilities[rows].argmax(axis=1) == cohort.outcome[rows])
            point[f"{side}_log_loss"] = log_loss(cohort.outcome[rows], probabilities[rows])
        points.append(point)
    return pd.DataFrame(points)
