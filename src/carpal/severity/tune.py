"""Tune the members, then the meta-learner, for each split on that split's training rows alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import effective_n_jobs

from carpal.runtime.parallel import spread
from carpal.runtime.progress import say
from carpal.severity.meta import MetaFeatures, meta_columns
from carpal.severity.search import Entrant, Outcome, search
from carpal.severity.settings import META_LEARNERS, PAPER_LEARNERS, StackSettings
from carpal.severity.training import Training

_PILOT_TRIALS = 4


def tune_members(
    trainings: Sequence[Training], settings: StackSettings, storage: Path | str | None = None
) -> list[StackSettings]:
    if not settings.search.trials:
        return [settings] * len(trainings)
    searches: list[dict[str, Entrant]] = [
        {name: (settings.of(name), training)} for training in trainings for name in PAPER_LEARNERS
    ]
    outcomes = iter(_search_all("learners", searches, len(PAPER_LEARNERS), settings.search.trials, storage))
    return [settings.model_copy(update={name: next(outcomes).settings for name in PAPER_LEARNERS}) for _ in trainings]


def tune_meta_learner(
    splits: Sequence[tuple[Training, MetaFeatures, StackSettings]], storage: Path | str | None = None
) -> list[StackSettings]:
    settings = [own for _, _, own in splits]
    trials = settings[0].search.meta_trials
    if not trials:
        return settings
    searches: list[dict[str, Entrant]] = [
        {
            name: (getattr(own.meta, name), training.over(features.values[:, meta_columns(name, features, training)]))
            for name in META_LEARNERS
        }
        for training, features, own in splits
    ]
    return [
        own.model_copy(
            update={"meta": own.meta.model_copy(update={"learner": best.learner, best.learner: best.settings})}
        )
        for own, best in zip(settings, _search_all("meta-learner", searches, 1, trials, storage), strict=True)
    ]


def _search_all(
    what: str, searches: list[dict[str, Entrant]], per_split: int, trials: int, storage: Path | str | None
) -> list[Outcome]:
    if storage is not None:
        # A few trials on the first split give the pace. They are stored, so they are not run again.
        pilots = spread(search, [(entrants, min(trials, _PILOT_TRIALS), storage) for entrants in searches[:per_split]])
        pace = np.mean([seconds for pilot in pilots for seconds in pilot.seconds])
        minutes = pace * trials * len(searches) / min(effective_n_jobs(None), len(searches)) / 60
        say(
            f"Tuning the {what}: {len(searches)} searches of {trials} trials, projected at {max(minutes, 1):.0f} min "
            "in all. If it is stopped, the same command resumes it."
        )
    return spread(search, [(entrants, trials, storage) for entrants in searches])
