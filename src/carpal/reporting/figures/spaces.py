"""The stack's three spaces on held-out hands: what matters in them, and how the levels lie."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from carpal.cohorts.dictionary import Dictionary
from carpal.reporting import style
from carpal.reporting.figures.shap import MOST_BARS, input_called, label_rows, level_legend
from carpal.reporting.names import readable

MOST_COMPONENTS = 30


@style.styled
def permutation_figure(importance: pd.DataFrame, dictionary: Dictionary | None = None) -> Figure:
    shown = importance.head(MOST_BARS)
    figure, axes = style.figure(height=1 + 0.22 * len(shown))
    axes.axvline(0, **style.REFERENCE)
    axes.barh(range(len(shown)), shown["log_loss_rise"], 0.7, color=style.SKY)
    axes.hlines(range(len(shown)), shown["low"], shown["high"], color=style.INK, linewidth=1)
    label_rows(axes, [input_called(name, dictionary).title for name in shown["input"]])
    axes.set_xlabel("Rise in log loss when shuffled, with 95% interval")
    return figure


@style.styled
def agreement_figure(summary: pd.DataFrame, rankings: pd.DataFrame) -> Figure:
    """Each column's rank by SHAP against its rank by LIME. The box holds those that lead in both."""
    figure, panels = style.panels(len(summary), height=3.7)
    for axes, row in zip(panels, summary.itertuples(), strict=True):
        part = rankings[rankings["space"] == row.space]
        both = (part["shap_rank"] <= row.top) & (part["lime_rank"] <= row.top)
        axes.axline((1, 1), slope=1, **style.REFERENCE)
        axes.fill_between([0, row.top + 0.5], 0, row.top + 0.5, color="#F2F2F2", zorder=0)
        axes.scatter(part["shap_rank"], part["lime_rank"], s=16, c=np.where(both, style.RED, style.BLUE), zorder=2)
        if len(part) <= MOST_BARS:
            for name, *place in part[["input", "shap_rank", "lime_rank"]].to_numpy():
                side = 1 if place[0] <= 0.7 * len(part) else -1
                label, align = style.wrapped(name, 16, lines=1), "left" if side > 0 else "right"
                axes.annotate(label, place, (5 * side, 0), textcoords="offset points", size=7, ha=align, va="center")
        ends = (0, 1.04 * len(part) + 0.5)
        axes.set(xlim=ends, ylim=ends, xlabel="Rank by SHAP", ylabel="Rank by LIME")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, integer=True, prune="lower"))
        rho = f"ρ = {row.spearman_rho:.2f}; " if np.isfinite(row.spearman_rho) else ""
        axes.set_title(f"{readable(row.space)}\n{rho}{row.overlap} of the top {row.top} shared")
    return figure


@style.styled
def variance_figure(variance: pd.DataFrame) -> Figure:
    spaces = variance[variance["component"] <= MOST_COMPONENTS].groupby("space", sort=False)
    figure, panels = style.panels(len(spaces), height=2.6, sharey=True)
    for axes, (name, part) in zip(panels, spaces, strict=True):
        axes.bar(part["component"], part["share"], color=style.SKY, label="Each component")
        axes.plot(part["component"], part["cumulative"], marker="o", markersize=2.5, label="Cumulative")
        axes.axhline(0.95, **style.REFERENCE, label="95%")
        axes.set(title=readable(name), xlabel="Principal component", ylim=(0, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[0].set_ylabel("Variance explained")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    style.legend_below(figure)
    return figure


@style.styled
def maps_figure(points: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    """PCA above and t-SNE below. Their axes have no units, so they have no ticks."""
    if points.empty:
        return None
    spaces, methods = points["space"].unique(), points["method"].unique()
    colours = dict(zip(dictionary.levels, style.level_colours(len(dictionary.levels)), strict=True))
    figure, panels = style.panels(len(spaces) * len(methods), columns=len(spaces), height=2.4)
    for axes, (method, space) in zip(panels, pd.MultiIndex.from_product([methods, spaces]), strict=True):
        part = points[(points["method"] == method) & (points["space"] == space)]
        axes.scatter(part["x"], part["y"], s=7, c=list(part["level"].map(colours)), alpha=0.8, lw=0, rasterized=True)
        axes.set(title=readable(space), xlabel=f"{method} 1", ylabel=f"{method} 2", xticks=[], yticks=[])
    level_legend(figure, colours, dictionary)
    return figure
