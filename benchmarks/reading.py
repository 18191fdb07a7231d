"""Reading 100,000 simulated hands, with every check, beside `pandas.read_csv` of the clean file.

The aim is three times pandas' time plus half a second.
"""

import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from carpal.cohorts.reading import read_cases, read_cohort
from carpal.cohorts.simulated.severity import simulate

ROWS = 100_000
INFERRED = {"outcome": {"column": "Severity", "levels": ["mild", "moderate", "severe"]}}


def seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def run() -> list[dict]:
    hands = simulate(0, patients=ROWS).head(ROWS)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 50)).round(4)).add_prefix("x")
    with tempfile.TemporaryDirectory() as folder:
        clean, untidy, wide = (Path(folder) / f"{name}.csv" for name in ("clean", "untidy", "wide"))
        hands.to_csv(clean, index=False)
        noise.assign(Severity=hands["Severity"]).to_csv(wide, index=False)
        gaps = hands.assign(PB=hands["PB"].mask(hands.index % 20 == 0)).rename(columns={"CSA": "CSA (mm²)"})
        body = gaps.to_csv(index=False, sep=";", decimal=",", na_rep="n/a", lineterminator="\r\n")
        untidy.write_bytes(f"Hands of the clinic\r\n\r\n{body}\r\nExported in May\r\n".encode("cp1252"))

        dictionary = read_cohort(clean, "severity").dictionary
        trials = {
            "a clean CSV": (partial(read_cohort, clean, "severity"), clean),
            "a title, semicolons, decimal commas and Windows-1252": (partial(read_cohort, untidy, "severity"), clean),
            "50 inferred columns": (partial(read_cohort, wide, "severity", INFERRED), wide),
            "new cases for a model": (partial(read_cases, clean, dictionary), clean),
        }
        return [
            {
                "work": f"Read {ROWS:,} rows: {name}",
                "beside": "3 × pandas.read_csv of the clean file + 0.5 s",
                "ours": seconds(work),
                "theirs": 3 * seconds(partial(pd.read_csv, plain)) + 0.5,
                "unit": "CPU s",
            }
            for name, (work, plain) in trials.items()
        ]
