"""The default `SeverityStack.fit` beside peers that search for a minute a fit, on the first two of five folds."""

from benchmarks.automl import compare
from benchmarks.tables import TUNED_ON


def run() -> list[dict]:
    return compare(["autogluon_best", "flaml"], TUNED_ON, folds=2)
