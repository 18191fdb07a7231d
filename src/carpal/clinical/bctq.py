"""Scoring of the Boston Carpal Tunnel Questionnaire. Its wording is not ours to ship."""

from typing import Literal

import numpy as np
from pydantic import Field

from carpal.errors import UserError
from carpal.runtime.options import Options

ITEMS = {"SSS": 11, "FSS": 8}  # symptom severity and functional status
ANSWERS = (1, 2, 3, 4, 5)
IMPORTANT_SSS_CHANGE = 1.04  # the minimal important difference in the mean score, after injection


class Scoring(Options):
    total: Literal["mean", "sum"] = "mean"
    # No rule for blank items is agreed, so by default one blank leaves the scale unscored.
    blanks_allowed: int = Field(0, ge=0, le=7)


def score_bctq(answers: np.ndarray, scale: str, scoring: Scoring | None = None) -> np.ndarray:
    """One score per row of `answers`, or NaN. A sum with blank items is prorated."""
    scoring, items = scoring or Scoring(), ITEMS[scale]
    if answers.shape[1] != items:
        raise UserError(f"The {scale} has {items} items, but {answers.shape[1]} columns were given. List all of them.")
    blank = np.isnan(answers)
    if not (blank | np.isin(answers, ANSWERS)).all():
        raise UserError(f"The {scale} items must be whole numbers from 1 to 5. Correct or blank the others.")
    blanks = blank.sum(axis=1)
    answered = np.where(blanks <= scoring.blanks_allowed, items - blanks, np.nan)
    return np.nansum(answers, axis=1) * (items if scoring.total == "sum" else 1) / answered
