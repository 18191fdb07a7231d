"""The tests of change over time, for every measure, as tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from carpal.clinical.bctq import ANSWERS, IMPORTANT_SSS_CHANGE, ITEMS
from carpal.cohorts.cohort import Cohort
from carpal.errors import UserError, suggest
from carpal.progression.attendance import EVERYONE, Account, Course
from carpal.progression.settings import AnalysisSettings
from carpal.stats.anova import mixed_anova, one_way, repeated_anova, require_spread
from carpal.stats.baseline import adjusted_differences, baseline_slope
from carpal.stats.mixed import fit_mixed_model
from carpal.stats.pairwise import dunn, letters, paired_t, welch_t

_ANOVA = "F df1 df2 p epsilon p_gg partial_eta2 p_mauchly patients"
# Each table keeps its columns when it has no rows.
TABLES = {
    name: ["measure", *columns.split()]
    for name, columns in {
        "trajectories": "group visit patients mean low high change change_low change_high",
        "mixed_model": "effect F df1 df2 p covariance patients",
        "on_baseline": "visit term patients estimate low high p r2",
        "important_change": "group visit threshold patients reached share low high",
        "change_by_group": "visit group patients median q1 q3 letters H p",
        "visit_means": "visit patients mean sd letters",
        "repeated_anova": f"group {_ANOVA}",
        "mixed_anova": f"effect {_ANOVA}",
        "simple_effects": "visit group patients mean sd letters F df1 df2 p",
        "pairs": "test visit first second difference statistic p p_adjusted",
    }.items()
}

Rows = Iterator[tuple[str, dict[str, Any]]]  # a table's name, and one row of it


def analyse(cohort: Cohort, settings: AnalysisSettings) -> dict[str, pd.DataFrame]:
    """`TABLES`, with `account` of who entered each analysis and the patient-level `absent`."""
    names = [measure.name for measure in cohort.dictionary.measures]
    for name, change in settings.important_change.items():
        if name not in names:
            raise UserError(f"progression.analysis.important_change: '{name}' is not a measure. {suggest(name, names)}")
        if not change:
            raise UserError(f"progression.analysis.important_change.{name} is 0. Give the change, negative for a fall.")
    account = Account(cohort)
    courses = [Course(account, position) for position in range(len(names))]
    if all(pd.Series(course.values.ravel()).nunique() < 2 for course in courses):
        raise UserError(
            f"{', '.join(names)}: constant, so there is no change to test or forecast. "
            "Check that the dictionary's `measures` names the right columns."
        )

    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in TABLES}
    for course in courses:
        for visit in np.setdiff1d(range(len(course.visits)), course.held):
            with account.attempting():
                course.sample("All tests", [visit], at=visit)
        later = course.held[course.held > 0]
        attempts = [
            _mixed_model(course, grouped=False),
            _mixed_model(course, grouped=True),
            *(_on_baseline(course, visit) for visit in later),
            *(_groups_on_baseline(course, visit) for visit in later),
            *(_important_change(course, visit, settings) for visit in later),
            *(_change_by_group(course, visit, settings) for visit in later[-1:]),
            _over_time(course, settings),
            _group_by_time(course),
            *(_simple_effect(course, visit, settings) for visit in course.held.tolist()),
        ]
        for attempt in attempts:
            with account.attempting():
                for table, row in list(attempt):
                    rows[table].append({"measure": course.measure.name} | row)
    tables = {name: pd.DataFrame(rows[name], columns=columns) for name, columns in TABLES.items()}
    return tables | {"account": account.table(), "absent": account.rows()}


def important_change(course: Course, settings: AnalysisSettings) -> float | None:
    if course.measure.name in settings.important_change:
        return settings.important_change[course.measure.name]
    if course.measure.name == "SSS" and course.measure.items == ITEMS["SSS"]:
        summed = np.nanmax(course.values) > max(ANSWERS)  # a sum is at least 11, and a mean at most 5
        return -round(IMPORTANT_SSS_CHANGE * (ITEMS["SSS"] if summed else 1), 9)
    return None


def _mixed_model(course: Course, grouped: bool) -> Rows:
    analysis = "Mixed model by group" if grouped else "Mixed model"
    sample = course.sample(analysis, course.held, grouped=grouped, complete=False)
    model = fit_mixed_model(sample.values, sample.group * grouped)
    for effect, test in model.tests().items():
        about = {"covariance": model.structure, "patients": len(sample.values)}
        yield "mixed_model", {"effect": effect if grouped else "time_without_groups", **test._asdict(), **about}
    each = np.eye(len(course.held))
    estimates = np.concatenate([model.estimates(each), model.estimates(each - each[0])])
    for level, (group, values) in enumerate((sample.by_group() if grouped else {EVERYONE: sample.values}).items()):
        for place, visit in enumerate(course.visits[course.held]):
            numbers = dict(zip(TABLES["trajectories"][-6:], estimates[:, level, place], strict=True))
            if (patients := np.sum(~np.isnan(values[:, place]))) > 1:
                yield "trajectories", {"group": group, "visit": visit, "patients": patients, **numbers}


def _on_baseline(course: Course, visit: int) -> Rows:
    values = course.sample("Follow-up on baseline", [0, visit], at=visit).values
    row = {"visit": course.visits[visit], "term": "Slope on baseline", "patients": len(values)}
    yield "on_baseline", row | baseline_slope(*values.T)


def _groups_on_baseline(course: Course, visit: int) -> Rows:
    sample = course.sample("Groups at equal baseline", [0, visit], at=visit, grouped=True)
    reference = sample.levels[sample.group.min()]
    for level, row in adjusted_differences(sample.values[:, 0], sample.values[:, 1], sample.group).iterrows():
        about = {"visit": course.visits[visit], "patients": len(sample.values)}
        yield "on_baseline", {"term": f"{sample.levels[level]} minus {reference}", **about, **row}


def _important_change(course: Course, visit: int, settings: AnalysisSettings) -> Rows:
    if (threshold := important_change(course, settings)) is None:
        return
    for group, values in course.sample("Important change", [0, visit], at=visit).with_everyone().items():
        reached = int(np.sum(np.round((values[:, 1] - values[:, 0]) / threshold, 9) >= 1))
        low, high = stats.binomtest(reached, len(values)).proportion_ci(method="wilson")
        row = {"group": group, "visit": course.visits[visit], "threshold": threshold, "patients": len(values)}
        yield "important_change", row | {"reached": reached, "share": reached / len(values), "low": low, "high": high}


def _change_by_group(course: Course, visit: int, settings: AnalysisSettings) -> Rows:
    sample = course.sample("Kruskal-Wallis", [0, visit], at=visit, grouped=True)
    # Rounded, so that 12.3 - 11.2 and 15.4 - 14.3 are the tie that they look.
    changes = {group: np.round(values[:, 1] - values[:, 0], 10) for group, values in sample.by_group().items()}
    pooled = np.concatenate(list(changes.values()))
    require_spread(pooled - pooled[0], sample.values, "every patient changes by the same amount")
    test, pairs = stats.kruskal(*changes.values()), dunn(list(changes.values()), settings.adjustment)
    for (group, change), letter in zip(changes.items(), letters(pairs, settings.alpha), strict=True):
        quartiles = dict(zip(("q1", "median", "q3"), np.percentile(change, [25, 50, 75]), strict=True))
        row = {"visit": course.visits[visit], "group": group, "patients": len(change), "letters": letter}
        yield "change_by_group", row | quartiles | {"H": test.statistic, "p": test.pvalue}
    yield from _named_pairs(pairs, "Dunn", course.visits[visit], list(changes))


def _over_time(course: Course, settings: AnalysisSettings) -> Rows:
    values, visits = course.sample("Repeated-measures ANOVA", course.held).values, course.visits[course.held]
    yield "repeated_anova", {"group": EVERYONE, **repeated_anova(values)}
    pairs = paired_t(values, settings.adjustment)
    for visit, column, letter in zip(visits, values.T, letters(pairs, settings.alpha), strict=True):
        yield "visit_means", {"visit": visit, **_summary(column), "letters": letter}
    yield from _named_pairs(pairs, "Paired t", np.nan, [f"{visit:g}" for visit in visits])


def _group_by_time(course: Course) -> Rows:
    sample = course.sample("Mixed ANOVA", course.held, grouped=True)
    for row in mixed_anova(sample.values, sample.group).to_dict("records"):
        yield "mixed_anova", row
    for group, values in sample.by_group().items():
        if np.ptp(np.diff(values), axis=0).round(10).any():  # else its patients change alike, and there is no error
            yield "repeated_anova", {"group": group, **repeated_anova(values)}


def _simple_effect(course: Course, visit: int, settings: AnalysisSettings) -> Rows:
    sample = course.sample("Simple effect of group", course.held, at=visit, grouped=True)
    groups = {group: values[:, course.held == visit].ravel() for group, values in sample.by_group().items()}
    test, pairs = one_way(list(groups.values())), welch_t(list(groups.values()), settings.adjustment)
    for (group, values), letter in zip(groups.items(), letters(pairs, settings.alpha), strict=True):
        row = {"visit": course.visits[visit], "group": group, "letters": letter}
        yield "simple_effects", row | _summary(values) | test._asdict()
    yield from _named_pairs(pairs, "Welch t", course.visits[visit], list(groups))


def _summary(values: np.ndarray) -> dict[str, float]:
    return {"patients": len(values), "mean": values.mean(), "sd": values.std(ddof=1)}


def _named_pairs(pairs: pd.DataFrame, test: str, visit: float, names: list[str]) -> Rows:
    for row in pairs.replace([np.inf, -np.inf], np.nan).to_dict("records"):
        yield (
            "pairs",
            row | {"test": test, "visit": visit, "first": names[row["first"]], "second": names[row["second"]]},
        )
