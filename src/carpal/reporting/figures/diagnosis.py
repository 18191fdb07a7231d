"""The networks' learning curves."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from carpal.reporting import style
from carpal.reporting.names import readable


@style.styled
def learning_figure(learning: pd.DataFrame, inputs: str) -> Figure | None:
    """Loss above accuracy, a column for each optimiser, and a line for each fold."""
    by_optimiser = list(learning[learning["inputs"] == inputs].groupby("optimiser", sort=False))
    if not (columns := len(by_optimiser)):
        return None
    figure, panels = style.panels(2 * columns, columns=columns, height=2.0, sharex="col", sharey="row")
    for row, score in enumerate(("log_loss", "accuracy")):
        for axes, (optimiser, curves) in zip(panels[row * columns :], by_optimiser, strict=False):
            for rows, colour, dashes in (("training", style.BLUE, "-"), ("test", style.RED, "--")):
                folds = curves[curves["rows"] == rows].pivot(index="epoch", columns="split", values=score)
                lines = axes.plot(folds.index, folds.to_numpy(), dashes, color=colour, linewidth=0.9, alpha=0.75)
                lines[0].set_label(f"{readable(rows)} rows")
            axes.set(**({"xlabel": "Epoch"} if row else {"title": optimiser}))
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        panels[row * columns].set_ylabel(readable(score))
    style.legend_below(figure)
    return figure
