"""The predictions table: one row per candidate, split and cohort row. Every score is a query on it."""

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.validation.splits import OUTER


def prediction_rows(
    cohort: Cohort, candidate: str, split: str, rows: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    """Columns `candidate`, `split`, `row`, `patient`, `truth`, `fingerprint`, and `p0`, `p1`... by level."""
    return pd.DataFrame(
        {
            "candidate": candidate,
            "split": split,
            "row": rows,
            "patient": cohort.patient[rows],
            "truth": cohort.outcome[rows],
            "fingerprint": cohort.fingerprint,
        }
        | {f"p{level}": column for level, column in enumerate(probabilities.T)}
    )


def join_predictions(*tables: pd.DataFrame) -> pd.DataFrame:
    joined = pd.concat(tables, ignore_index=True)
    if joined["fingerprint"].nunique() > 1:
        raise ValueError("Predictions for different cohorts cannot be joined.")
    return joined


def probabilities_of(predictions: pd.DataFrame) -> np.ndarray:
    return predictions.filter(regex=r"^p\d+$").to_numpy()


def in_splits(predictions: pd.DataFrame, kind: str = OUTER) -> pd.DataFrame:
    """The rows of the outer folds, of `HOLDOUT` or of `FINAL`."""
    return predictions[predictions["split"].str.startswith(kind)]
