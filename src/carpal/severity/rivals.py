"""The classifiers of the paper's Table 6 that are not members, with scikit-learn's defaults."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import has_fit_parameter

from carpal.cohorts.cohort import Cohort
from carpal.runtime.seeds import derive_seed
from carpal.severity.features import Features
from carpal.severity.training import Training
from carpal.validation.predictions import join_predictions, prediction_rows
from carpal.validation.splits import Split

RIVALS = ("mlp", "decision_tree", "svm", "knn", "naive_bayes")
MOST_SVM_ROWS = 10_000  # its cost grows with their square


def rival_predictions(cohort: Cohort, split: Split, features: Features, training: Training) -> pd.DataFrame:
    """One split's predictions table. Not every rival gives probabilities, so each has 1 for the grade it chose."""
    rows = training.rows(len(features.names))
    scaler = StandardScaler().fit(training.x.astype(float))
    x, test = (scaler.transform(part.astype(float)) for part in (rows.x, features.transform(cohort.matrix[split.test])))
    tables = []
    for name in RIVALS:
        own_seed = derive_seed(training.seed, name)
        kept = np.random.default_rng(own_seed).permutation(len(x))[: MOST_SVM_ROWS if name == "svm" else None]
        rival = _rival(name, len(x), own_seed)
        weights = {}
        if rows.weight is not None and has_fit_parameter(rival, "sample_weight"):
            weights["sample_weight"] = rows.weight[kept]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the perceptron's default budget is part of the rival
            rival.fit(x[kept], rows.y[kept], **weights)
        tables.append(prediction_rows(cohort, name, split.name, split.test, np.eye(rows.levels)[rival.predict(test)]))
    return join_predictions(*tables)


def _rival(name: str, rows: int, seed: int) -> Any:
    return {
        "mlp": MLPClassifier(random_state=seed),
        "decision_tree": DecisionTreeClassifier(random_state=seed),
        "svm": SVC(),
        "knn": KNeighborsClassifier(min(5, rows)),
        "naive_bayes": GaussianNB(),
    }[name]
