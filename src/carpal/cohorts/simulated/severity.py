"""Hands drawn from the published statistics of Park et al. (Sci Rep 2021;11:17464) and the severity paper.

Shares, means and SDs by grade are theirs. The correlations are our own choice, set so that the cohort is
about as hard to grade as the real one.
"""

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, ndtr, ndtri

PATIENTS = 772
BOTH_HANDS = 0.343  # 1037 hands of 772 patients
GRADES = {"mild": 507, "moderate": 276, "severe": 254}
BETWEEN_HANDS = 0.5  # the correlation of a patient's two hands

# Mean and SD by grade, then the lowest value, the highest, and the decimals recorded.
NUMBERS = {
    "Age": ((57.3, 59.2, 57.8), (10.6, 10.8, 11.2), 19, 90, 0),
    "BMI": ((24.2, 24.7, 25.8), (3.4, 3.0, 3.7), 16, 43, 1),
    "CSA": ((13.17, 15.36, 18.88), (2.96, 3.21, 5.03), 7, 37, 0),
    # The published SDs of the upper grades (2.39 and 2.29) come from a few implausible values.
    "PB": ((2.08, 2.55, 3.15), (0.84, 0.95, 1.1), 0.5, 8, 1),
    "Duration": ((4.3, 8.5, 15.9), (5.0, 8.2, 12.8), 0, 60, 0),
    "NRS": ((3.3, 4.9, 6.1), (1.3, 1.5, 1.5), 0, 10, 0),
}
# The share of the second level, by grade.
CATEGORIES = {
    "Sex": ((0.607, 0.554, 0.673), ("male", "female")),
    "Diabetes": ((0.093, 0.163, 0.213), ("no", "yes")),
    "NP": ((0.201, 0.514, 0.835), ("no", "yes")),
    "Weakness": ((0.002, 0.087, 0.665), ("no", "yes")),
}
OF_THE_PATIENT = ("Age", "BMI", "Sex", "Diabetes")
# Within a grade, how far each of a hand's inputs follows one shared factor: how bad the hand seems.
LOADINGS = {"CSA": 0.4, "PB": 0.35, "Duration": 0.4, "NRS": 0.6, "NP": 0.65, "Weakness": 0.4}
COLUMNS = ["Patient", "Severity", *NUMBERS, "Sex", "Side", "Diabetes", "NP", "Weakness"]


def simulate(seed: int, patients: int = PATIENTS) -> pd.DataFrame:
    """One row per hand, laid out like a clinic's file."""
    rng = np.random.default_rng(seed)
    hands = 1 + (rng.permutation(patients) < round(BOTH_HANDS * patients))
    patient = np.repeat(np.arange(patients), hands)
    first_hand = (np.cumsum(hands) - hands)[patient]

    def draw() -> np.ndarray:
        """A standard normal value per hand, correlated within a patient."""
        shared, own = rng.standard_normal(patients)[patient], rng.standard_normal(len(patient))
        return np.sqrt(BETWEEN_HANDS) * shared + np.sqrt(1 - BETWEEN_HANDS) * own

    # Cutting at ranks keeps the published shares even in a small cohort.
    bounds = np.cumsum(list(GRADES.values())) / sum(GRADES.values())
    grade = np.searchsorted(bounds, (draw().argsort().argsort() + 0.5) / len(patient))

    factor = draw()
    columns = {}
    for name in (*NUMBERS, *CATEGORIES):
        loading = LOADINGS.get(name, 0)
        values = _values(name, grade, loading * factor + np.sqrt(1 - loading**2) * draw())
        columns[name] = values[first_hand] if name in OF_THE_PATIENT else values

    side = (rng.integers(2, size=patients)[patient] + np.arange(len(patient)) - first_hand) % 2
    columns["Side"] = np.array(["right", "left"])[side]
    columns["Patient"] = np.array([f"S{number + 1:05}" for number in patient])
    columns["Severity"] = np.array(list(GRADES))[grade]
    return pd.DataFrame(columns)[COLUMNS]


def _values(name: str, grade: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Standard normal values, carried to the input's distribution in each hand's grade."""
    if name in CATEGORIES:
        shares, levels = CATEGORIES[name]
        return np.where(normal > -ndtri(shares)[grade], levels[1], levels[0])
    means, sds, lowest, highest, decimals = NUMBERS[name]
    mean, sd = np.array(means)[grade], np.array(sds)[grade]
    # A gamma distribution is skewed where the SD is large beside the mean, as the real inputs are.
    values = (gammaincinv((mean / sd) ** 2, ndtr(normal)) * sd**2 / mean).clip(lowest, highest).round(decimals)
    return values if decimals else values.astype(int)
