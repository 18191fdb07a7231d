"""Whether a model helps, for whom, and how much its predictions owe to the luck of the sample."""

import pandas as pd
from matplotlib.figure import Figure

from carpal.reporting import style
from carpal.reporting.names import readable
from carpal.validation.net_benefit import TREAT_ALL, TREAT_NONE


@style.styled
def decision_figure(table: pd.DataFrame) -> Figure:
    """The first candidate has its band."""
    decisions = list(table.groupby("decision", sort=False))
    drawn, panels = style.panels(len(decisions), columns=2, height=3.2 if len(decisions) <= 2 else 2.4)
    fixed = {TREAT_ALL: style.REFERENCE, TREAT_NONE: {"color": style.INK, "linewidth": 0.8}}
    for axes, (decision, curves) in zip(panels, decisions, strict=True):
        for place, (candidate, curve) in enumerate(curves.groupby("candidate", sort=False)):
            look = fixed.get(candidate, {"linestyle": style.LINES[place % len(style.LINES)], "zorder": 9 - place})
            axes.plot(curve["threshold"], curve["net_benefit"], label=readable(candidate), **look)
            if place == 0:
                band = curve["net_benefit_low"], curve["net_benefit_high"]
                axes.fill_between(curve["threshold"], *band, alpha=0.2, linewidth=0)
        top = max(curves["net_benefit_high"].max(), 0.01)
        axes.set(xlim=(0, curves["threshold"].max()), ylim=(-0.12 * top, 1.05 * top))
        style.name_panel(axes, decision)
        axes.set(xlabel="Risk at which one would act", ylabel="Net benefit per row")
    style.legend_below(drawn, columns=5)
    return drawn


@style.styled
def subgroup_figure(table: pd.DataFrame) -> Figure | None:
    shown = table.dropna(subset="accuracy")
    if len(shown) < 2:
        return None
    drawn, panels = style.panels(3, height=0.8 + 0.24 * len(shown), sharey=True)
    places = range(len(shown))
    for axes, metric in zip(panels, ("accuracy", "roc_auc", "log_loss"), strict=True):
        axes.axvline(shown[metric].iloc[0], **style.REFERENCE)
        axes.hlines(places, shown[f"{metric}_low"], shown[f"{metric}_high"])
        axes.plot(shown[metric], places, "o", color=style.BLUE)
        axes.set_xlabel(readable(metric))
        axes.locator_params(axis="x", nbins=4)
    labels = [
        f"{style.wrapped(column, 20, 1)}: {style.wrapped(group, 20, 1)}" if column else group
        for column, group in zip(shown["input"].fillna(""), shown["group"], strict=True)
    ]
    panels[0].set_yticks(places, labels)
    panels[0].set_ylim(len(shown) - 0.5, -0.5)
    return drawn


@style.styled
def instability_figure(points: pd.DataFrame) -> Figure | None:
    if points.empty:
        return None
    levels = list(points.groupby("level", sort=False))
    drawn, panels = style.panels(len(levels), sharey=True, **style.square_panels(len(levels)))
    for axes, (level, part) in zip(panels, levels, strict=True):
        size = 2.5 if len(part) > 2000 else 5
        axes.plot(part["final"], part["refitted"], ".", markersize=size, markeredgewidth=0, alpha=0.4, rasterized=True)
        axes.plot([0, 1], [0, 1], "--", color=style.INK, linewidth=0.8)
        style.unit_square(axes, level, "Saved model's probability", "Refitted models' probabilities")
    return drawn
