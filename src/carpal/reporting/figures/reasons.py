"""The reasons for single predictions, drawn for typical hands."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from carpal.cohorts.dictionary import Dictionary
from carpal.reporting import style
from carpal.reporting.figures.shap import input_called, label_rows, level_title

MOST_REASONS, MOST_FORCES = 8, 6


@style.styled
def waterfall_figure(reasons: pd.DataFrame, dictionary: Dictionary) -> Figure:
    """From the background's probability, at the bottom, to the hand's, one input at a time."""
    hands = _examples(reasons)
    rows = min(MOST_REASONS, len(hands[0]))
    figure, panels = style.panels(len(hands), columns=1, height=0.9 + 0.21 * rows, sharex=True)
    for axes, hand in zip(panels, hands, strict=True):
        steps, (base, probability) = _steps(hand, dictionary, MOST_REASONS), hand[["base", "probability"]].iloc[0]
        ends = probability - steps.cumsum().to_numpy() + steps.to_numpy()
        axes.axvline(base, **style.REFERENCE)
        bars = axes.barh(range(len(steps)), steps, 0.7, ends - steps, color=_colours(steps))
        axes.vlines(ends[1:], np.arange(len(steps) - 1), np.arange(1, len(steps)), color=style.GREY, lw=0.6, zorder=0)
        axes.bar_label(bars, list(map(_signed, steps)), padding=3, size=7.5)
        axes.use_sticky_edges = False
        axes.margins(x=0.12)
        label_rows(axes, list(steps.index))
        _title(axes, hand, dictionary, f"{probability:.2f}, from a base of {base:.2f}")
    panels[-1].set_xlabel("Probability")
    return figure


@style.styled
def force_figure(reasons: pd.DataFrame, dictionary: Dictionary) -> Figure:
    """Inputs that raise the probability push from the left, the others from the right; they meet at the prediction."""
    hands = _examples(reasons)
    figure, panels = style.panels(len(hands), columns=1, height=1.9)
    for axes, hand in zip(panels, hands, strict=True):
        steps, (base, probability) = _steps(hand, dictionary, MOST_FORCES), hand[["base", "probability"]].iloc[0]
        steps = pd.concat([steps[steps > 0][::-1], steps[steps <= 0]])
        edges = probability - steps[steps > 0].sum() + np.cumsum([0, *steps.abs()])
        axes.barh(0, np.diff(edges), 0.6, edges[:-1], color=_colours(steps), edgecolor="white", linewidth=0.8)
        for place, (span, (label, step)) in enumerate(zip(pairwise(edges), steps.items(), strict=True)):
            axes.annotate(
                f"{style.wrapped(label, 17, lines=3)}\n{_signed(step)}",
                (np.mean(span), -0.3),
                ((place + 0.5) / len(steps), 0.42),
                textcoords="axes fraction",
                ha="center",
                va="top",
                size=7,
                color=_colours(steps)[place],
                arrowprops={"arrowstyle": "-", "color": style.GREY, "lw": 0.5, "relpos": (0.5, 1), "shrinkB": 0},
            )
        axes.vlines(base, -0.45, 0.55, color=style.GREY, lw=0.8, linestyle="--")
        axes.vlines(probability, -0.45, 0.55, color=style.INK, lw=1.8)
        axes.use_sticky_edges = False
        axes.set(ylim=(-2.2, 0.55), yticks=[])
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        _title(axes, hand, dictionary, f"{probability:.2f} (solid), from a base of {base:.2f} (dashed)", pad=20)
    return figure


@style.styled
def lime_figure(weights: pd.DataFrame, dictionary: Dictionary) -> Figure:
    """What each of the hand's conditions adds to the probability, in the local linear model."""
    hands = [hand.head(MOST_REASONS) for hand in _examples(weights)]
    figure, panels = style.panels(len(hands), columns=1, height=0.9 + 0.21 * len(hands[0]), sharex=True)
    for axes, hand in zip(panels, hands, strict=True):
        axes.axvline(0, **style.REFERENCE)
        bars = axes.barh(range(len(hand)), hand["weight"], 0.7, color=_colours(hand["weight"]))
        axes.bar_label(bars, list(map(_signed, hand["weight"])), padding=3, size=7.5)
        axes.use_sticky_edges = False
        axes.margins(x=0.14)
        label_rows(axes, list(hand["condition"]), width=48)
        _title(axes, hand, dictionary, f"{hand['probability'].iloc[0]:.2f}; local fit R² = {hand['r2'].iloc[0]:.2f}")
    panels[-1].set_xlabel("LIME weight (probability)")
    return figure


def _examples(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The first, middle and last typical hands: more would not fit a page."""
    hands = [hand for _, hand in table.groupby("typical_of", sort=False)]
    return [hands[place] for place in sorted({0, len(hands) // 2, len(hands) - 1})]


def _steps(hand: pd.DataFrame, dictionary: Dictionary, most: int) -> pd.Series:
    """SHAP values by label, largest first, with the smallest as one."""
    items = [input_called(name, dictionary) for name in hand["input"]]
    labels = [f"{item.label or item.name} = {value}" for item, value in zip(items, hand["value"], strict=True)]
    steps = pd.Series(hand["shap"].to_numpy(), labels)
    if len(steps) <= most:
        return steps
    rest = steps.iloc[most - 1 :]
    return pd.concat([steps.iloc[: most - 1], pd.Series({f"{len(rest)} other inputs": rest.sum()})])


def _colours(steps: pd.Series) -> list[str]:
    return [style.RED if step > 0 else style.BLUE for step in steps]


def _signed(step: float) -> str:
    return f"{step:+z.3f}".replace("-", "−")


def _title(axes: Axes, hand: pd.DataFrame, dictionary: Dictionary, ending: str, pad: float = 6) -> None:
    typical, level = (level_title(hand[column].iloc[0], dictionary, 30, lines=1) for column in ("typical_of", "level"))
    axes.set_title(f"Typical of {typical}\nP({level}) = {ending}", loc="left", size=8.5, pad=pad)
