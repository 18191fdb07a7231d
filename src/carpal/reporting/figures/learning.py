"""Learning curves."""

import pandas as pd
from matplotlib.figure import Figure

from carpal.reporting import style
from carpal.reporting.names import readable


@style.styled
def learning_curves(curve: pd.DataFrame) -> Figure:
    """Accuracy on the training rows and on the test rows, a panel for each candidate."""
    candidates = curve.groupby("candidate", sort=False)
    drawn, panels = style.panels(len(candidates), columns=4, height=2.1, sharey=True)
    for axes, (candidate, points) in zip(panels, candidates, strict=True):
        axes.plot(points["rows"], points["training_accuracy"], "s--", color=style.ORANGE, label="Training rows")
        axes.plot(points["rows"], points["test_accuracy"], "o-", color=style.BLUE, label="Test rows")
        axes.set(title=style.wrapped(readable(str(candidate)), 16), xlabel="Real training rows")
        axes.locator_params(nbins=4)
        axes.grid(axis="y")
    drawn.supylabel("Accuracy")
    style.legend_below(drawn)
    return drawn
