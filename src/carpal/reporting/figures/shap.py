"""SHAP values over many hands. Without a dictionary, inputs go by their names."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import NO_YES, Input
from carpal.reporting import style

MOST_BARS, MOST_SWARMS, MOST_DEPENDENCES = 20, 12, 6
LOW_TO_HIGH = LinearSegmentedColormap.from_list("value", [style.BLUE, style.PINK, style.RED]).with_extremes(
    bad="#AAAAAA"
)


def input_called(name: str, dictionary: Dictionary | None) -> Input:
    return next((item for item in (dictionary.inputs if dictionary else ()) if item.name == name), Input(name=name))


def level_title(level: str, dictionary: Dictionary | None, width: int = 28, lines: int = 2) -> str:
    """A bare "yes" says little, so a yes/no outcome goes by its own name."""
    if dictionary and dictionary.levels == NO_YES:
        level = {"no": f"no {dictionary.outcome}", "yes": dictionary.outcome}.get(level, level)
    return style.wrapped(level, width, lines)


def label_rows(axes: Axes, labels: list[str], width: int = 40) -> None:
    """One label per row of a horizontal chart, first at the top."""
    axes.set_yticks(range(len(labels)), [style.wrapped(label, width, lines=1 + (" " in label)) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def level_legend(figure: Figure, colours: dict[str, str], dictionary: Dictionary) -> None:
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours.values()]
    titles = [level_title(level, dictionary) for level in colours]
    figure.legend(dots, titles, loc="outside lower center", ncols=min(4, len(colours)))


@style.styled
def importance_figure(importance: pd.DataFrame, dictionary: Dictionary | None = None) -> Figure:
    """Mean absolute values, stacked by level."""
    shown = importance.head(MOST_BARS)
    by_level = shown.filter(regex="^for_")
    figure, axes = style.figure(height=1 + 0.22 * len(shown))
    bars = [
        axes.barh(range(len(shown)), by_level[column], 0.7, by_level.iloc[:, :place].sum(axis=1), color=colour)
        for place, (column, colour) in enumerate(zip(by_level, style.level_colours(by_level.shape[1]), strict=True))
    ]
    label_rows(axes, [input_called(name, dictionary).title for name in shown["input"]])
    axes.set_xlabel("Mean absolute SHAP value (probability)")
    axes.legend(bars, [level_title(column.removeprefix("for_"), dictionary) for column in by_level], loc="lower right")
    return figure


@style.styled
def summary_figure(points: pd.DataFrame, dictionary: Dictionary | None = None) -> Figure:
    """A swarm for each input and level: one dot a hand, coloured by the rank of its value."""
    names, levels = list(points["input"].unique()[:MOST_SWARMS]), points["level"].unique()
    points = points[points["input"].isin(names)]
    columns = 3 if len(levels) != 4 else 2
    figure, panels = style.panels(len(levels), columns, height=1.1 + 0.27 * len(names), sharex=True, sharey=True)
    for axes, level in zip(panels, levels, strict=True):
        part = points[points["level"] == level]
        by_input = part.groupby("input", sort=False)
        height = part["input"].map(names.index) + by_input["shap"].transform(_swarm, width=np.ptp(points["shap"]) / 60)
        axes.axvline(0, **style.REFERENCE)
        colours = LOW_TO_HIGH(by_input["value"].transform(_shade))
        axes.scatter(part["shap"], height, s=5, c=colours, linewidths=0, rasterized=True)
        axes.set_title(level_title(level, dictionary, 20))
    label_rows(panels[0], [_swarm_label(input_called(name, dictionary)) for name in names], width=28)
    figure.supxlabel("SHAP value: change in the level's probability")
    bar = figure.colorbar(ScalarMappable(cmap=LOW_TO_HIGH), ax=panels, ticks=[0, 1], aspect=45, pad=0.02)
    bar.set_ticklabels(["Low", "High"])
    bar.set_label("Value" + " (grey: missing)" * bool(points["value"].isna().any()), labelpad=-16)
    bar.outline.set_visible(False)
    return figure


@style.styled
def dependence_figure(points: pd.DataFrame, dictionary: Dictionary) -> Figure:
    """SHAP value against value for the leading inputs. Vertical spread comes from interactions."""
    names, levels = points["input"].unique()[:MOST_DEPENDENCES], list(points["level"].unique())
    colours = dict(zip(levels, style.level_colours(len(levels)), strict=True))
    figure, panels = style.panels(len(names), height=2.3, sharey=True)
    for axes, name in zip(panels, names, strict=True):
        item, part = input_called(name, dictionary), points[points["input"] == name]
        axes.axhline(0, **style.REFERENCE)
        across = part["value"]
        if item.kind == "category":
            # Side by side, so that one level's dots do not hide another's.
            beside = (part["level"].map(levels.index) + np.random.default_rng(0).random(len(part))) / len(levels)
            ticks = [*item.levels, *["missing"] * int(across.isna().any())]
            across = across.fillna(len(item.levels)) + 0.7 * (beside - 0.5)
            axes.set_xticks(
                range(len(ticks)), [style.wrapped(tick, 12) for tick in ticks], rotation=90 * (len(ticks) > 3)
            )
        elif across.isna().any():
            across = _place_missing(axes, across)
        axes.scatter(across, part["shap"], s=6, c=list(part["level"].map(colours)), alpha=0.7, lw=0, rasterized=True)
        axes.set_xlabel(style.wrapped(item.title))
    figure.supylabel("SHAP value (probability)")
    level_legend(figure, colours, dictionary)
    return figure


def _place_missing(axes: Axes, values: pd.Series) -> pd.Series:
    """Put missing values in a labelled strip to the right of the known ones."""
    low, high = (values.min(), values.max()) if values.notna().any() else (0, 0)
    step = (high - low or 1) / 12
    axes.axvspan(high + step, high + 3 * step, color="#F2F2F2", zorder=0)
    axes.text(high + 2 * step, 1, "missing", size=7, ha="center", va="bottom", transform=axes.get_xaxis_transform())
    axes.set_xlim(low - step / 2, high + 3 * step)
    axes.set_xticks([tick for tick in axes.get_xticks() if low - step / 2 <= tick < high + step])
    return values.fillna(high + 2 * step)


def _swarm(values: pd.Series, width: float) -> pd.Series:
    """Offsets that pile up the dots of each narrow bin on both sides of their row."""
    place = values.groupby((values / (width or 1)).round()).cumcount()
    return (place + 1) // 2 * (-1) ** place * 0.38 / max(6, (place.max() + 1) // 2)


def _shade(values: pd.Series) -> pd.Series:
    ranks = values.rank()
    return (ranks - ranks.min()) / (ranks.max() - ranks.min() or 1)


def _swarm_label(item: Input) -> str:
    """A category has no high or low of its own, so say which level has the high colour."""
    return f"{item.title} (high: {item.levels[-1]})" if item.levels and item.levels[-1] != "yes" else item.title
