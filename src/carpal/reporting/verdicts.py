"""A classifier's results in plain sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from carpal.reporting.names import readable
from carpal.runtime.words import listed
from carpal.validation.performance import BASELINE


def with_interval(limits: Mapping[str, Any], form: str, lead: str = "") -> str:
    """Such as "74.1% (71.3% to 76.8%)", for `value`, `low` and `high` and a format such as ".1%"."""
    value, low, high = (limits[name] for name in ("value", "low", "high"))
    text = f"{value:{form}}" if pd.isna(low) else f"{value:{form}} ({lead}{low:{form}} to {high:{form}})"
    return text.replace("-", "−")


def performance_verdict(metrics: dict[str, Any], against: pd.DataFrame, confusion: pd.DataFrame, model: str) -> str:
    """Log loss alone decides: it is fixed in advance and judges the probabilities, not just the likeliest level."""
    scores, name = metrics["models"][model], f"the {readable(model).lower()}"
    totals = confusion[confusion["candidate"] == model].groupby("true")["count"].sum()
    sentences = [
        f"On patients that it had not seen, {name} was right in {with_interval(scores['accuracy'], '.1%', '95% CI ')}"
        f" of rows; always answering '{totals.idxmax()}' would be right in {totals.max() / totals.sum():.1%}.",
        f"Its ROC AUC was {with_interval(scores['roc_auc'], '.3f')}"
        f" and its log loss {with_interval(scores['log_loss'], '.3f')}.",
    ]
    gaps = against.set_index("metric").filter(like="difference").set_axis(["value", "low", "high"], axis=1)
    loss, accuracy = gaps.loc["log_loss"], 100 * gaps.loc["accuracy"]
    if loss["high"] < 0:
        finding, advice = "beats", ""
    elif loss["low"] > 0:
        finding, advice = "is worse than", " These data favour the simpler model."
    else:
        finding, advice = "is not clearly better than", " These data give no reason to prefer it to the simpler model."
    comparison = (
        f"It {finding} penalised regression: the difference in log loss (lower is better) is "
        f"{with_interval(loss, '+z.3f')}, and in accuracy {with_interval(accuracy, '+z.1f')} points.{advice}"
    )
    return f"{' '.join(sentences)}\n{comparison}"


def calibration_verdict(calibration: pd.DataFrame) -> str:
    """Of the table's first candidate. A fault is named only where its interval excludes the ideal."""
    own = calibration[calibration["candidate"] == calibration["candidate"].iloc[0]]
    several = len(own) > 1
    slopes = [f"{row.slope:.2f}" + f" for '{row.level}'" * several for row in own.dropna(subset="slope").itertuples()]
    if not slopes:
        return "These rows cannot estimate a calibration slope."
    faults = {
        "too extreme": own["slope_high"] < 1,
        "too cautious": own["slope_low"] > 1,
        "too low on average": own["intercept_low"] > 0,
        "too high on average": own["intercept_high"] < 0,
    }
    found = [
        fault + f" for {listed(map(repr, own['level'][levels]))}" * several
        for fault, levels in faults.items()
        if levels.any()
    ]
    finding = f"The probabilities are {listed(found)}" if found else "No slope or intercept is clearly off its ideal"
    return f"The calibration slope, ideally 1, is {listed(slopes)}. {finding}."


def decision_verdict(decisions: pd.DataFrame) -> str:
    """Of the table's first candidate: the longest run of thresholds at which it beats every simple strategy."""
    model = decisions["candidate"].iloc[0]
    simple = [name for name in decisions["candidate"].unique() if name not in (model, BASELINE)]
    ranges = []
    for decision, curves in decisions.groupby("decision", sort=False):
        benefit = curves.pivot(index="threshold", columns="candidate", values="net_benefit")
        ahead = benefit[model] > benefit[simple].max(axis=1) + 1e-12
        runs = [run.index for _, run in ahead[ahead].groupby((~ahead).cumsum())]
        best = max(runs, key=len, default=None)
        span = "at no threshold" if best is None else f"at thresholds from {best[0]:.0%} to {best[-1]:.0%}"
        ranges.append(span + f" for '{decision}'" * (decisions["decision"].nunique() > 1))
    rivals = listed(name.replace("treat_", "treating ") for name in simple)
    return f"Its estimated net benefit exceeds that of {rivals} {listed(ranges)}."
