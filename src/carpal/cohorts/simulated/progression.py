"""A simulated follow-up after injection, drawn from Tables 8 to 10 of the diagnosis paper.

The tables give means, SDs and the stages' shares. The correlations, the missed visits and the baseline inputs are
our own choices, and those inputs say nothing about recovery.
"""

import numpy as np
import pandas as pd

from carpal.clinical.ultrasound import ultrasound_stage

VISITS = (0, 1, 3, 6)
STAGE_SHARES = (0.25, 0.30, 0.45)
# Tables 8 and 9 cannot both hold: we keep Table 9's mean falls in CSA, and Table 8's order of the stages.
CSA_FALLS = np.array([0, 1.6, 1.2, 0.9])
STAGE_FALLS = np.array([0.45, 0.05, -0.28])
# Means, SDs and the scale's limits.
SCORES = {
    "SSS": (np.array([36.8, 21.7, 25.0, 27.7]), np.array([5.5, 6.6, 6.5, 8.3]), (11, 55)),
    "FSS": (np.array([23.9, 13.4, 14.8, 16.3]), np.array([3.9, 3.3, 3.9, 4.5]), (8, 40)),
}
SEVERE_SHARE_OF_VARIANCE = np.array([0.03, 0.33, 0.33, 0.33])  # Table 10's F of about 20 after baseline
MISSED = np.array([0, 0.03, 0.05, 0.07])


def simulate(seed: int, patients: int = 80) -> pd.DataFrame:
    """One row per attended visit, laid out like a clinic's file."""
    rng = np.random.default_rng(seed)
    drawn = np.searchsorted(np.cumsum(STAGE_SHARES), (rng.permutation(patients) + 0.5) / patients)
    areas = [13 - rng.beta(1, 2, patients) * 3.5, rng.uniform(13.1, 15, patients), 15.1 + rng.gamma(5, 1.15, patients)]
    baseline = np.choose(drawn, areas).round(1)
    stage = ultrasound_stage(baseline).codes

    after = np.array(VISITS) > 0
    falls = CSA_FALLS + after * (STAGE_FALLS[stage, None] + 0.5 * _courses(rng, patients))
    measures = {"CSA": (baseline[:, None] - falls).round(1)}
    severe = ((stage == 2) - STAGE_SHARES[2]) / np.sqrt(STAGE_SHARES[2] * (1 - STAGE_SHARES[2]))
    shared = _courses(rng, patients)  # symptoms and function move together
    for name, (means, sds, limits) in SCORES.items():
        own = np.sqrt(0.5) * (shared + _courses(rng, patients))
        standard = np.sqrt(SEVERE_SHARE_OF_VARIANCE) * severe[:, None] + np.sqrt(1 - SEVERE_SHARE_OF_VARIANCE) * own
        measures[name] = np.clip(means + sds * standard, *limits).round().astype(int)

    people = pd.DataFrame(
        {
            "Patient": [f"S{number + 1:04}" for number in range(patients)],
            "Age": np.clip(rng.normal(42, 9, patients), 20, 60).round().astype(int),
            "Sex": rng.choice(["male", "female"], patients, p=[0.2, 0.8]),
            "BMI": np.clip(rng.normal(29, 4, patients), 18, 45).round(1),
            "Duration": (3 + rng.gamma(2, 5, patients)).round().astype(int),
            "Shaking": rng.choice(["no", "yes"], patients, p=[0.3, 0.7]),
            "Sensory": rng.choice(["no", "yes"], patients, p=[0.15, 0.85]),
        }
    )
    row, visit = np.nonzero(rng.random((patients, len(VISITS))) >= MISSED)
    attended = people.iloc[row].reset_index(drop=True)
    return attended.assign(Month=np.array(VISITS)[visit], **{name: m[row, visit] for name, m in measures.items()})


def _courses(rng: np.random.Generator, patients: int) -> np.ndarray:
    """Standard normal values by visit, more alike the closer the visits are."""
    apart = np.abs(np.subtract.outer(range(len(VISITS)), range(len(VISITS))))
    return rng.standard_normal((patients, len(VISITS))) @ np.linalg.cholesky(0.65**apart).T
