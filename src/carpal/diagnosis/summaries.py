"""The comparison of candidates as tables: the paper's Tables 4 and 5, and what each candidate gains or loses."""

from collections.abc import Sequence

import pandas as pd

from carpal.diagnosis.settings import OPTIMISER_TITLES
from carpal.diagnosis.variants import MODEL, Variant
from carpal.validation.performance import columns_of, paired_difference
from carpal.validation.predictions import in_splits


def with_variant(table: pd.DataFrame, variants: Sequence[Variant]) -> pd.DataFrame:
    """The networks' rows of a table by `candidate`, led by their `inputs` and `optimiser`."""
    described = pd.DataFrame(
        [(one.inputs, OPTIMISER_TITLES[one.optimiser], one.name) for one in variants],
        columns=["inputs", "optimiser", "candidate"],
    )
    return described.sort_values("inputs", kind="stable").merge(table, on="candidate")


def stopping_table(stops: pd.DataFrame) -> pd.DataFrame:
    """How long each candidate's networks trained, over all splits and bags."""
    epochs = stops.groupby("candidate", sort=False)["epoch"]
    return epochs.agg(networks="size", fewest_epochs="min", median_epochs="median", most_epochs="max").reset_index()


def gains_table(predictions: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    """The main network's scores minus each other candidate's, on the same rows and resamples."""
    tested = in_splits(predictions)
    others = [name for name in tested["candidate"].unique() if name != MODEL]
    gaps = paired_difference(tested, MODEL, others, resamples, seed).set_index(["metric", "against"])
    columns: dict[str, pd.Series] = {}
    for metric in ("roc_auc", "accuracy", "log_loss"):
        columns |= columns_of(metric, gaps.xs(metric))
    return pd.DataFrame(columns).rename_axis("candidate").reset_index()
