"""The flow of participants, from the file to the analysis."""

import pandas as pd
from matplotlib.figure import Figure

from carpal.cohorts.dictionary import Dictionary
from carpal.reporting import style

_LINE = 0.17  # inches


@style.styled
def flow_figure(flow: pd.DataFrame, dictionary: Dictionary) -> Figure:
    """`flow` has each `step` and its `count`: rows read, those left out, rows analysed, and patients."""
    read, *_, analysed, patients = (f"{count:,}" for count in flow["count"])
    left_out = [style.wrapped(f"{count:,} left out: {why}", 50, 3) for why, count in flow.to_numpy()[1:-2]]
    reasons = "\n".join(left_out) or "None left out"
    unit = "series of visits" if dictionary.measures else "rows"
    height = 1.7 + _LINE * (reasons.count("\n") + 1)
    drawn, axes = style.figure(height)
    box = {"boxstyle": "round,pad=0.6", "facecolor": "white", "edgecolor": style.BLUE}
    arrow = {"arrowstyle": "-|>", "color": style.GREY, "shrinkA": 0, "shrinkB": 7}
    top, middle, bottom = height - 0.35, height / 2 + _LINE / 2, 0.35 + _LINE
    axes.annotate("", (0.27, bottom), (0.27, top), arrowprops=arrow)
    axes.annotate("", (0.5, middle), (0.27, middle), arrowprops=arrow)
    axes.text(0.27, top, f"{read} {unit} read", ha="center", va="bottom", bbox=box)
    axes.text(0.5, middle, reasons, va="center", bbox=box | {"edgecolor": style.GREY})
    axes.text(0.27, bottom, f"{analysed} {unit} analysed,\nfrom {patients} patients", ha="center", va="top", bbox=box)
    axes.set(xlim=(0, 1), ylim=(0, height))
    axes.set_axis_off()
    return drawn
