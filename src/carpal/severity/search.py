"""One Optuna search over a split's inner folds, which resumes where it was stopped."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from carpal.runtime.seeds import derive_seed
from carpal.severity.cross_fit import inner_fits, pool
from carpal.severity.learners.contract import log_loss
from carpal.severity.settings import LearnerSettings
from carpal.severity.spaces import SPACES, at_point, draw
from carpal.severity.training import Training

Entrant = tuple[LearnerSettings, Training]


@dataclass(frozen=True)
class Outcome:
    learner: str
    settings: LearnerSettings
    seconds: list[float]  # of each trial


def search(entrants: Mapping[str, Entrant], trials: int, storage: Path | str | None = None) -> Outcome:
    """The learner and settings with the lowest out-of-fold log loss in `trials` trials.

    `storage` is a folder or a database URL. Only finished trials reach it, and each trial is seeded by its
    number, so a resumed search repeats none and ends as an undisturbed one would.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # The name is a hash of the rows and settings, so another cohort's trials are never taken for these.
    name = joblib.hash(
        (SPACES, [(key, settings.model_dump(), _content(rows)) for key, (settings, rows) in entrants.items()])
    )
    study = optuna.create_study(study_name=name, pruner=optuna.pruners.SuccessiveHalvingPruner(1, reduction_factor=3))
    kept = None
    if storage is not None:
        if isinstance(storage, Path):
            storage.mkdir(parents=True, exist_ok=True)
            storage = f"sqlite:///{storage / name}.sqlite"
        kept = optuna.create_study(study_name=name, storage=storage, load_if_exists=True)
        study.add_trials(kept.trials[:trials])

    seed = next(iter(entrants.values()))[1].seed
    for number in range(len(study.trials), trials):
        study.sampler = optuna.samplers.TPESampler(seed=derive_seed(seed, *entrants, number))
        trial = study.ask()
        loss = _score(trial, entrants)
        done = study.tell(trial, loss, optuna.trial.TrialState.PRUNED if loss is None else None)
        if kept:
            kept.add_trial(done)

    learner = study.best_params["learner"]
    best = draw(optuna.trial.FixedTrial(study.best_params), learner)
    seconds = [trial.duration.total_seconds() for trial in study.trials if trial.duration]
    return Outcome(learner, at_point(entrants[learner][0], best), seconds)


def _score(trial: Any, entrants: Mapping[str, Entrant]) -> float | None:
    """The log loss over all inner folds, or None once the first few show that the trial is not among the best."""
    learner = trial.suggest_categorical("learner", list(entrants))
    settings, training = entrants[learner]
    fits = []
    for held, fit in inner_fits(learner, at_point(settings, draw(trial, learner), trial=True), training):
        fits.append((held, fit))
        seen = np.any([mask for mask, _ in fits], axis=0)
        loss = log_loss(training.y[seen], pool(fits)[0])
        trial.report(loss, len(fits))
        if not seen.all() and trial.should_prune():
            return None
    return loss


def _content(training: Training) -> tuple[Any, ...]:
    arrays = [training.x, training.y, training.inner, *(part for made in training.synthetic.values() for part in made)]
    return training.seed, training.sampler, [array.tobytes() for array in arrays]
