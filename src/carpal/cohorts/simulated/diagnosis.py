"""A diagnostic cohort in the shape of the diagnosis paper's.

The paper gives the design (as many matched controls as cases, two to five gaps in a column) and the cases' mean and
SD of CSA, SSS and FSS. Every other figure here is our own plausible choice.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

# The share with each finding in CTS, cervical radiculopathy, de Quervain's tendinopathy and polyneuropathy.
_FINDINGS = {
    "Smoking": (0.20, 0.25, 0.20, 0.25),
    "Numbness": (0.85, 0.45, 0.20, 0.55),
    "NightNumbness": (0.80, 0.40, 0.20, 0.55),
    "Shaking": (0.70, 0.25, 0.15, 0.25),
    "NeckPain": (0.20, 0.80, 0.15, 0.20),
    "Diabetes": (0.18, 0.10, 0.10, 0.60),
    "Hypothyroidism": (0.14, 0.05, 0.06, 0.10),
    "Arthritis": (0.10, 0.06, 0.12, 0.06),
    "WristInjury": (0.12, 0.06, 0.15, 0.06),
    "FamilyHistory": (0.25, 0.10, 0.10, 0.10),
    "Dropping": (0.45, 0.30, 0.35, 0.30),
    "Tinel": (0.62, 0.20, 0.20, 0.30),
    "Phalen": (0.72, 0.25, 0.30, 0.30),
    "Durkan": (0.70, 0.25, 0.30, 0.30),
    "Weakness": (0.30, 0.15, 0.08, 0.15),
    "TwoPoint": (0.35, 0.15, 0.03, 0.40),
    "Spurling": (0.08, 0.60, 0.06, 0.08),
    "Finkelstein": (0.12, 0.08, 0.85, 0.08),
}
# Means in the same four conditions, SD in cases and in controls, correlation with the nerve's damage, and limits.
_MEASURES = {
    "BMI": ((29.5, 27.5, 27.5, 29.0), (4.5, 4.5), 0.1, (17, 50)),
    "Duration": ((14, 11, 8, 16), (8, 7), 0.3, (3, 60)),
    "NRS": ((6.2, 5.8, 6.0, 5.0), (1.6, 1.8), 0.4, (0, 10)),
    "Grip": ((22, 24, 23, 23), (6, 6), -0.3, (5, 60)),
    "SSS": ((36.8, 31, 28, 32), (5.5, 6.5), 0.4, (11, 55)),
    "FSS": ((23.9, 20, 22, 20), (3.9, 5), 0.4, (8, 40)),
    "CSA": ((16.6, 9.6, 9.5, 11.8), (4.2, 2.2), 0.6, (5, 40)),
    "PB": ((3.0, 2.1, 2.1, 2.2), (0.9, 0.7), 0.4, (0.5, 8)),
    "DML": ((5.1, 3.6, 3.5, 4.5), (1.1, 0.5), 0.8, (2.5, 15)),
    "CMAP": ((6.5, 7.8, 9.0, 6.0), (2.4, 2.2), -0.6, (0.5, 20)),
    "DSL": ((4.2, 3.1, 3.0, 3.8), (0.8, 0.4), 0.8, (2, 9)),
    "SNAP": ((17, 33, 35, 14), (9, 9), -0.7, (1, 80)),
    "SCV": ((39, 55, 56, 44), (6.5, 5.5), -0.8, (15, 75)),
}
_DECIMALS = {"BMI": 2, "Duration": 0, "NRS": 0, "SSS": 0, "FSS": 0}
_SENSORY = ["DSL", "SNAP", "SCV"]


def simulate(seed: int, patients: int = 160) -> pd.DataFrame:
    """One hand per patient, laid out like a clinic's file: with gaps, and "NR" for an absent sensory response."""
    rng = np.random.default_rng(seed)
    case = np.arange(patients) % 2 == 0
    pair = np.arange(patients) // 2
    condition = np.where(case, 0, rng.integers(1, 4, patients))
    damage = rng.standard_normal(patients)

    frame = pd.DataFrame(
        {
            "Age": np.round(20 + 40 * rng.beta(3, 2.2, patients))[pair],
            "Sex": rng.choice(["male", "female"], patients, p=[0.25, 0.75])[pair],
            "Side": rng.choice(["right", "left"], patients, p=[0.6, 0.4]),
            "Occupation": rng.choice(["office", "manual", "home"], patients),
        }
    )
    for name, shares in _FINDINGS.items():
        found = rng.random(patients) < expit(logit(np.array(shares))[condition] + 0.5 * damage)
        frame[name] = np.where(found, "yes", "no")
    for name, (means, (case_sd, control_sd), loading, limits) in _MEASURES.items():
        score = loading * damage + np.sqrt(1 - loading**2) * rng.standard_normal(patients)
        mean = np.array(means)[condition]
        spread = np.log1p((np.where(case, case_sd, control_sd) / mean) ** 2)  # log-normal with that mean and SD
        value = mean * np.exp(np.sqrt(spread) * score - spread / 2)
        frame[name] = np.clip(value, *limits).round(_DECIMALS.get(name, 1))

    # As in the paper, delayed conduction is part of what makes a case.
    normal = case & (frame["DML"] <= 4.2)
    frame.loc[normal, "SCV"] = frame.loc[normal, "SCV"].clip(upper=49)
    absent = frame["SNAP"] < 6.5
    frame[_SENSORY] = frame[_SENSORY].astype(object)
    frame.loc[absent, _SENSORY] = "NR"

    for name in frame.columns.drop(["Age", "Sex", "Side"]):
        gaps = round(rng.integers(2, 6) * patients / 160)
        frame.loc[rng.choice(patients, gaps, replace=False), name] = np.nan
    frame["CTS"] = np.where(case, "yes", "no")
    frame = frame.sample(frac=1, random_state=rng).reset_index(drop=True)
    frame.insert(0, "Patient", [f"D{number:04}" for number in range(1, patients + 1)])
    return frame
