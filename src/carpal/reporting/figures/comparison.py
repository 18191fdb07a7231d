"""Figures that compare classifiers, recipes and protocols."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from carpal.reporting import style
from carpal.reporting.names import readable

PROTOCOLS = {
    "split_first": "Split, then oversample\nthe training rows",
    "oversample_first": "Oversample, then split\n(leaks)",
    "paper_reconstruction": "The paper's, as we\nreconstruct it (leaks)",
}
AXES = {"top_recall": "Recall of the top grade", "log_loss": "Log loss\n(lower is better)", "f1_macro": "Macro F1"}


def classifier_figure(table: pd.DataFrame) -> Figure:
    return _means(table, [readable(name) for name in table["candidate"]], ["accuracy", "f1_macro"])


def ablation_figure(table: pd.DataFrame) -> Figure:
    return _means(table, table["configuration"], ["accuracy", "f1_macro", "mcc", "roc_auc"])


def sampler_figure(table: pd.DataFrame) -> Figure:
    return _means(table, table["sampler"], ["accuracy", "f1_macro", "top_recall", "log_loss"])


@style.styled
def audit_figure(table: pd.DataFrame) -> Figure:
    drawn, axes = style.figure(height=3.3)
    bars = [("accuracy", "All test rows", style.GREY), ("accuracy_real", "Real test rows", style.BLUE)]
    bars.append(("accuracy_synthetic", "Synthetic test rows", style.ORANGE))
    for offset, (column, label, colour) in zip((-0.27, 0, 0.27), bars, strict=True):
        known = table[column].notna().to_numpy()
        if known.any():
            drawn_bars = axes.bar(np.flatnonzero(known) + offset, table[column][known], 0.25, color=colour, label=label)
            axes.bar_label(drawn_bars, fmt="%.2f", padding=2)
    axes.set_xticks(range(len(table)), [PROTOCOLS[name] for name in table["protocol"]])
    axes.set(ylabel="Accuracy", ylim=(0, 1.06))
    style.legend_below(drawn)
    return drawn


@style.styled
def _means(table: pd.DataFrame, labels: Sequence[str], metrics: Sequence[str]) -> Figure:
    """A panel per score, with each row's mean over the folds and one SD to either side."""
    drawn, panels = style.panels(len(metrics), columns=len(metrics), height=0.9 + 0.25 * len(table), sharey=True)
    places = range(len(table))
    for axes, metric in zip(panels, metrics, strict=True):
        axes.errorbar(table[metric], places, xerr=table[f"{metric}_sd"].fillna(0), fmt="o", elinewidth=1)
        axes.set_xlabel(AXES.get(metric, readable(metric)))
        axes.locator_params(axis="x", nbins=12 // len(metrics), steps=[1, 2, 5, 10])
        axes.grid(axis="x")
    panels[0].set_yticks(places, labels)
    panels[0].set_ylim(len(table) - 0.5, -0.5)
    return drawn
