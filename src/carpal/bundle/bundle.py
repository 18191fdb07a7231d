"""The bundle: a final model, what its inputs mean, how well it did and where it came from."""

from pathlib import Path
from typing import Any, Self

from pydantic import FiniteFloat, TypeAdapter, model_validator

from carpal.bundle.case_mix import CaseMix
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.errors import UserError
from carpal.explain.background import Background
from carpal.fitted.archive import write_archive
from carpal.fitted.base import Classifier, Fitted
from carpal.progression.model import Forecaster
from carpal.runtime.files import replacing
from carpal.runtime.options import Options
from carpal.validation.conformal import Conformal

_MODEL_NAMES = {"severity": "stack", "diagnosis": "dnn", "progression": "selected"}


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
        if not isinstance(self.model, Classifier):
            raise UserError("A progression model gives forecasts, with no probabilities or reasons to go with them.")
        return self.model

    @property
    def forecaster(self) -> Forecaster:
        if not isinstance(self.model, Forecaster):
            raise UserError(f"A {self.dictionary.study} model gives probabilities, and no forecast.")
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
