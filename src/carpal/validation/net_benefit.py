"""Decision curves: what acting on a model gains, at each risk at which someone would act (Vickers and Elkin)."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PowerTransformer, RobustScaler

from carpal.cohorts.cohort import Cohort
from carpal.validation.bootstrap import bootstrap
from carpal.validation.metrics import totals
from carpal.validation.performance import LIMITS, candidates_of, columns_of
from carpal.validation.predictions import join_predictions, prediction_rows
from carpal.validation.splits import Split

TREAT_ALL, TREAT_NONE = "treat_all", "treat_none"
THRESHOLDS = np.arange(1, 91) / 100


def net_benefit(event: np.ndarray, risk: np.ndarray, thresholds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """True positives per row, less false positives weighed by each rising threshold's odds: thresholds x resamples."""
    reached = np.searchsorted(thresholds, risk, side="right")
    true, false = (
        totals(reached, len(thresholds) + 1, weights, rows)[:0:-1].cumsum(axis=0)[::-1] for rows in (event, ~event)
    )
    return (true - false * (thresholds / (1 - thresholds))[:, None]) / weights.sum(axis=0)


def decision_table(
    predictions: pd.DataFrame, levels: Sequence[str], resamples: int, seed: int, thresholds: np.ndarray = THRESHOLDS
) -> pd.DataFrame:
    """Net benefit for each `decision` ("at least" each level but the first), `candidate` and `threshold`."""
    strategies = list(candidates_of(predictions))
    _, truth, probabilities, patient = strategies[0]
    for name, level in ((TREAT_ALL, -1), (TREAT_NONE, 0)):
        strategies.append((name, truth, np.tile(np.eye(len(levels))[level], (len(truth), 1)), patient))
    parts = []
    for level in range(1, len(levels)):
        decision = levels[level] if level == len(levels) - 1 else f"at least {levels[level]}"
        for candidate, truth, probabilities, patient in strategies:
            curve = partial(_curve, truth >= level, probabilities[:, level:].sum(axis=1), thresholds)
            limits = bootstrap(curve, patient, resamples, seed)["net_benefit"].interval()
            labels = {"decision": decision, "candidate": candidate, "threshold": thresholds}
            parts.append(pd.DataFrame(labels | columns_of("net_benefit", limits)))
    return pd.concat(parts, ignore_index=True)


def at_thresholds(table: pd.DataFrame, thresholds: Sequence[float]) -> pd.DataFrame:
    """Part of a `decision_table`, with a column for each candidate."""
    chosen = table[table["threshold"].isin(thresholds) & (table["candidate"] != TREAT_NONE)]
    columns: dict[str, pd.Series] = {}
    for candidate, curve in chosen.set_index(["decision", "threshold"]).groupby("candidate", sort=False):
        columns |= columns_of(str(candidate), curve.filter(like="net_benefit").set_axis(LIMITS, axis=1))
    return pd.DataFrame(columns).reset_index()


def single_input_predictions(cohort: Cohort, splits: Sequence[Split], name: str) -> pd.DataFrame:
    """The candidate "<name> alone": regression on one input, fitted on each split's training rows."""
    place = [item.name for item in cohort.dictionary.inputs].index(name)
    column = cohort.matrix[:, [place]]
    if cohort.dictionary.inputs[place].kind == "category":
        steps = [OneHotEncoder(handle_unknown="ignore")]
    else:
        steps = [SimpleImputer(strategy="median", keep_empty_features=True), RobustScaler(), PowerTransformer()]
    model, parts = make_pipeline(*steps, LogisticRegression()), []
    for split in splits:
        probabilities = model.fit(column[split.train], cohort.outcome[split.train]).predict_proba(column[split.test])
        parts.append(prediction_rows(cohort, f"{name} alone", split.name, split.test, probabilities))
    return join_predictions(*parts)


def _curve(event: np.ndarray, risk: np.ndarray, thresholds: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    return {"net_benefit": net_benefit(event, risk, thresholds, weights)}
