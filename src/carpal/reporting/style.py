"""The one style of every figure. It holds while a figure is built and saved, and changes no global state."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from io import BytesIO
from math import ceil
from textwrap import fill
from typing import Any, Literal, ParamSpec, TypeVar

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

Arguments = ParamSpec("Arguments")
Drawn = TypeVar("Drawn")

# Okabe and Ito's palette, which the common kinds of colour blindness keep apart. Yellow is last: it is faint on white.
BLUE, ORANGE, RED, GREEN, PINK, SKY = "#0072B2", "#E69F00", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#777777", "#DDDDDD"
COLOURS = (BLUE, RED, GREEN, ORANGE, PINK, SKY, INK, "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
LINES = ("-", "--", "-.", ":")
SEQUENTIAL, DIVERGING = "Blues", "RdBu_r"
REFERENCE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": "--", "zorder": 1}  # chance, zero, the ideal
WIDTH = 6.7  # inches: the text of an A4 page

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a column called "$x$" is a name, not a formula
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 8.5,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # a fixed place spares a search around every tick label
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "figure.titlesize": 10,
    "figure.labelsize": 8.5,
    "image.cmap": SEQUENTIAL,
    "svg.fonttype": "none",  # text stays searchable and editable
    "svg.hashsalt": "carpal",  # the same figure gives the same bytes
}


def applied() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_SETTINGS)


def styled(draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Decorate each function that draws a figure: matplotlib reads the style as it makes each artist."""

    @wraps(draw)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Drawn:
        with applied():
            return draw(*args, **kwargs)

    return in_style


class StyledFigure(Figure):
    """Ticks are made as a figure is saved, so the style must hold then too, whoever saves it."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with applied():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        return render(self, "png", dpi=110)


def figure(height: float = 3.4, width: float = WIDTH) -> tuple[Figure, Axes]:
    """A figure with one panel; sizes are in inches."""
    drawn, (axes,) = panels(1, height=height, width=width)
    return drawn, axes


def panels(
    count: int, columns: int = 3, height: float = 2.4, width: float = WIDTH, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels in rows of `height` inches. `shared` is `sharex` or `sharey`."""
    rows = ceil(count / columns)
    drawn = StyledFigure(figsize=(width, height * rows), layout="constrained")
    grid = list(drawn.subplots(rows, ceil(count / rows), squeeze=False, **shared).flat)
    for spare in range(count, len(grid)):
        grid[spare - len(grid) // rows].tick_params(labelbottom=True)
        grid[spare].remove()
    return drawn, grid[:count]


def square_panels(count: int) -> dict[str, Any]:
    """Sizes at which `panels` are about square."""
    return {"height": 3.8, "width": 4.4} if count == 1 else {"height": 2.8 if count <= 3 else 2.4}


def name_panel(axes: Axes, title: object) -> None:
    """A lone panel needs no title: it has the caption."""
    if len(axes.figure.axes) > 1:
        axes.set_title(wrapped(title, 18))


def unit_square(axes: Axes, title: object, across: str, up: str) -> None:
    """Axes for one probability against another."""
    ticks = (0, 0.25, 0.5, 0.75, 1)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    name_panel(axes, title)
    axes.set(xlabel=across, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    if (place := axes.get_subplotspec()) and place.is_first_col():
        axes.set_ylabel(up)


def legend_below(drawn: Figure, axes: Axes | None = None, columns: int = 4) -> None:
    """One legend under the panels, where it covers nothing, for what is labelled in `axes` or the first panel."""
    handles, labels = (axes or drawn.axes[0]).get_legend_handles_labels()
    drawn.legend(handles, labels, loc="outside lower center", ncols=max(1, min(columns, len(labels))))


def level_colours(count: int) -> list[str]:
    """Colours for ordered levels, from cool to warm."""
    few = {1: [BLUE], 2: [BLUE, RED], 3: [BLUE, ORANGE, RED], 4: [BLUE, SKY, ORANGE, RED]}
    many = [BLUE, SKY, GREEN, ORANGE, RED, PINK, INK]
    return few.get(count) or [many[level % len(many)] for level in range(count)]


def wrapped(text: object, width: int = 28, lines: int = 2) -> str:
    """A label that cannot crowd out its panel, however long the user's name for it."""
    return fill(str(text), width, max_lines=lines, placeholder="…")


@styled
def stamp_simulated(drawn: Figure) -> Figure:
    """Say "Simulated data" in a strip added above the figure, so that the words cover nothing."""
    width, height = drawn.get_size_inches()
    strip = 0.18
    drawn.set_size_inches(width, height + strip)
    if isinstance(engine := drawn.get_layout_engine(), ConstrainedLayoutEngine):
        engine.set(rect=(0, 0, 1, height / (height + strip)))
    drawn.text(0.995, 1 - 0.04 / height, "Simulated data", ha="right", va="top", color=RED, size=8, weight="bold")
    return drawn


@styled
def render(drawn: Figure, kind: Literal["svg", "png"], dpi: int = 300) -> bytes:
    """The figure as a file's bytes. Layout costs more than drawing, so it is solved once for all formats."""
    if (engine := drawn.get_layout_engine()) is not None:
        engine.execute(drawn)
        drawn.set_layout_engine(None)
    extra: dict[str, Any] = (
        {"metadata": {"Date": None, "Creator": None}}
        if kind == "svg"
        else {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 2}}
    )
    buffer = BytesIO()
    drawn.savefig(buffer, format=kind, dpi=dpi, **extra)
    return buffer.getvalue()
