"""The study in plain sentences: what was found, and how."""

import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.progression.attendance import EVERYONE
from carpal.progression.fitting import SELECTED
from carpal.progression.settings import AnalysisSettings, ForecastSettings
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.splits import SplitSettings

MOST_MEASURES = 4  # a verdict is for one screen; the tables have them all
# The bootstrap resamples patients but not fits, so it can call a gap certain that other folds would reverse.
CLEAR_GAIN = 0.05
_NAMES = {
    "no_change": "'no change'",
    "mean_change": "'the mean change'",
    "linear": "the linear model",
    "random_forest": "the random forest",
    "mlp": "the MLP",
}


def visit_name(visit: float, dictionary: Dictionary) -> str:
    return f"{dictionary.visit_unit.removesuffix('s') or 'visit'} {visit:g}"


def forecast_verdict(
    dictionary: Dictionary, overall: pd.DataFrame, differences: pd.DataFrame, settings: ForecastSettings
) -> str:
    """The winner over all of a measure's forecasts: the simplest that is not clearly behind the lowest error."""
    lines, held = [], []
    for measure, part in list(overall.groupby("measure", sort=False))[:MOST_MEASURES]:
        scores = part.set_index("candidate")
        mae = scores["mae"]
        if not mae["no_change"]:
            lines.append(f"{measure} never changes, so there is nothing to forecast.")
            continue
        behind = differences[differences["measure"] == measure].set_index(["candidate", "against"])["difference_high"]
        lowest = mae[list(_NAMES)].idxmin()
        simpler = list(_NAMES)[: list(_NAMES).index(lowest)]
        close = (name for name in simpler if behind[lowest, name] >= 0 or mae[lowest] > (1 - CLEAR_GAIN) * mae[name])
        winner = next(close, lowest)
        line = f"{measure}: {_NAMES[winner]} wins, with a mean absolute error of "
        line += _with_interval(scores.loc[winner], "mae", _unit(str(measure), dictionary))
        if winner != "no_change":
            line += f" against {_number(mae['no_change'])} for {_NAMES['no_change']}"
        if winner != lowest:
            line += f"; {_NAMES[lowest]} ({_number(mae[lowest])}) is not clearly better"
        lines.append(f"{line}.")
        held.append(f"{scores['coverage'][SELECTED]:.0%} for {measure}")
    if held:
        lines.append(f"The saved forecaster's {settings.coverage:.0%} intervals had a coverage of {', '.join(held)}.")
    return "\n".join(lines + _more(overall))


def change_verdict(
    dictionary: Dictionary, trajectories: pd.DataFrame, tests: pd.DataFrame, account: pd.DataFrame
) -> str:
    """The mixed model's findings, who was left out, and what could not be tested."""
    lines = []
    everyone, changes = trajectories[trajectories["group"] == EVERYONE], []
    for measure, part in list(everyone.groupby("measure", sort=False))[:MOST_MEASURES]:
        first, last = part["visit"].iloc[[0, -1]]
        when = "at" if first == dictionary.visits[0] else f"from {visit_name(first, dictionary)} to"
        change = _with_interval(part.iloc[-1], "change", _unit(str(measure), dictionary))
        changes.append(f"{measure} by {change} {when} {visit_name(last, dictionary)}")
    if changes:
        lines.append(f"Using every visit that took place, the mean changed: {'; '.join(changes)}.")
    interactions = tests[tests["effect"] == "interaction"].head(MOST_MEASURES)
    if len(interactions):
        p = [f"{row.measure} p {'< 0.001' if row.p < 0.001 else f'= {row.p:.3f}'}" for row in interactions.itertuples()]
        lines.append(f"Test of whether the groups follow different courses: {', '.join(p)}.")
    anova = account[(account["analysis"] == "Repeated-measures ANOVA") & (account["not_run"] == "")]
    if anova["left_out"].any():
        worst = anova.loc[anova["left_out"].idxmax()]
        lines.append(f"The ANOVA needs every visit, so for {worst['measure']} it leaves out {worst['why']}.")
    for cause, part in account[account["not_run"] != ""].groupby("not_run", sort=False):
        named = dict.fromkeys(
            analysis if pd.isna(visit) else f"{analysis} at {visit_name(visit, dictionary)}"
            for analysis, visit in zip(part["analysis"], part["visit"], strict=True)
        )
        which = "; ".join(named) if len(named) < 4 else f"{len(named)} analyses"
        lines.append(f"Not run for {', '.join(part['measure'].unique())}, because {cause}: {which}.")
    return "\n".join(lines + _more(everyone))


