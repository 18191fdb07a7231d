"""The bundle: a final model, what its inputs mean, how well it did and where it came from."""

from pathlib import Path
from typing import Any

from carpal.bundle.case_mix import CaseMix
from carpal.cohorts.dictionary import Dictionary
from carpal.fitted.archive import write_archive
from carpal.fitted.base import Classifier, Fitted
from carpal.progression.model import Forecaster
from carpal.runtime.files import replacing
from carpal.validation.conformal import Conformal


class Bundle(Fitted, tag="bundle"):
    dictionary: Dictionary
    model: Classifier | Forecaster
    simulated: bool
    metrics: dict[str, Any]  # the study's metrics file
    case_mix: CaseMix
    provenance: dict[str, Any]
    background: Fitted | None = None
    conformal: Conformal | None = None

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
