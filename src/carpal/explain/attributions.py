"""SHAP values as tables: of a sample of rows, summarised, and of typical hands."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.inputs import Input
from carpal.explain.background import Background, typical_hands
from carpal.explain.settings import ShapSettings
from carpal.explain.shapley import Explanation, Predict, predictions_needed, shap_values
from carpal.fitted.base import Classifier
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed

MOST_PLOTTED = 20  # inputs
HANDS_PER_TASK = 25  # a worker takes a moment to receive a model


def explain_cohort(
    cohort: Cohort, model: Classifier, background: Background, settings: ShapSettings, seed: int
) -> pd.DataFrame:
    """SHAP values of a random sample of the cohort, in `shap_rows`' layout with each hand's row in the user's file."""
    rows = affordable(sample(np.arange(len(cohort)), settings.hands, seed), cohort.matrix, background, settings)
    names = [item.name for item in cohort.dictionary.inputs]
    found = shap_rows(model.predict, background, cohort.matrix[rows], names, cohort.dictionary.levels)
    found.insert(0, "source_row", cohort.source_row[rows[found.pop("hand")]])
    return found


def sample(rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Up to `most` of the rows, in a random order, so that any first few are a fair sample too."""
    return np.random.default_rng(derive_seed(seed, "explained rows")).permutation(rows)[:most]


def affordable(rows: np.ndarray, matrix: np.ndarray, background: Background, settings: ShapSettings) -> np.ndarray:
    """The first rows that can be explained within the limit on predictions, and at least two."""
    spent = np.cumsum(predictions_needed(background, matrix[rows]))
    return rows[: max(2, int((spent <= settings.predictions).sum()))]


def spread_shap(predict: Predict, background: Background, matrix: np.ndarray) -> Explanation:
    """`shap_values`, shared among the workers."""
    batches = np.array_split(matrix, -(-len(matrix) // HANDS_PER_TASK))
    parts = spread(shap_values, [(predict, background, batch) for batch in batches])
    values, error, prediction = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("values", "error", "prediction")
    )
    return Explanation(values, error, parts[0].base, prediction)


def shap_rows(
    predict: Predict, background: Background, matrix: np.ndarray, names: Sequence[str], levels: Sequence[str]
) -> pd.DataFrame:
    """One row per hand, input and level. It holds whole records, so it belongs with the patients' rows."""
    found = spread_shap(predict, background, matrix)
    hand, position, level = (index.ravel() for index in np.indices(found.values.shape))
    return pd.DataFrame(
        {
            "hand": hand,
            "input": np.array(names)[position],
            "level": np.array(levels)[level],
            "value": matrix[hand, position],
            "shap": found.values.ravel(),
            "standard_error": found.error.ravel(),
            "base": found.base[level],
            "probability": found.prediction[hand, level],
        }
    )


def importance(rows: pd.DataFrame) -> pd.DataFrame:
    """Each input's mean absolute SHAP value for each level, and their total, largest first."""
    rows = _informative(rows)
    means = rows.assign(shap=rows["shap"].abs()).pivot_table("shap", "input", "level", sort=False)
    by_input = rows.groupby("input", sort=False)
    table = means.add_prefix("for_").rename_axis(columns=None)
    table.insert(0, "total", means.sum(axis=1))
    table = table.assign(largest_error=by_input["standard_error"].max(), hands=by_input.size() // means.shape[1])
    return table.sort_values("total", ascending=False, kind="stable").reset_index()


def plot_points(rows: pd.DataFrame) -> pd.DataFrame:
    """Value and SHAP value of the leading inputs, each sorted on its own so that no record can be pieced together."""
    rank = {name: place for place, name in enumerate(importance(rows)["input"][:MOST_PLOTTED])}
    rows = _informative(rows)
    points = rows.assign(rank=rows["input"].map(rank), order=pd.factorize(rows["level"])[0]).dropna(subset="rank")
    points = points.sort_values(["rank", "order", "value", "shap"], ignore_index=True)
    return points[["input", "level", "value", "shap"]]


def typical_reasons(cohort: Cohort, model: Classifier, background: Background) -> pd.DataFrame:
    """The SHAP values behind each typical hand's prediction, largest first."""
    inputs, levels = cohort.dictionary.inputs, cohort.dictionary.levels
    parts = []
    for name, hand in typical_hands(cohort).items():
        found = shap_values(model.predict, background, hand[None])
        level = explained_level(found.prediction)[0]
        part = pd.DataFrame(
            {
                "typical_of": name,
                "level": levels[level],
                "input": [item.name for item in inputs],
                "value": [spell(item, value) for item, value in zip(inputs, hand, strict=True)],
                "shap": found.values[0, :, level],
                "standard_error": found.error[0, :, level],
                "base": found.base[level],
                "probability": found.prediction[0, level],
            }
        )
        parts.append(part.sort_values("shap", key=np.abs, ascending=False, kind="stable"))
    return pd.concat(parts, ignore_index=True)


def explained_level(probabilities: np.ndarray) -> np.ndarray:
    """The predicted level of each row; of two levels, always the second."""
    return probabilities.argmax(axis=1) if probabilities.shape[1] > 2 else np.ones(len(probabilities), dtype=int)


def spell(item: Input, value: float) -> str:
    """A matrix value as a clinician would write it."""
    if np.isnan(value):
        return "missing"
    return item.levels[int(value)] if item.kind == "category" else f"{value:g} {item.unit}".strip()


def _informative(rows: pd.DataFrame) -> pd.DataFrame:
    """Of two levels, the first's values are only the second's negated."""
    levels = rows["level"].unique()
    return rows[rows["level"] == levels[1]] if len(levels) == 2 else rows
