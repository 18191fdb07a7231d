"""Severity grading, diagnosis and recovery forecasts for carpal tunnel syndrome."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Both libraries report usage by default, and read these before they do.
os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from carpal.bundle import load_model
    from carpal.severity.estimator import SeverityStack

__all__ = ["SeverityStack", "load_model"]

_HOMES = {"SeverityStack": "carpal.severity.estimator", "load_model": "carpal.bundle"}


def __getattr__(name: str) -> Any:
    # On first use, so that grading one hand does not wait for the training libraries.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'carpal' has no attribute {name!r}")
