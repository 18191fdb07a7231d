"""Fitting and predicting beside "the plain recipe": the paper's stack written the obvious way."""

import time
import timeit
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from catboost import CatBoostClassifier
from imblearn.over_sampling import ADASYN
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from benchmarks.tables import load, real_file
from carpal import SeverityStack, load_model
from carpal.bundle.packaging import package_classifier
from carpal.cohorts.reading import read_cohort
from carpal.explain.background import make_background
from carpal.severity.learners.contract import log_loss

PAPER = Path(__file__).parent.parent / "conf/paper/parameters_severity_stacking.yml"


def plain_recipe() -> StackingClassifier:
    """On one thread, so that none of its CPU time is spent waiting."""
    quiet = {"random_state": 0, "n_jobs": 1, "verbose": -1, "subsample_freq": 1}
    members = {
        "xgboost": XGBClassifier(
            learning_rate=0.0496, n_estimators=450, max_depth=8, subsample=0.765, colsample_bytree=0.543, n_jobs=1
        ),
        "forest": RandomForestClassifier(550, max_depth=26, max_features="log2", random_state=0),
        "lightgbm": LGBMClassifier(
            learning_rate=0.0798, n_estimators=500, num_leaves=40, max_depth=6, subsample=0.6005, **quiet
        ),
        "catboost": CatBoostClassifier(450, 0.0707, 7, thread_count=1, verbose=0, allow_writing_files=False),
    }
    return StackingClassifier(
        [(name, CalibratedClassifierCV(member, method="isotonic", cv=3)) for name, member in members.items()],
        LGBMClassifier(learning_rate=0.00394, n_estimators=600, max_depth=9, num_leaves=70, subsample=0.782, **quiet),
        passthrough=True,
    )


def run() -> list[dict]:
    train, test = next(load("park2021").folds())
    paper = yaml.safe_load(PAPER.read_text())["severity"]["stack"]
    stacks = {"default": SeverityStack(random_state=0), "`paper`": SeverityStack(paper, "adasyn", random_state=0)}
    SeverityStack().fit(train.inputs[:100], train.grade[:100])  # imports
    ours = {name: _cpu(stack.fit, train.inputs, train.grade, train.patient) for name, stack in stacks.items()}

    features, recipe = stacks["default"].stack_.features, plain_recipe()
    x, y = ADASYN(random_state=0).fit_resample(train.inputs.to_numpy(float), train.grade)
    with threadpool_limits(1):
        theirs = _cpu(recipe.fit, features.transform(x), y)

    def recipe_predicts(frame: pd.DataFrame) -> np.ndarray:
        return recipe.predict_proba(features.transform(frame.to_numpy(float)))

    rows = []
    for name, stack in stacks.items():
        losses = (log_loss(test.grade, predict(test.inputs)) for predict in (stack.predict_proba, recipe_predicts))
        rows += [(f"Fit, {name}", ours[name], theirs, "CPU s"), (f"Fit, {name}", *losses, "log loss, one fold")]

    cohort = read_cohort(real_file("cts/park2021.csv"), "severity")
    background = make_background(cohort.matrix, cohort.dictionary.inputs)
    with TemporaryDirectory() as folder:
        path = Path(folder, "severity.carpal")
        package_classifier(cohort, stacks["default"].stack_, {"models": {}}, background, 0, {}).save(path)
        bundle = load_model(path)
    for size, repeats in (1, 30), (100_000, 1):
        frame = test.inputs.sample(size, replace=True, random_state=0, ignore_index=True)
        times = (_fastest(predict, frame, repeats) for predict in (bundle.predict_proba, recipe_predicts))
        rows.append((f"Predict {size:,} from a bundle", *times, "CPU s"))
    return [dict(work=work, beside="the plain recipe", ours=a, theirs=b, unit=unit) for work, a, b, unit in rows]


def _cpu(work: Callable, *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def _fastest(predict: Callable, frame: pd.DataFrame, repeats: int) -> float:
    predict(frame[:1])
    return min(timeit.repeat(lambda: predict(frame), timer=time.process_time, number=1, repeat=repeats))
