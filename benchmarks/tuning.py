"""Our search beside a plain Optuna loop over the same spaces, on the real cohort's first outer fold."""

import time
from pathlib import Path

import numpy as np
import optuna
import yaml
from joblib import parallel_config

from benchmarks.tables import real_file
from carpal.cohorts.reading import read_cohort
from carpal.runtime.parallel import spread
from carpal.severity.cross_fit import cross_fit, inner_fits, pool
from carpal.severity.learners.contract import log_loss
from carpal.severity.meta import assemble_meta_features, meta_columns, select_meta_features
from carpal.severity.search import search
from carpal.severity.settings import META_LEARNERS, PAPER_LEARNERS, BoostingSettings, ForestSettings, StackSettings
from carpal.severity.spaces import draw
from carpal.severity.training import features_for, training_for
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

TUNED = Path(__file__).parent.parent / "conf/tuned/parameters_severity_stacking.yml"
SAMPLE = 25
BESIDE = "a plain Optuna loop"


def plain_search(entrants: dict, trials: int):
    """Every trial fits every inner fold in full, and the number of trees is one more setting."""

    def point(trial):
        learner = trial.suggest_categorical("learner", list(entrants))
        settings, changes = entrants[learner][0], draw(trial, learner)
        if isinstance(settings, BoostingSettings | ForestSettings):
            trees = trial.suggest_int(f"{learner}.n_estimators", 50, 600)
            changes |= {"n_estimators": trees} | (
                {"patience": 0} if hasattr(settings, "patience") else {"inner_estimators": trees}
            )
        return learner, settings.model_copy(update=changes)

    def objective(trial):
        learner, settings = point(trial)
        training = entrants[learner][1]
        return log_loss(training.y, pool(list(inner_fits(learner, settings, training)))[0])

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, trials)
    return point(optuna.trial.FixedTrial(study.best_params))


def measure(entrants: dict, trials: int, tested: dict, truth: np.ndarray) -> dict:
    def timed(work, count):
        start = time.process_time()
        return work(entrants, count), time.process_time() - start

    def validated(learner, settings):
        return log_loss(truth, cross_fit(learner, settings, entrants[learner][1]).member.predict(tested[learner]))

    plain, plain_seconds = timed(plain_search, SAMPLE)
    ours = search(entrants, SAMPLE)
    return {
        "CPU s": (timed(search, trials)[1], plain_seconds * trials / SAMPLE),
        f"test log loss at {SAMPLE} trials": (validated(ours.learner, ours.settings), validated(*plain)),
    }


def run() -> list[dict]:

    settings = StackSettings(**yaml.safe_load(TUNED.read_text())["severity"]["stack"])
    cohort = read_cohort(real_file("cts/park2021.csv"), "severity")
    split = splits_of(plan_splits(cohort, SplitSettings(), 0), cohort)[0]
    features = features_for(cohort, split)
    training = training_for(cohort, split, features, "adasyn", 0)
    x, truth = features.transform(cohort.matrix[split.test]), cohort.outcome[split.test]
    tasks = {
        f"{name}, 250 trials": ({name: (settings.of(name), training)}, 250, {name: x}, truth)
        for name in PAPER_LEARNERS[::-1]
    }

    fits = {name: cross_fit(name, settings.of(name), training) for name in settings.members}
    meta = select_meta_features(assemble_meta_features(fits, training, settings), training, settings.meta)
    meta_x = np.hstack([*(fit.member.predict(x) for fit in fits.values()), x])
    columns = {name: meta_columns(name, meta, training) for name in META_LEARNERS}
    entrants = {
        name: (getattr(settings.meta, name), training.over(meta.values[:, own])) for name, own in columns.items()
    }
    tasks["meta-learner, 500 trials"] = (entrants, 500, {name: meta_x[:, own] for name, own in columns.items()}, truth)

    with parallel_config("loky", n_jobs=-1, inner_max_num_threads=1):
        results = dict(zip(tasks, spread(measure, tasks.values()), strict=True))
    rows = []
    for unit, total in zip(next(iter(results.values())), (np.sum, np.mean), strict=True):
        pairs = {work: result[unit] for work, result in results.items()}
        pairs["all five"] = total(list(pairs.values()), axis=0)
        rows += [dict(work=work, beside=BESIDE, ours=a, theirs=b, unit=unit) for work, (a, b) in pairs.items()]
    return rows
