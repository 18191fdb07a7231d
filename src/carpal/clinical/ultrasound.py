"""The median nerve's cross-sectional area (CSA), in mm²."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from carpal.runtime.options import Options

STAGES = ("mild", "moderate", "severe")  # not the electrodiagnostic grades of the same names


class Staging(Options):
    """El Miedany's limits."""

    mild_up_to: float = 13
    moderate_up_to: float = 15

    @model_validator(mode="after")
    def _require_order(self) -> Self:
        if self.mild_up_to >= self.moderate_up_to:
            raise ValueError("mild_up_to must be below moderate_up_to")
        return self


def ultrasound_stage(csa: np.ndarray, staging: Staging | None = None) -> pd.Categorical:
    staging = staging or Staging()
    # Rounded, so that a mean of readings which is exactly on a limit stays on it.
    area = np.round(np.asarray(csa, dtype=float), 9)
    return pd.cut(area, [-np.inf, staging.mild_up_to, staging.moderate_up_to, np.inf], labels=STAGES)


def mean_reading(readings: np.ndarray) -> np.ndarray:
    """The mean of each row's repeated readings, or NaN where there is none."""
    return pd.DataFrame(readings).mean(axis=1).to_numpy()
