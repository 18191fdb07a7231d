"""Real graded tables, and their folds by patient."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from carpal.validation.splits import assign_folds

TUNED_ON = ("park2021", "wesdr_eyes", "pbc", "fetal_health")
HELD_BACK = ("anes96", "diabetes_quartiles", "pima")  # no default of the stack was chosen on these


class Table(NamedTuple):
    inputs: pd.DataFrame
    grade: np.ndarray
    patient: np.ndarray

    def take(self, rows: np.ndarray) -> "Table":
        return Table(self.inputs[rows].reset_index(drop=True), self.grade[rows], self.patient[rows])

    def folds(self) -> Iterator[tuple["Table", "Table"]]:
        fold = assign_folds(self.grade, self.patient, 5, seed=2027)
        for held in range(5):
            yield self.take(fold != held), self.take(fold == held)


def real_file(name: str) -> Path:
    if not os.environ.get("CARPAL_REAL_DATA"):
        raise SystemExit("Set CARPAL_REAL_DATA to the folder of real tables; docs/benchmarks.md lists them.")
    return Path(os.environ["CARPAL_REAL_DATA"], name)


def load(name: str) -> Table:
    def read(file: str) -> pd.DataFrame:
        return pd.read_csv(real_file(file), keep_default_na=False, na_values=[""])

    levels = patient = None
    if name == "park2021":
        frame = read("cts/park2021.csv")
        grade, patient = frame.pop("Severity"), frame.groupby(["Age", "BMI", "Sex"]).ngroup()
    elif name == "wesdr_eyes":
        frame, levels = read("graded/wesdr_eyes_long.csv"), ["None", "Mild", "Moderate", "Proliferative"]
        grade, patient = frame.pop("severity"), frame.pop("id")
    elif name == "pbc":
        frame = read("graded/pbc.csv").dropna(subset="stage").drop(columns=["id", "time", "status"])
        grade = frame.pop("stage")
    elif name == "fetal_health":
        frame = read("graded/fetal_health.csv")
        grade, patient = frame.pop("fetal_health"), frame.groupby(list(frame)).ngroup()
    elif name == "pima":
        frame = read("binary/pima_diabetes.csv")
        grade = frame.pop("diabetes_5y")
    elif name == "anes96":
        from statsmodels.datasets import anes96

        frame = anes96.load_pandas().data
        grade = frame.pop("PID")
    else:
        from sklearn.datasets import load_diabetes

        frame, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        grade = pd.qcut(progression, 4, labels=False)
    patient = np.arange(len(frame)) if patient is None else patient.to_numpy()
    return Table(frame.reset_index(drop=True), pd.Categorical(grade, levels).codes.astype(int), patient)
