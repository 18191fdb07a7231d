"""A classifier's results in plain sentences."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from carpal.reporting.names import readable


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
    sentences.append(
        f"It {finding} penalised regression: the difference in log loss (lower is better) is "
        f"{with_interval(loss, '+.3f')}, and in accuracy {with_interval(accuracy, '+.1f')} points.{advice}"
    )
    return " ".join(sentences)
