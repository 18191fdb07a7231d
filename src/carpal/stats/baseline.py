"""A follow-up value modelled on its continuous baseline, which allows for regression to the mean."""

import numpy as np
import pandas as pd

from carpal.stats.anova import Untestable, require_spread


def baseline_slope(baseline: np.ndarray, later: np.ndarray) -> dict[str, float]:
    """The slope with its 95% interval, and R²."""
    return _least_squares(later, baseline[:, None]).iloc[0].to_dict()


def adjusted_differences(baseline: np.ndarray, later: np.ndarray, group: np.ndarray) -> pd.DataFrame:
    """Each group less the first, at equal baseline (analysis of covariance). Indexed by group."""
    others = np.unique(group)[1:]
    table = _least_squares(later, np.column_stack([baseline, group[:, None] == others]))
    return table.iloc[1:].set_axis(others)


def _least_squares(later: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
    from statsmodels.regression.linear_model import OLS

    design = np.column_stack([np.ones(len(later)), columns - columns.mean(axis=0)])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise Untestable("the baseline values do not vary enough")
    fit = OLS(later, design).fit()
    require_spread(fit.resid, later, "the later values follow exactly from the baseline")
    low, high = fit.conf_int().T
    return pd.DataFrame({"estimate": fit.params, "low": low, "high": high, "p": fit.pvalues, "r2": fit.rsquared})[1:]
