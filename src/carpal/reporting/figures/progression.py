"""Trajectories, and forecasts beside what happened."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from carpal.cohorts.dictionary import Dictionary
from carpal.cohorts.inputs import Input
from carpal.progression.attendance import EVERYONE
from carpal.progression.fitting import SELECTED
from carpal.progression.forecasts import BASELINE, EARLIER
from carpal.progression.verdict import visit_name
from carpal.reporting import style
from carpal.reporting.names import readable

MOST_MEASURES = 6  # more would not fit a page


@style.styled
def trajectories(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    return _means(table[table["group"] == EVERYONE], dictionary, [EVERYONE])


@style.styled
def group_trajectories(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    table = table[table["group"] != EVERYONE]
    levels = [level for item in dictionary.inputs if item.name == dictionary.group for level in item.levels]
    return _means(table, dictionary, [level for level in levels if level in set(table["group"])])


@style.styled
def on_baseline(points: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    if not (parts := _by_measure(points, dictionary)):
        return None
    drawn, panels = style.panels(len(parts), height=2.7, width=_width(len(parts)))
    for axes, (measure, part) in zip(panels, parts, strict=True):
        baseline, later = part["baseline"].to_numpy(), part["later"].to_numpy()
        _scatter(axes, baseline, later, color=style.BLUE)
        ends = np.array([baseline.min(), baseline.max()])
        axes.plot(ends, ends, label="No change", **style.REFERENCE)
        if ends[0] < ends[1]:
            axes.plot(
                ends, np.polynomial.Polynomial.fit(baseline, later, 1)(ends), color=style.RED, label="Fitted line"
            )
        when = visit_name(part["visit"].iloc[0], dictionary)
        axes.set(title=_name(measure), xlabel=_in_unit("At baseline", measure), ylabel=_in_unit(f"At {when}", measure))
    style.legend_below(drawn)
    return drawn


@style.styled
def forecast_errors(scores: pd.DataFrame, dictionary: Dictionary) -> Figure:
    parts = _by_measure(scores, dictionary)
    titles = {BASELINE: "From baseline alone", EARLIER: "From all earlier visits"}
    bases = [basis for basis in titles if basis in set(scores["basis"])]
    candidates, visits = scores["candidate"].unique(), np.sort(scores["visit"].unique())
    drawn, panels = style.panels(len(parts) * len(bases), len(bases), _height(len(parts)), sharex=True, sharey="row")
    for place, axes in enumerate(panels):
        (measure, part), basis = parts[place // len(bases)], bases[place % len(bases)]
        # Before the first follow-up, baseline is all there is.
        part = part[(part["basis"] == basis) | (part["visit"] == dictionary.visits[1])]
        for number, candidate in enumerate(candidates):
            own = part[part["candidate"] == candidate]
            x = np.searchsorted(visits, own["visit"]) + (number - (len(candidates) - 1) / 2) * 0.11
            colour = {"no_change": style.GREY, SELECTED: style.INK}.get(candidate, style.COLOURS[number - 1])
            axes.vlines(x, own["mae_low"], own["mae_high"], color=colour, linewidth=1)
            axes.plot(x, own["mae"], style.MARKERS[number], color=colour, label=readable(candidate))
        axes.set_xticks(range(len(visits)), [f"{visit:g}" for visit in visits])
        if place < len(bases):
            axes.set_title(titles[basis])
        if basis == bases[0]:
            axes.set_ylabel(f"{_name(measure)}\n{_in_unit('MAE', measure)}")
        if place >= len(panels) - len(bases):
            axes.set_xlabel(_time(dictionary))
    for axes in panels:
        axes.set_ylim(bottom=0)
    style.legend_below(drawn, columns=3)
    return drawn


@style.styled
def saved_forecasts(points: pd.DataFrame, dictionary: Dictionary) -> Figure:
    parts = _by_measure(points[points["candidate"] == SELECTED], dictionary)[:3]
    return _against_truth([(_name(measure), measure, part) for measure, part in parts], dictionary)


@style.styled
def learner_forecasts(points: pd.DataFrame, dictionary: Dictionary) -> Figure:
    measure, part = _by_measure(points, dictionary)[0]
    titles = {name: f"{readable(name)}:\n{_name(measure)}" for name in ("random_forest", "mlp")}
    return _against_truth([(title, measure, part[part["candidate"] == n]) for n, title in titles.items()], dictionary)


def _means(table: pd.DataFrame, dictionary: Dictionary, groups: list[str]) -> Figure | None:
    if not (parts := _by_measure(table, dictionary)):
        return None
    drawn, panels = style.panels(len(parts), height=2.7, width=_width(max(len(parts), len(groups) - 1)))
    nudge = np.ptp(dictionary.visits) * min(0.015, 0.06 / len(groups))  # so that the intervals do not hide each other
    handles = {}
    for axes, (measure, part) in zip(panels, parts, strict=True):
        for number, (group, colour) in enumerate(zip(groups, style.level_colours(len(groups)), strict=True)):
            own = part[part["group"] == group]
            x = own["visit"] + (number - (len(groups) - 1) / 2) * nudge
            axes.vlines(x, own["low"], own["high"], color=colour, linewidth=1)
            (handles[group],) = axes.plot(x, own["mean"], color=colour, marker=style.MARKERS[number % 8])
        axes.set(title=_name(measure), xlabel=_time(dictionary), ylabel=_in_unit("Mean", measure))
        if np.diff(dictionary.visits).min() >= np.ptp(dictionary.visits) / 12:
            axes.set_xticks(dictionary.visits, [f"{visit:g}" for visit in dictionary.visits])
    if len(groups) > 1:
        title = next(_name(item) for item in dictionary.inputs if item.name == dictionary.group)
        labels = [style.wrapped(group, 16) for group in groups]
        drawn.legend(list(handles.values()), labels, loc="outside lower center", ncols=4, title=title)
    return drawn


def _against_truth(parts: list[tuple[str, Input, pd.DataFrame]], dictionary: Dictionary) -> Figure:
    """Observed values and residuals against the forecast: one column of two panels per part."""
    alone = len(parts) == 1
    drawn, panels = style.panels(2 * len(parts), 2 if alone else len(parts), height=2.9 if alone else 2.4)
    colours = style.level_colours(len(dictionary.visits) - 1)
    for (title, measure, part), values, residuals in zip(parts, panels, panels[len(parts) :], strict=False):
        for visit, own in part.groupby("visit"):
            forecast, truth = own["forecast"].to_numpy(), own["truth"].to_numpy()
            number = dictionary.visits.index(visit) - 1
            look = {"color": colours[number], "marker": style.MARKERS[number % 8]}
            _scatter(values, forecast, truth, label=visit_name(visit, dictionary).capitalize(), **look)
            _scatter(residuals, forecast, truth - forecast, **look)
        middle = part["forecast"].mean()
        values.axline((middle, middle), slope=1, **style.REFERENCE)
        residuals.axhline(0, **style.REFERENCE)
        values.set(title=title, xlabel=_in_unit("Forecast", measure), ylabel=_in_unit("Observed", measure))
        residuals.set(xlabel=_in_unit("Forecast", measure), ylabel=_in_unit("Residual", measure))
    style.legend_below(drawn, columns=6)
    return drawn


def _scatter(axes: Axes, x: np.ndarray, y: np.ndarray, marker: str = "o", **look: str) -> None:
    axes.plot(x, y, marker, markersize=3.2, markeredgewidth=0, alpha=0.6, rasterized=len(x) > 500, **look)  # type: ignore[arg-type]
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def _by_measure(table: pd.DataFrame, dictionary: Dictionary) -> list[tuple[Input, pd.DataFrame]]:
    parts = [(measure, table[table["measure"] == measure.name]) for measure in dictionary.measures]
    return [(measure, part) for measure, part in parts if len(part)][:MOST_MEASURES]


def _name(item: Input) -> str:
    return style.wrapped(item.label or item.name, 22)


def _in_unit(label: str, measure: Input) -> str:
    return f"{label} ({measure.unit})" if measure.unit else label


def _time(dictionary: Dictionary) -> str:
    return f"Visit ({dictionary.visit_unit})" if dictionary.visit_unit else "Visit"


def _width(panels: int) -> float:
    return 4.2 if panels <= 1 else style.WIDTH


def _height(rows: int) -> float:
    return 3.0 if rows == 1 else min(2.0, 9 / rows)
