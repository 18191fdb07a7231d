"""How well classifiers do: scores, confusion, discrimination and calibration. An empty table has no figure."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from carpal.reporting import style
from carpal.reporting.names import readable


@style.styled
def performance_figure(table: pd.DataFrame) -> Figure:
    """`table` has a row per candidate, and each score with its `_low` and `_high`."""
    shown = {"accuracy": "higher", "roc_auc": "higher", "log_loss": "lower"}
    shown = {metric: better for metric, better in shown.items() if metric in table}
    drawn, panels = style.panels(len(shown), height=0.95 + 0.25 * len(table), sharey=True)
    places = range(len(table))
    colours = [style.BLUE if place == 0 else style.GREY for place in places]
    for axes, (metric, better) in zip(panels, shown.items(), strict=True):
        axes.hlines(places, table[f"{metric}_low"], table[f"{metric}_high"], colors=colours)
        axes.scatter(table[metric], places, c=colours, zorder=3)
        axes.set_xlabel(f"{readable(metric)}\n({better} is better)")
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="x")
    panels[0].set_yticks(places, [readable(name) for name in table["candidate"]])
    panels[0].set_ylim(len(table) - 0.5, -0.5)
    return drawn


@style.styled
def confusion_figure(table: pd.DataFrame) -> Figure:
    table = _leading(table)
    levels = [style.wrapped(level, 10) for level in table["true"].unique()]
    size, candidates = len(levels), table["candidate"].nunique()
    columns = min(candidates, 3 if size <= 4 else 2)
    width = style.WIDTH if candidates > 1 else 2.4 + 0.3 * size
    drawn, panels = style.panels(candidates, columns, height=1.6 + 0.17 * size, width=width, sharey=True)
    crowded = size * max(map(len, levels)) > 25
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    for axes, (candidate, cells) in zip(panels, table.groupby("candidate", sort=False), strict=True):
        share = cells["share"].fillna(0).to_numpy()
        axes.pcolormesh(range(size), range(size), share.reshape(size, size), vmin=0, vmax=1)
        for cell, count in enumerate(cells["count"]):
            colour = "white" if share[cell] > 0.55 else style.INK
            axes.text(
                cell % size,
                cell // size,
                f"{count:.1f}".removesuffix(".0"),
                ha="center",
                va="center",
                color=colour,
                in_layout=False,
            )
        axes.set_xticks(range(size), levels, **slanted)
        axes.set_yticks(range(size), levels)
        axes.set(title=readable(candidate), ylim=(size - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    drawn.supxlabel("Predicted")
    drawn.supylabel("True")
    return drawn


@style.styled
def roc_figure(table: pd.DataFrame) -> Figure | None:
    if table.empty:
        return None
    drawn, panels = _level_panels(table, "False positive rate", "Sensitivity")
    for axes, level in panels:
        axes.plot([0, 1], [0, 1], **style.REFERENCE)
        for curve, look in _curves(level):
            axes.plot([0, *curve["false_positive_rate"]], [0, *curve["sensitivity"]], **look)
    style.legend_below(drawn)
    return drawn


@style.styled
def precision_recall_figure(table: pd.DataFrame) -> Figure | None:
    if table.empty:
        return None
    drawn, panels = _level_panels(table, "Recall", "Precision")
    for axes, level in panels:
        axes.axhline(level["prevalence"].iloc[0], **style.REFERENCE)
        for curve, look in _curves(level):
            axes.plot(curve["recall"], curve["precision"], **look)
    style.legend_below(drawn)
    return drawn


@style.styled
def calibration_figure(table: pd.DataFrame) -> Figure | None:
    """The first candidate has its band, and bars that show where its predictions lie."""
    if table.empty:
        return None
    drawn, panels = _level_panels(table, "Predicted probability", "Observed proportion")
    for axes, level in panels:
        axes.plot([0, 1], [0, 1], **style.REFERENCE)
        curves = list(_curves(level))
        for curve, look in curves:
            axes.plot(curve["predicted"], curve["observed"], **look)
        first = curves[0][0]
        axes.fill_between(first["predicted"], first["observed_low"], first["observed_high"], alpha=0.2, linewidth=0)
        axes.vlines(first["predicted"], 0, 0.12 * first["share"] / first["share"].max(), color=style.GREY, zorder=0)
    style.legend_below(drawn)
    return drawn


def _leading(table: pd.DataFrame) -> pd.DataFrame:
    """Of more candidates than colours, only the model and its baseline, which come first, are drawn."""
    candidates = table["candidate"].unique()
    return table if len(candidates) <= len(style.COLOURS) else table[table["candidate"].isin(candidates[:2])]


def _level_panels(table: pd.DataFrame, across: str, up: str) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    levels = [level for _, level in table.groupby("level", sort=False)]
    drawn, panels = style.panels(len(levels), sharey=True, **style.square_panels(len(levels)))
    for axes, level in zip(panels, levels, strict=True):
        style.unit_square(axes, level["level"].iloc[0], across, up)
    return drawn, list(zip(panels, levels, strict=True))


def _curves(level: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Each candidate's rows and line. The first is the study's model, so it is boldest and on top."""
    for place, (candidate, curve) in enumerate(_leading(level).groupby("candidate", sort=False)):
        look = {"color": style.COLOURS[place % len(style.COLOURS)], "linestyle": style.LINES[place % len(style.LINES)]}
        weight = {"linewidth": 1.8, "zorder": 4} if place == 0 else {"linewidth": 1.0}
        yield curve, look | weight | {"label": readable(candidate)}
