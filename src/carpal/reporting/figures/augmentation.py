"""Figures that set synthetic rows beside real ones."""

import pandas as pd
from matplotlib.figure import Figure

from carpal.augmentation.fidelity import REAL
from carpal.augmentation.samplers import OVERSAMPLERS, TITLES
from carpal.cohorts.dictionary import Dictionary
from carpal.reporting import style
from carpal.reporting.figures.cohort import titles_of

COLOURS: dict[str, str] = dict(zip(OVERSAMPLERS, style.COLOURS, strict=False))
LINES: dict[str, str] = dict(zip(OVERSAMPLERS, ("-", "--", ":"), strict=True))


@style.styled
def distribution_figure(table: pd.DataFrame, dictionary: Dictionary) -> Figure | None:
    if table.empty:
        return None
    titles = titles_of(dictionary)
    drawn, panels = style.panels(table["input"].nunique(), height=2)
    for axes, (name, part) in zip(panels, table.groupby("input", sort=False), strict=True):
        for source, bins in part.groupby("source", sort=False):
            if source == REAL:
                edges = [*bins["from"], bins["to"].iloc[-1]]
                axes.stairs(bins["share"], edges, fill=True, color=style.PALE, label="Real")
            else:
                middles = (bins["from"] + bins["to"]) / 2
                axes.plot(middles, bins["share"], LINES[source], color=COLOURS[source], lw=1.1, label=TITLES[source])
        axes.set_xlabel(titles[name])
        axes.locator_params(nbins=4)
    drawn.supylabel("Share of rows")
    style.legend_below(drawn)
    return drawn


@style.styled
def correlation_pairs_figure(table: pd.DataFrame) -> Figure | None:
    if table.empty:
        return None
    drawn, panels = style.panels(table["sampler"].nunique(), height=2.5, sharex=True, sharey=True)
    for axes, (sampler, pairs) in zip(panels, table.groupby("sampler", sort=False), strict=True):
        axes.axline((0, 0), slope=1, **style.REFERENCE)
        axes.scatter(pairs["real"], pairs["synthetic"], s=8, color=COLOURS[sampler], rasterized=len(pairs) > 500)
        axes.set(title=TITLES[sampler], xlabel="r in real rows")
        axes.locator_params(nbins=5)
    panels[0].set_ylabel("r in synthetic rows")
    return drawn


@style.styled
def projection_figure(points: pd.DataFrame) -> Figure | None:
    if points.empty:
        return None
    drawn, panels = style.panels(2 * len(OVERSAMPLERS), height=2.2, sharex="row", sharey="row")
    remaining = iter(panels)
    for method, part in points.groupby("method", sort=False):
        real = part[part["source"] == REAL]
        for sampler in OVERSAMPLERS:
            axes, made = next(remaining), part[part["source"] == sampler]
            axes.scatter(real["x"], real["y"], s=9, color=style.GREY, linewidths=0, alpha=0.5, label="Real")
            axes.scatter(made["x"], made["y"], s=9, color=style.RED, marker="+", linewidths=0.6, label="Synthetic")
            axes.set(title=f"{TITLES[sampler]}, {method}", xticks=[], yticks=[])
    style.legend_below(drawn)
    return drawn
