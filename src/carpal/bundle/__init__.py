"""A validated model in one file, and everything that can be done with that file alone."""

from carpal.bundle.bundle import Bundle
from carpal.bundle.loading import load_model

__all__ = ["Bundle", "load_model"]
