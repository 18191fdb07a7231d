"""Figures that describe a cohort's real rows."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from carpal.cohorts.dictionary import Dictionary
from carpal.reporting import style

MOST_FEATURES = 60
MOST_VALUES = 8  # of one category


def titles_of(dictionary: Dictionary, width: int = 28) -> dict[str, str]:
    return {item.name: style.wrapped(item.title, width) for item in dictionary.inputs}


@style.styled
def correlation_figure(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    if table.empty:
        return None
    titles = [titles_of(dictionary, 22)[name] for name in table["input"].unique()]
    count = len(titles)
    matrix = table["r"].to_numpy(dtype=float).reshape(count, count)
    drawn, axes = style.figure(height=2.2 + 0.3 * count)
    image = axes.imshow(matrix, cmap=style.DIVERGING, vmin=-1, vmax=1, aspect="auto")
    for row, column in np.argwhere(~np.isnan(matrix)):
        r = matrix[row, column]
        axes.text(column, row, f"{r:z.2f}", ha="center", va="center", size=7, color="w" if abs(r) > 0.6 else style.INK)
    axes.set_xticks(range(count), titles, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(count), titles)
    axes.spines[:].set_visible(False)
    drawn.colorbar(image, label="Pearson's r", ticks=[-1, -0.5, 0, 0.5, 1])
    return drawn


@style.styled
def histogram_figure(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    if table.empty:
        return None
    titles = titles_of(dictionary)
    drawn, panels = style.panels(table["input"].nunique(), height=1.9)
    for axes, (name, bins) in zip(panels, table.groupby("input", sort=False), strict=True):
        axes.stairs(bins["count"], [*bins["from"], bins["to"].iloc[-1]], fill=True, color=style.BLUE)
        axes.set_xlabel(titles[name])
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    drawn.supylabel("Rows")
    return drawn


@style.styled
def spread_figure(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    if table.empty:
        return None
    titles, levels = titles_of(dictionary), dictionary.levels
    colours = style.level_colours(len(levels))
    drawn, panels = style.panels(table["input"].nunique(), height=1.9)
    for axes, (name, boxes) in zip(panels, table.groupby("input", sort=False), strict=True):
        places = np.array([levels.index(level) for level in boxes["outcome"]])
        axes.vlines(places, boxes["centile_5"], boxes["centile_95"], color=style.GREY, linewidth=1, zorder=1)
        axes.bar(places, boxes["q3"] - boxes["q1"], 0.6, bottom=boxes["q1"], color=[colours[at] for at in places])
        axes.hlines(boxes["median"], places - 0.36, places + 0.36, color=style.INK)
        axes.use_sticky_edges = False
        axes.set(xlabel=titles[name], xticks=[])
        axes.locator_params("y", nbins=5)
    _legend_of_levels(drawn, levels)
    return drawn


@style.styled
def category_figure(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    if table.empty:
        return None
    titles, levels = titles_of(dictionary, 22), dictionary.levels
    tallest = min(MOST_VALUES, table.groupby("input")["value"].nunique().max())
    drawn, panels = style.panels(table["input"].nunique(), height=1.0 + 0.25 * tallest)
    for axes, (name, part) in zip(panels, table.groupby("input", sort=False), strict=True):
        counts = part["count"].to_numpy().reshape(-1, len(levels))
        shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_VALUES])
        counts, places = counts[shown], range(len(shown))
        for code, colour in enumerate(style.level_colours(len(levels))):
            axes.barh(places, counts[:, code], left=counts[:, :code].sum(axis=1), color=colour)
        axes.set_yticks(places, [style.wrapped(value, 14) for value in part["value"].unique()[shown]])
        axes.set(title=titles[name], xlabel="Rows")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.invert_yaxis()
    _legend_of_levels(drawn, levels)
    return drawn


@style.styled
def feature_figure(table: pd.DataFrame) -> Figure | None:
    shown = table.dropna(subset="h").head(MOST_FEATURES).reset_index(drop=True)
    if shown.empty:
        return None
    drawn, axes = style.figure(height=1.1 + 0.125 * len(shown))
    for kind, colour, label in [("input", style.BLUE, "Input"), ("engineered", style.RED, "Engineered feature")]:
        if len(part := shown[shown["kind"] == kind]):
            axes.barh(part.index, part["h"], color=colour, label=label)
    axes.set_yticks(shown.index, [style.wrapped(name, 48, 1) for name in shown["feature"]], size=7)
    axes.set(xlabel="Kruskal-Wallis H against the outcome", ylim=(len(shown) - 0.4, -0.6))
    style.legend_below(drawn)
    return drawn


def _legend_of_levels(drawn: Figure, levels: tuple[str, ...]) -> None:
    patches = [Patch(color=colour) for colour in style.level_colours(len(levels))]
    labels = [style.wrapped(level, 20) for level in levels]
    drawn.legend(patches, labels, loc="outside lower center", ncols=min(4, len(levels)))
