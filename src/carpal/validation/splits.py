"""The split plan: which real rows train and which test, with each patient on one side only."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field

from carpal.cohorts.cohort import Cohort
from carpal.errors import UserError
from carpal.runtime.options import Options
from carpal.runtime.seeds import derive_seed

HOLDOUT = "holdout"
FINAL = "final"
OUTER = "outer"


class SplitSettings(Options):
    folds: int = Field(5, ge=2, le=50)
    repeats: int = Field(1, ge=1, le=100)
    inner_folds: int = Field(5, ge=2, le=20)
    holdout: float = Field(0.294, ge=0, le=0.5)  # the paper's 305 of 1037; 0 for none


@dataclass(frozen=True, eq=False)
class Split:
    """`outer_<repeat>_<fold>`, `holdout`, or `final`, which trains on every row and tests none."""

    name: str
    train: np.ndarray
    test: np.ndarray
    inner: np.ndarray  # the inner fold of each training row

    @property
    def outer(self) -> bool:
        return self.name.startswith(OUTER)

    def inner_splits(self) -> Iterator["Split"]:
        """The inner folds as splits of their own, over the cohort's rows."""
        for fold in np.unique(self.inner):
            held = self.inner == fold
            yield Split(f"{self.name}/{fold + 1}", self.train[~held], self.train[held], self.inner[~held])


def plan_splits(cohort: Cohort, settings: SplitSettings, seed: int) -> pd.DataFrame:
    """One row per split and cohort row: whether it is tested there, or else its inner fold."""
    graded = cohort.outcome.ndim == 1
    labels = cohort.outcome if graded else np.zeros(len(cohort), dtype=int)
    patient = cohort.patient
    if cohort.patients < 2 * settings.folds:
        raise UserError(
            f"{cohort.patients} patients are too few for {settings.folds} folds, which need "
            f"{2 * settings.folds}. Add patients, or lower {cohort.dictionary.study}.splits.folds."
        )

    tested: dict[str, np.ndarray] = {}
    for repeat in range(1, settings.repeats + 1):
        folds = assign_folds(labels, patient, settings.folds, derive_seed(seed, OUTER, repeat))
        tested |= {f"{OUTER}_{repeat}_{fold + 1}": folds == fold for fold in range(settings.folds)}
    if settings.holdout:
        # Every so many patients along the stratified order: each stratum gives its share.
        place = _stratified_order(labels, patient, derive_seed(seed, HOLDOUT))
        taken = np.floor((place + 1) * settings.holdout + 0.5) - np.floor(place * settings.holdout + 0.5)
        tested[HOLDOUT] = taken > 0
    tested[FINAL] = np.zeros(len(cohort), dtype=bool)

    parts = []
    for name, test in tested.items():
        inner = np.full(len(cohort), -1, dtype=np.int8)
        inner[~test] = assign_folds(labels[~test], patient[~test], settings.inner_folds, derive_seed(seed, name))
        parts.append(pd.DataFrame({"split": name, "row": np.arange(len(cohort)), "test": test, "inner": inner}))
    plan = pd.concat(parts, ignore_index=True).assign(fingerprint=cohort.fingerprint)
    if graded:
        _require_every_level(cohort, plan)
    return plan


def splits_of(plan: pd.DataFrame, cohort: Cohort) -> list[Split]:
    if set(plan["fingerprint"].unique()) != {cohort.fingerprint}:
        raise ValueError("The split plan was made for another cohort.")
    splits = []
    for name, part in plan.groupby("split", sort=False):
        rows, test = part["row"].to_numpy(), part["test"].to_numpy()
        splits.append(Split(str(name), rows[~test], rows[test], part["inner"].to_numpy()[~test]))
    return splits


def assign_folds(labels: np.ndarray, patient: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold, by dealing patients out in stratified order.

    Unlike `StratifiedGroupKFold`, dealing spreads the rarest class over the folds and leaves none empty.
    """
    return _stratified_order(labels, patient, seed) % folds


def _stratified_order(labels: np.ndarray, patient: np.ndarray, seed: int) -> np.ndarray:
    """The place of each row's patient when patients with like labels stand together, in random order."""
    _, patient = np.unique(patient, return_inverse=True)
    counts = np.zeros((patient.max() + 1, labels.max() + 1), dtype=int)
    np.add.at(counts, (patient, labels), 1)
    commonest_first = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")]
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    return np.argsort(np.lexsort((shuffled, *commonest_first.T)))[patient]


def _require_every_level(cohort: Cohort, plan: pd.DataFrame) -> None:
    levels = cohort.dictionary.levels
    for split in splits_of(plan, cohort):
        for inner in split.inner_splits():
            counts = np.bincount(cohort.outcome[inner.train], minlength=len(levels))
            if not counts.all():
                rare = int(counts.argmin())
                patients = len(np.unique(cohort.patient[cohort.outcome == rare]))
                raise UserError(
                    f"Only {patients} patients have '{levels[rare]}' in column '{cohort.dictionary.outcome}': "
                    "too few to put some in every training fold. Add patients, or merge it with a neighbour."
                )
