"""Whether SHAP and LIME rank the same things first, given the same model, hands, level and columns."""

import numpy as np
import pandas as pd
from scipy import stats

from carpal.explain.attributions import affordable, explained_level, spread_shap
from carpal.explain.lime import Lime
from carpal.explain.settings import ExplainSettings, ShapSettings
from carpal.explain.spaces import FEATURES, INPUTS, HeldOut, Space
from carpal.validation.bootstrap import bootstrap
from carpal.validation.metrics import ratio

TOP = {INPUTS: 5, FEATURES: 15}  # the paper compares the top 15 of its 55 features


def agreement(
    held: HeldOut, settings: ExplainSettings, limits: ShapSettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row per space, and the mean absolute weights behind it, one row per column."""
    summaries, rankings = [], []
    for name, top in TOP.items():
        space = held.spaces[name]
        if not space.used:  # the two methods would be ranking noise
            continue
        rows = np.arange(len(space.tested))[: settings.agreement_hands]
        hands = space.tested[affordable(rows, space.tested, space.background, limits)]
        shap, lime, fit = local_weights(space, hands, settings.lime_samples, seed)
        ranking = pd.DataFrame({"space": name, "input": space.names, "shap": shap.mean(0), "lime": lime.mean(0)})
        ranks = ranking[["shap", "lime"]].rank(ascending=False, method="min").astype(int).add_suffix("_rank")
        rankings.append(ranking.join(ranks).sort_values("shap_rank", kind="stable"))
        found = compare(shap, lime, held.patient[: len(shap)], top, settings.resamples, seed)
        summaries.append({"space": name, "columns": len(ranking), "hands": len(shap)} | found | {"lime_r2": fit.mean()})
    return pd.DataFrame(summaries), pd.concat(rankings, ignore_index=True)


def local_weights(space: Space, hands: np.ndarray, samples: int, seed: int) -> tuple[np.ndarray, ...]:
    """Absolute SHAP values and LIME weights (hands x columns) for each hand's predicted level, and LIME's R²."""
    explanation = spread_shap(space.predict, space.background, hands)
    levels = explained_level(explanation.prediction)
    lime = Lime.around(space.predict, space.training, space.columns, samples, seed)
    weights, _, fit = zip(*map(lime.explain, hands, levels), strict=True)
    return np.abs(explanation.values[np.arange(len(hands)), :, levels]), np.abs(weights), np.array(fit)


def compare(shap: np.ndarray, lime: np.ndarray, patient: np.ndarray, top: int, resamples: int, seed: int) -> dict:
    """Spearman's ρ between the mean weights and the overlap of their leaders, with intervals over patients.

    `p` is the paper's: it treats the columns as an independent sample, which they are not.
    """
    columns = shap.shape[1]
    top = min(top, max(1, columns // 2))  # the top five of five would always agree

    def statistic(weights: np.ndarray) -> dict[str, np.ndarray]:
        sums = np.array([shap.T @ weights, lime.T @ weights])
        first, second = stats.rankdata(sums, axis=1) - (columns + 1) / 2
        leading = stats.rankdata(-sums, axis=1, method="ordinal") <= top
        rho = ratio((first * second).sum(axis=0), np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0)))
        return {"rho": rho, "overlap": leading.all(axis=0).sum(axis=0).astype(float)}

    rho, overlap = (
        {key: float(number) for key, number in estimate.interval().items()}
        for estimate in bootstrap(statistic, patient, resamples, seed).values()
    )
    # Resampling adds noise, and noise lowers agreement, so the upper percentile can fall short of the estimate.
    for found in (rho, overlap):
        found["high"] = max(found["high"], found["value"])
    testable = columns > 2 and np.isfinite(rho["value"])
    return {
        "spearman_rho": rho["value"],
        "spearman_rho_low": rho["low"],
        "spearman_rho_high": rho["high"],
        "p": stats.spearmanr(shap.mean(axis=0), lime.mean(axis=0)).pvalue if testable else np.nan,
        "top": top,
        "overlap": int(overlap["value"]),
        "overlap_low": int(np.floor(overlap["low"])),
        "overlap_high": int(np.ceil(overlap["high"])),
    }
