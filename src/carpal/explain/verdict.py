"""The explanations in a few sentences."""

import numpy as np
import pandas as pd

from carpal.cohorts.dictionary import Dictionary

LEADERS = 3


def verdict(
    importance: pd.DataFrame, permutation: pd.DataFrame, agreement: pd.DataFrame, dictionary: Dictionary
) -> str:
    labels = {item.name: item.label or item.name for item in dictionary.inputs}
    error = importance["largest_error"].max()
    method = f"sampled, with standard errors up to {error:.2g}" if error > 1e-9 else "exact"
    leaders, needed = (", ".join(table["input"].head(LEADERS).map(labels)) for table in (importance, permutation))
    sentences = [
        f"The stack leans most on: {leaders} (SHAP values of {importance['hands'].iloc[0]} rows, {method}).",
        f"On {permutation['hands'].iloc[0]} held-out rows, permutation importance ranks first: {needed}.",
    ]
    raw = agreement.iloc[0]
    if raw["columns"] > LEADERS and np.isfinite(raw["spearman_rho_low"]):
        sentences.append(
            f"SHAP's and LIME's rankings of the inputs correlate at {raw['spearman_rho']:.2f} "
            f"(95% interval {raw['spearman_rho_low']:.2f} to {raw['spearman_rho_high']:.2f})."
        )
    return " ".join([*sentences, "These describe the model, not causes."])
