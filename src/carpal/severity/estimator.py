"""The stack as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import parallel_config
from pydantic import TypeAdapter, ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
from threadpoolctl import threadpool_limits

from carpal.augmentation.samplers import Sampler
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inference import frame_matrix, infer_inputs
from carpal.cohorts.inputs import as_values
from carpal.errors import UserError
from carpal.runtime.options import describe_faults
from carpal.runtime.seeds import derive_seed
from carpal.severity.fitting import fit_stack
from carpal.severity.settings import StackSettings
from carpal.validation.splits import FINAL, Split, assign_folds


class SeverityStack(ClassifierMixin, BaseEstimator):
    """The pipeline's stack, for a DataFrame of numbers, text and missing values.

    Parameters
    ----------
    settings : dict, optional
        Any part of the `severity.stack` parameters, such as `{"xgboost": {"max_depth": 3}}`.
    sampler : {"none", "class_weights", "smote", "adasyn", "mixup"}
    inner_folds : int
    random_state : int, RandomState or None
    n_jobs : int
        Threads; -1 for one per core. It does not change the result.

    Attributes
    ----------
    classes_ : ndarray
        Sorted, as scikit-learn's scorers expect, and the order of `predict_proba`'s columns. The grades' own
        order, which one member uses, is that of an ordered Categorical `y`, or else the sorted one.
    stack_ : Stack
    """

    def __init__(
        self,
        settings: dict[str, Any] | None = None,
        sampler: Sampler = "none",
        inner_folds: int = 5,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = -1,
    ) -> None:
        self.settings = settings
        self.sampler = sampler
        self.inner_folds = inner_folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` says whose hand each row is, so that no patient is on both sides of an inner fold."""
        try:
            settings = StackSettings.model_validate(self.settings or {})
            TypeAdapter(Sampler).validate_python(self.sampler)
        except ValidationError as error:
            raise UserError(describe_faults(error)) from None
        if y is None:
            raise UserError("SeverityStack requires y to be passed, but the target y is None.")
        frame = self._frame(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(frame, labels, groups)
        if pd.isna(labels).any():
            raise UserError("y holds NaN. Leave out the rows that have no grade.")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        grades = pd.Index(pd.Categorical(y).categories if isinstance(y, pd.Series | pd.Categorical) else self.classes_)
        grades = grades[grades.isin(self.classes_)]
        patient = np.arange(len(frame)) if groups is None else pd.factorize(column_or_1d(groups))[0]
        if len(grades) < 2:
            raise UserError("y has only one class; grading needs two or more.")
        if patient.min() < 0 or patient.max() < 1 or self.inner_folds < 2:
            raise UserError("Inner folds need two or more patients, a patient for each row, and inner_folds over 1.")

        self.inputs_ = infer_inputs(frame)
        if not self.inputs_:
            raise UserError("X has no column of numbers or categories.")
        self.positions_ = grades.get_indexer(self.classes_)
        dictionary = Dictionary(study="severity", inputs=self.inputs_, levels=tuple(map(str, grades)))
        rows = np.arange(len(frame))
        values = as_values(frame_matrix(frame, self.inputs_), self.inputs_)
        cohort = Cohort(dictionary, values, grades.get_indexer(labels), patient, rows)
        seed = self.random_state
        seed = seed if isinstance(seed, int) else check_random_state(seed).randint(2**31 - 1)
        inner = assign_folds(cohort.outcome, patient, self.inner_folds, derive_seed(seed, FINAL))
        with threadpool_limits(1), parallel_config("threading", n_jobs=self.n_jobs):
            self.stack_ = fit_stack(cohort, Split(FINAL, rows, rows[:0], inner), settings, self.sampler, seed).stack
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.stack_.predict(frame_matrix(self._frame(X, reset=False), self.inputs_))[:, self.positions_]

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(check_array(X, ensure_all_finite="allow-nan"))
        validate_data(self, X, reset=reset, skip_check_array=True)
        return frame.rename(columns=str).reset_index(drop=True)
