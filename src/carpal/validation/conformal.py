"""Plausible grades: contiguous conformal sets that cover each true grade at a chosen rate."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from carpal.errors import UserError
from carpal.fitted.base import Array, Fitted
from carpal.validation.predictions import in_splits, probabilities_of
from carpal.validation.splits import FINAL

# In percent. A few fixed levels, since a free choice would need every row's score in the bundle.
CONFIDENCES = (80, 85, 90, 95, 99)
DEFAULT_CONFIDENCE = 90


class Conformal(Fitted, tag="conformal"):
    """Each array has one row per confidence. Coverage and size were measured on rows that set no threshold."""

    confidences: tuple[int, ...]
    thresholds: Array  # the least probability at which each grade is plausible
    coverage: Array  # of all rows
    coverage_by_grade: Array
    mean_size: Array

    @model_validator(mode="after")
    def _refuse_malformed(self) -> Self:
        rows = (len(self.confidences),)
        if not (
            self.thresholds.ndim == 2
            and self.thresholds.shape == self.coverage_by_grade.shape
            and self.thresholds.shape[:1] == self.coverage.shape == self.mean_size.shape == rows
            and DEFAULT_CONFIDENCE in self.confidences
            and all(np.isfinite(part).all() for part in (self.thresholds, self.coverage, self.mean_size))
        ):
            raise ValueError("the thresholds and their coverage do not match")
        return self

    def position(self, confidence: int) -> int:
        if confidence not in self.confidences:
            raise UserError(
                f"This model has no sets at {confidence}%. Choose one of {', '.join(map(str, self.confidences))}."
            )
        return self.confidences.index(confidence)

    def sets(self, probabilities: np.ndarray, confidence: int = DEFAULT_CONFIDENCE) -> np.ndarray:
        return plausible_sets(probabilities, self.thresholds[self.position(confidence)])


def fit_thresholds(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Confidences x grades. A grade with too few rows to support a confidence gets 0: it is never ruled out."""
    thresholds = np.zeros((len(CONFIDENCES), probabilities.shape[1]))
    for grade in range(probabilities.shape[1]):
        own = np.r_[0, np.sort(probabilities[truth == grade, grade])]
        thresholds[:, grade] = own[(100 - np.array(CONFIDENCES)) * len(own) // 100]
    # Rounded down, which keeps the guarantee and stores no row's own probability.
    return np.floor(thresholds * 1000) / 1000


def plausible_sets(probabilities: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Rows x grades: the likeliest grade, those that reach their threshold, and any that lie between."""
    kept = probabilities >= thresholds
    kept[np.arange(len(kept)), probabilities.argmax(axis=1)] = True
    return np.maximum.accumulate(kept, axis=1) & np.maximum.accumulate(kept[:, ::-1], axis=1)[:, ::-1]


def measure(thresholds: np.ndarray, folds: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Conformal:
    """`thresholds` with the coverage of `folds`: each one's own thresholds, test probabilities and truth."""
    folds = list(folds)
    truth = np.concatenate([fold[2] for fold in folds])
    sets = np.stack(
        [np.concatenate([plausible_sets(test, own[row]) for own, test, _ in folds]) for row in range(len(thresholds))]
    )
    covered = sets[:, np.arange(len(truth)), truth]
    of_grade = np.eye(thresholds.shape[1])[truth]
    counts = of_grade.sum(axis=0)
    return Conformal(
        confidences=CONFIDENCES,
        thresholds=thresholds,
        coverage=covered.mean(axis=1),
        coverage_by_grade=covered @ of_grade / np.where(counts > 0, counts, np.nan),
        mean_size=sets.sum(axis=2).mean(axis=1),
    )


def fit_conformal(inner_predictions: pd.DataFrame, predictions: pd.DataFrame, candidate: str = "stack") -> Conformal:
    """The final model's thresholds, with the coverage that each outer fold's own reached on its test rows."""
    thresholds = {
        split: fit_thresholds(probabilities_of(rows), rows["truth"].to_numpy())
        for split, rows in inner_predictions[inner_predictions["candidate"] == candidate].groupby("split")
    }
    tested = in_splits(predictions[predictions["candidate"] == candidate]).groupby("split")
    return measure(
        thresholds[FINAL],
        ((thresholds[split], probabilities_of(rows), rows["truth"].to_numpy()) for split, rows in tested),
    )


def coverage_table(conformal: Conformal, levels: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(
        {"confidence": conformal.confidences, "coverage": conformal.coverage}
        | {f"coverage of {level}": column for level, column in zip(levels, conformal.coverage_by_grade.T, strict=True)}
        | {"mean_grades_in_a_set": conformal.mean_size}
    )