def methods(
    cohort: Cohort,
    splits: SplitSettings,
    forecast: ForecastSettings,
    analysis: AnalysisSettings,
    intervals: IntervalSettings,
) -> str:
    """A methods section from the settings that ran, one paragraph a topic."""
    dictionary, forest, mlp = cohort.dictionary, forecast.forest, forecast.mlp
    measures = ", ".join(measure.title for measure in dictionary.measures)
    visits = ", ".join(f"{visit:g}" for visit in dictionary.visits)
    inputs = ", ".join(item.label or item.name for item in dictionary.inputs) or "none"
    group = next((item for item in dictionary.inputs if item.name == dictionary.group), None)
    repeated = f", repeated {splits.repeats} times" if splits.repeats > 1 else ""
    penalty = f"an L2 penalty of {mlp.l2:g}" if mlp.l2 else "no penalty"

    change = (
        f"We followed {measures} in {cohort.patients} patients, at {dictionary.visit_unit or 'visits'} {visits}. "
        "Means and changes came from a linear mixed model for repeated measures, fitted by restricted maximum "
        "likelihood to every visit that took place, which assumes that visits are missing at random. Each follow-up "
        "value was also regressed on its continuous baseline. Patients who attended every visit entered a "
        "repeated-measures ANOVA with the Greenhouse-Geisser correction, followed by paired t-tests."
    )
    if group is not None:
        change += (
            f" Groups ({group.label or group.name}) were compared at equal baseline by analysis of covariance, in "
            "their change at the last visit by the Kruskal-Wallis and Dunn tests, and over time by a mixed ANOVA with "
            "Type III sums of squares, followed at each visit by a one-way ANOVA and Welch's t-tests."
        )
        if group.derive == "stage":
            change += (
                " The groups are defined by a baseline value, so their changes in that measure are coupled to it by "
                "regression to the mean."
            )
    change += (
        f" Pairwise p-values had {analysis.adjustment.title()}'s adjustment, and were judged at {analysis.alpha:g}."
    )
    return "\n\n".join(
        [
            change,
            "Each measure's change since its last visit was forecast from baseline alone and from all earlier visits, "
            f"never from the visit being forecast. The baseline inputs were: {inputs}. A missing input took its "
            "training mean and a flag. The candidates were no change, the mean change, ridge regression, a random "
            f"forest ({forest.trees} trees, depth {forest.depth}, smallest leaf {forest.smallest_leaf}) and a "
            f"multilayer perceptron (ReLU layers of {', '.join(map(str, mlp.units))} units, {mlp.epochs} epochs of "
            f"Adam at a rate of {mlp.learning_rate:g}, batches of up to {mlp.batch_size}, {penalty}).",
            f"Forecasts were validated by {splits.folds}-fold cross-validation by patient{repeated}. Within each "
            f"training fold, {splits.inner_folds} inner folds (for the forest, out-of-bag patients) gave the errors "
            "from which we chose the candidate with the lowest mean absolute error for each measure and horizon, "
            f"and set its {forecast.coverage:.0%} conformal prediction interval. The scores' 95% intervals came from "
            f"{intervals.resamples} bootstrap resamples of patients.",
        ]
    )


def _unit(name: str, dictionary: Dictionary) -> str:
    return next(f" {measure.unit}".rstrip() for measure in dictionary.measures if measure.name == name)


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def _with_interval(row: pd.Series, name: str, unit: str) -> str:
    return f"{_number(row[name])}{unit} (95% CI {_number(row[f'{name}_low'])} to {_number(row[f'{name}_high'])})"


def _more(table: pd.DataFrame) -> list[str]:
    extra = table["measure"].nunique() - MOST_MEASURES
    return [f"The tables have {extra} more."] if extra > 0 else []
