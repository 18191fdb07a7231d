"""The stack's defaults beside the choices that were turned down, on the four tables that decided them."""

import numpy as np
from joblib import Parallel, delayed

from benchmarks.tables import TUNED_ON, load
from carpal import SeverityStack
from carpal.severity.learners.contract import log_loss
from carpal.severity.settings import PAPER_LEARNERS

CHOICES = {
    "regression alone": {"settings": {"members": ["regression"]}},
    "the paper's four members alone": {"settings": {"members": PAPER_LEARNERS}},
    "derived features for every tree learner": {"settings": {name: {"engineered": True} for name in PAPER_LEARNERS}},
    "class weights": {"sampler": "class_weights"},
    "ADASYN": {"sampler": "adasyn"},
    "ADASYN, uncalibrated": {"sampler": "adasyn", "settings": {"calibration": "none"}},
    "sigmoid calibration": {"settings": {"calibration": "sigmoid"}},
    "isotonic calibration": {"settings": {"calibration": "isotonic"}},
    "LightGBM as meta-learner": {"settings": {"meta": {"learner": "lightgbm"}}},
    "regression as meta-learner": {"settings": {"meta": {"learner": "regression"}}},
    "12 trials a learner": {"settings": {"search": {"trials": 12}}},
}


def run() -> list[dict]:
    rows = []
    for table in TUNED_ON:
        default, *others = Parallel(-1)(delayed(score)(table, options) for options in ({}, *CHOICES.values()))
        rows += [
            dict(work=table, beside=choice, ours=default, theirs=loss, unit="log loss")
            for choice, loss in zip(CHOICES, others, strict=True)
        ]
    return rows


def score(table: str, options: dict) -> float:
    stack = SeverityStack(random_state=0, n_jobs=1, **options)
    return np.mean(
        [log_loss(test.grade, stack.fit(*train).predict_proba(test.inputs)) for train, test in load(table).folds()]
    )
