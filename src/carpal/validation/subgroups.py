"""Performance within groups of rows. A small group is neither scored nor named."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from carpal.validation.performance import by_candidate, performance

SCORES = ("accuracy", "roc_auc", "log_loss")
MOST_VALUES = 4  # a number with more is cut in two
MOST_CODES = 30  # a column of no declared kind with more different numbers is a measurement


def typed(text: pd.Series) -> pd.Series:
    """A column of the file that is no input: numbers, unless they are few enough to be the codes of, say, sites."""
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    return numbers if numbers.count() == text.count() and numbers.nunique() > MOST_CODES else text


def group_labels(values: pd.Series) -> pd.Series:
    """Each row's group, as a category: its value, or for a number its side of the median. Blanks are a group."""
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > MOST_VALUES:
        cut = min(float(f"{values.median():.3g}"), values[values < values.max()].max())
        values = pd.cut(values, [-np.inf, cut, np.inf], labels=[f"up to {cut:g}", f"over {cut:g}"])
    groups = values.astype("category").cat.rename_categories(lambda v: v if isinstance(v, str) else f"{v:.15g}")
    return groups.cat.set_categories(list(dict.fromkeys([*groups.cat.categories, "missing"]))).fillna("missing")


def subgroup_table(
    predictions: pd.DataFrame, groups: Mapping[str, pd.Series], smallest: int, resamples: int, seed: int
) -> pd.DataFrame:
    """One candidate's scores, overall and in each group of `smallest` patients. `groups` has labels by cohort row."""
    rows = [{"input": "", "group": "All"} | _scores(predictions, resamples, seed)]
    for name, labels in groups.items():
        grouped = predictions.groupby(labels.array[predictions["row"].to_numpy()], observed=True)
        sizes = grouped["patient"].nunique()
        for group in sizes.index[sizes >= smallest]:
            rows.append({"input": name, "group": group} | _scores(grouped.get_group(group), resamples, seed))
        if (sizes < smallest).any():
            rows.append({"input": name, "group": f"Groups of under {smallest} patients are not shown"})
    scores = [f"{score}{limit}" for score in SCORES for limit in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["input", "group", "rows", "patients", *scores])


def _scores(predictions: pd.DataFrame, resamples: int, seed: int) -> dict[str, Any]:
    counts = {"rows": predictions["row"].nunique(), "patients": predictions["patient"].nunique()}
    return counts | by_candidate(performance(predictions, resamples, seed)).iloc[0].to_dict()
