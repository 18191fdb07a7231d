"""Who enters each analysis, and an account of who does not and why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.stats.anova import Untestable

EVERYONE = "All patients"
FEWEST_PATIENTS = 3
MOST_GROUPS = 12
ACCOUNT_COLUMNS = ["analysis", "measure", "visit", "analysed", "left_out", "why", "not_run"]


@dataclass(frozen=True)
class Sample:
    """The patients of one analysis."""

    values: np.ndarray  # patients x the visits asked for
    group: np.ndarray  # positions in `levels`, or -1
    levels: tuple[str, ...]

    def by_group(self) -> dict[str, np.ndarray]:
        """The groups with more than one patient: the summary of one would be that patient's record."""
        parts = {name: self.values[self.group == level] for level, name in enumerate(self.levels)}
        return {name: part for name, part in parts.items() if len(part) > 1}

    def with_everyone(self) -> dict[str, np.ndarray]:
        groups = self.by_group()
        return {EVERYONE: self.values} | (groups if 1 < len(groups) <= MOST_GROUPS else {})


@dataclass
class Account:
    """Of every analysis: how many it used, whom it left out, and why it could not run if it could not."""

    cohort: Cohort
    entries: list[dict[str, Any]] = field(default_factory=list)
    absent: list[pd.DataFrame] = field(default_factory=list)

    def enter(self, analysis: str, measure: str, visit: float, reasons: np.ndarray) -> None:
        """`reasons` has one per cohort row, empty for those analysed."""
        out = reasons != ""
        key = {"analysis": analysis, "measure": measure, "visit": visit}
        why = "; ".join(f"{count} {reason}" for reason, count in Counter(reasons[out].tolist()).most_common())
        self.entries.append(key | {"analysed": (~out).sum(), "left_out": out.sum(), "why": why, "not_run": ""})
        self.absent.append(pd.DataFrame(key | {"source_row": self.cohort.source_row[out], "reason": reasons[out]}))

    @contextmanager
    def attempting(self) -> Iterator[None]:
        """An analysis that the data cannot support says so in its entry, and the others go on."""
        try:
            yield
        except Untestable as cause:
            self.entries[-1] |= {"analysed": 0, "left_out": len(self.cohort), "why": "", "not_run": str(cause)}
            self.absent[-1] = self.absent[-1][:0]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.entries, columns=ACCOUNT_COLUMNS)

    def rows(self) -> pd.DataFrame:
        """Patient-level: the source row of everyone left out."""
        return pd.concat(self.absent, ignore_index=True)


class Course:
    """One measure over the visits."""

    def __init__(self, account: Account, position: int) -> None:
        cohort, dictionary = account.cohort, account.cohort.dictionary
        self.account = account
        self.measure: Input = dictionary.measures[position]
        self.values = cohort.outcome[:, position]
        self.visits = np.array(dictionary.visits)
        # A measure may be taken at some visits only, and the others must not count as missed.
        self.held = np.flatnonzero(np.sum(~np.isnan(self.values), axis=0) >= FEWEST_PATIENTS)
        self.group, self.levels = groups_of(cohort)
        self.second_hand = pd.Series(cohort.patient).duplicated().to_numpy()

    def sample(
        self,
        analysis: str,
        visits: Sequence[int] | np.ndarray,
        *,
        at: int | None = None,
        grouped: bool = False,
        complete: bool = True,
    ) -> Sample:
        """The patients who attended all of `visits`, or any if not `complete`. Call it while `attempting`."""
        values = self.values[:, visits]
        missed = np.isnan(values).any(axis=1) if complete else np.isnan(values).all(axis=1)
        reasons = np.select(
            [self.second_hand, missed, grouped & (self.group < 0)],
            ["with the other hand analysed", "with a missed visit" if complete else "with no value", "with no group"],
            "",
        )
        sizes = np.bincount(self.group[reasons == ""] + 1, minlength=len(self.levels) + 1)
        reasons = np.where(grouped & (reasons == "") & (sizes[self.group + 1] == 1), "alone in a group", reasons)
        self.account.enter(analysis, self.measure.name, np.nan if at is None else self.visits[at], reasons)

        kept = reasons == ""
        sample = Sample(values[kept], self.group[kept], self.levels)
        if len(self.held) < 2:
            raise Untestable("the measure was taken at fewer than two visits")
        if np.nanmin(self.values) == np.nanmax(self.values):
            raise Untestable("the measure is constant")
        if grouped and not self.levels:
            raise Untestable("the dictionary names no group")
        if grouped and len(np.unique(self.group[self.group >= 0])) < 2:
            raise Untestable("the patients form a single group")
        if kept.sum() < FEWEST_PATIENTS:
            raise Untestable(f"fewer than {FEWEST_PATIENTS} patients have the values needed")
        if grouped and not 1 < len(sample.by_group()) <= MOST_GROUPS:
            raise Untestable(f"it needs 2 to {MOST_GROUPS} groups with two patients or more")
        return sample


def groups_of(cohort: Cohort) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position in the group's levels, or -1; and the levels."""
    for position, item in enumerate(cohort.dictionary.inputs):
        if item.name == cohort.dictionary.group:
            return np.nan_to_num(cohort.matrix[:, position], nan=-1).astype(int), item.levels
    return np.full(len(cohort), -1), ()
