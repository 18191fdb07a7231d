"""The bundle: a final model, what its inputs mean, how well it did and where it came from."""

import os
import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import FiniteFloat, TypeAdapter, model_validator

from carpal.bundle.case_mix import CaseMix
from carpal.bundle.prediction import Predictions, predict
from carpal.bundle.remarks import SIMULATED
from carpal.cohorts.cases import Cases, read_cases
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.files.opening import Source
from carpal.errors import UserError
from carpal.explain.background import Background
from carpal.fitted.archive import write_archive
from carpal.fitted.base import Classifier, Fitted
from carpal.progression.model import Forecaster
from carpal.runtime.files import replacing
from carpal.runtime.options import Options
from carpal.validation.conformal import DEFAULT_CONFIDENCE, Conformal

_MODEL_NAMES = {"severity": "stack", "diagnosis": "dnn", "progression": "selected"}


class SimulatedModelWarning(UserWarning):
    """An array of predictions has no other place to say that its model never saw a real patient."""


class _Limits(Options):
    value: FiniteFloat
    low: FiniteFloat | None
    high: FiniteFloat | None


class Bundle(Fitted, tag="bundle"):
    dictionary: Dictionary
    model: Classifier | Forecaster
    simulated: bool
    metrics: dict[str, Any]  # the study's metrics file
    case_mix: CaseMix
    provenance: dict[str, Any]
    background: Background | None = None
    conformal: Conformal | None = None

    @model_validator(mode="after")
    def _refuse_mismatched_parts(self) -> Self:
        dictionary, mix = self.dictionary, self.case_mix
        inputs, levels = dictionary.inputs, len(dictionary.levels)
        if isinstance(self.model, Forecaster) != (dictionary.study == "progression"):
            raise ValueError("the model is of another study than the dictionary")
        if isinstance(self.model, Classifier) and not (levels >= 2 and self.background):
            raise ValueError("a classifier needs levels and a background")
        for names in (dictionary.levels, [item.name for item in (*inputs, *dictionary.measures)]):
            if len(set(names)) < len(names):
                raise ValueError("the dictionary uses a name twice")
        if [len(spread.shares) for spread in (*mix.inputs, *mix.measures)] != [
            len(item.levels) for item in (*inputs, *dictionary.measures)
        ] or (len(mix.inputs), len(mix.outcome_counts)) != (len(inputs), levels):
            raise ValueError("the case mix does not match the dictionary")
        if self.background and self.background.centroids.shape[1] != len(inputs):
            raise ValueError("the background does not match the inputs")
        if self.conformal and self.conformal.thresholds.shape[1] != levels:
            raise ValueError("the thresholds do not match the levels")
        TypeAdapter(dict[str, dict[str, _Limits]]).validate_python(self.figures, strict=False)
        TypeAdapter(list[dict[str, Any]]).validate_python(self.recalibrations)
        return self

    def predict_table(
        self, X: Source, explain: bool = False, confidence: int = DEFAULT_CONFIDENCE, sheet: str | None = None
    ) -> pd.DataFrame:
        """What `carpal predict` gives for a DataFrame or a file. A row that cannot be predicted says why."""
        return predict(self, self._read(X, sheet), explain, confidence).table()

    def predict_proba(self, X: Source) -> np.ndarray:
        """One column for each of `classes_`. A row that cannot be predicted raises a `UserError`."""
        probabilities = self._predict_every_row(X).probabilities
        assert probabilities is not None
        return probabilities

    def predict(self, X: Source) -> np.ndarray:
        """The likeliest level of each row."""
        return self._predict_every_row(X).grades()

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.dictionary.levels, dtype=object)

    def _read(self, X: Source, sheet: str | None = None) -> Cases:
        if not isinstance(X, pd.DataFrame | str | os.PathLike) and not hasattr(X, "read"):
            raise UserError(f"Inputs are found by name, so give a DataFrame or a file, not {type(X).__name__}.")
        return read_cases(X, self.dictionary, sheet)

    def _predict_every_row(self, X: Source) -> Predictions:
        if isinstance(self.model, Forecaster):
            raise UserError("A progression model gives forecasts, and no probabilities. Use `predict_table`.")
        found = predict(self, self._read(X))
        if found.refused.any():
            raise UserError(
                f"{found.describe_refusals()}\nCorrect them, or use `predict_table`, which goes on without them."
            )
        if self.simulated:
            warnings.warn(f"{SIMULATED}.", SimulatedModelWarning, stacklevel=3)
        return found

    @property
    def model_name(self) -> str:
        """The model's name among `figures`."""
        return _MODEL_NAMES[self.dictionary.study]

    @property
    def figures(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The validated scores of the model and its rivals: `figures[model][metric]` has `value`, `low`, `high`."""
        return self.metrics.get("models", {})

    @property
    def recalibrations(self) -> list[dict[str, Any]]:
        return self.provenance.get("recalibrations", [])

    @property
    def classifier(self) -> Classifier:
        assert isinstance(self.model, Classifier)
        return self.model

    @property
    def forecaster(self) -> Forecaster:
        assert isinstance(self.model, Forecaster)
        return self.model

    def has_seen(self, cohort: Cohort) -> bool:
        """Whether it was trained or recalibrated on exactly these rows. A partial overlap cannot be known."""
        return any(
            record.get("fingerprint") == cohort.fingerprint for record in (self.provenance, *self.recalibrations)
        )

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as scratch:
            write_archive(self, scratch)

    def summary(self) -> dict[str, Any]:
        """Plain values, for a preview."""
        return {
            "study": self.dictionary.study,
            "simulated": self.simulated,
            "inputs": [item.title for item in self.dictionary.inputs],
            "predicts": list(self.dictionary.levels) or [item.title for item in self.dictionary.measures],
            "metrics": self.metrics,
            "provenance": self.provenance,
        }
