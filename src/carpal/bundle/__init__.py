"""A validated model in one file, and everything that can be done with that file alone."""

from carpal.bundle.bundle import Bundle, SimulatedModelWarning
from carpal.bundle.loading import load_model

__all__ = ["Bundle", "SimulatedModelWarning", "load_model"]
