"""Classifiers' ranks over the folds, from the tables of `stats.classifiers`."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from carpal.reporting import style
from carpal.reporting.names import readable
from carpal.stats.classifiers import ALPHA


@style.styled
def nemenyi_heatmap(pairs: pd.DataFrame, name: Callable[[str], str] = readable) -> Figure:
    """Each pair's p-value; those under 0.05 are green and starred."""
    names = list(dict.fromkeys([*pairs["candidate"], *pairs["versus"]]))
    p = pairs.pivot(index="versus", columns="candidate", values="p").reindex(index=names[1:], columns=names[:-1])
    figure, axes = style.figure(height=1.2 + 0.3 * len(names))
    shades = ListedColormap(["#F2F2F2", style.GREEN])
    axes.pcolormesh((p < ALPHA).astype(float).mask(p.isna()), cmap=shades, vmin=0, vmax=1, edgecolors="white", lw=1)
    for (row, column), value in np.ndenumerate(p):
        if not np.isnan(value):
            text = ("<0.001" if value < 0.001 else f"{value:.3f}") + "*" * int(value < ALPHA)
            colour = "white" if value < ALPHA else style.INK
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7.5, color=colour)
    middles = np.arange(len(p)) + 0.5
    axes.set_xticks(middles, map(name, p.columns), rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(middles, map(name, p.index))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.text(1, 1, f"Nemenyi p-values\n* p < {ALPHA}", ha="right", va="bottom", transform=axes.transAxes)
    return figure


@style.styled
def critical_difference_diagram(ranks: pd.DataFrame, name: Callable[[str], str] = readable) -> Figure:
    """Demšar's diagram: candidates on an axis of mean rank, with a bar joining those that cannot be told apart."""
    ranks = ranks.sort_values("mean_rank", kind="stable")
    places, critical = ranks["mean_rank"].to_numpy(), ranks["critical_difference"].iloc[0]
    count, bars = len(places), indistinguishable(places, critical)
    first_label, half = 1 + 0.4 * len(bars), (count + 1) // 2
    figure, axes = style.figure(height=1 + 0.24 * (first_label + half))

    for row, (low, high) in enumerate(bars):
        axes.plot([low, high], [0.6 + 0.4 * row] * 2, color=style.BLUE, lw=3.5, solid_capstyle="round", zorder=3)
    margin = 0.04 * (count - 1)
    for order, (candidate, place) in enumerate(zip(ranks["candidate"], places, strict=True)):
        left = order < half
        depth, edge = (first_label + order, 1 - margin) if left else (first_label + count - 1 - order, count + margin)
        axes.plot([place, place, edge], [0, depth, depth], color=style.GREY, lw=0.8, clip_on=False)
        axes.text(edge, depth, f" {name(candidate)} ({place:.2f}) ", ha="right" if left else "left", va="center")

    axes.set(xlim=(1, count), ylim=(first_label + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
    axes.set_xlabel(f"Mean rank (1 is best). Bars join ranks within the critical difference, {critical:.2f}")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure


def indistinguishable(ranks: np.ndarray, critical: float) -> list[tuple[float, float]]:
    """The ends of each longest run of sorted ranks that spans no more than the critical difference."""
    ends, starts = np.unique(np.searchsorted(ranks, ranks + critical, side="right") - 1, return_index=True)
    return [(ranks[start], ranks[end]) for start, end in zip(starts, ends, strict=True) if end > start]
