"""The last step of each study: its final model becomes a bundle."""

import platform
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from carpal.bundle.bundle import Bundle
from carpal.bundle.case_mix import case_mix
from carpal.cohorts.cohort import Cohort
from carpal.explain.background import Background
from carpal.fitted.base import Classifier
from carpal.progression.model import Forecaster
from carpal.runtime.versions import installed_versions
from carpal.validation.conformal import Conformal

# A file's path can name a person or a clinic, and a storage address can hold a password.
_PRIVATE_SETTINGS = {"file", "dictionary", "sheet", "output_dir", "storage", "scheduler"}


def package_classifier(
    cohort: Cohort,
    model: Classifier,
    metrics: dict[str, Any],
    background: Background,
    seed: int,
    parameters: Mapping[str, Any],
    conformal: Conformal | None = None,
) -> Bundle:
    """`model` was fitted on all of `cohort`; `metrics` and `conformal`'s coverage come from the outer folds."""
    return Bundle(
        model=model, metrics=metrics, background=background, conformal=conformal, **_about(cohort, seed, parameters)
    )


def package_forecaster(
    cohort: Cohort, forecaster: Forecaster, metrics: dict[str, Any], seed: int, parameters: Mapping[str, Any]
) -> Bundle:
    return Bundle(model=forecaster, metrics=metrics, **_about(cohort, seed, parameters))


def provenance(cohort: Cohort, seed: int, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """With no date, so that equal work gives an equal file."""
    unshown = _PRIVATE_SETTINGS if cohort.simulated else _PRIVATE_SETTINGS | {"simulated_patients"}
    return {
        "file_sha256": cohort.file_sha256,
        "fingerprint": cohort.fingerprint,
        "seed": seed,
        "parameters": _without(parameters, unshown),
        "versions": {"python": platform.python_version()} | installed_versions(),
    }


def _about(cohort: Cohort, seed: int, parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "dictionary": cohort.dictionary,
        "simulated": cohort.simulated,
        "case_mix": case_mix(cohort),
        "provenance": provenance(cohort, seed, parameters),
    }


def _without(value: Any, keys: set[str]) -> Any:
    if isinstance(value, BaseModel):
        value = value.model_dump()
    if isinstance(value, Mapping):
        return {
            str(key): _without(item, keys)
            for key, item in value.items()
            if key not in keys and not isinstance(item, PurePath)
        }
    return [_without(item, keys) for item in value] if isinstance(value, list | tuple) else value
