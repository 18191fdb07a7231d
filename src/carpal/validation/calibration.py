"""Whether predicted risks come true as often as they say. `event` is one level against the rest."""

import numpy as np
from scipy.special import logit

from carpal.validation.bootstrap import Statistic
from carpal.validation.metrics import once, ratio, totals

BINS = 10
SPAN = 2 / 3  # the share of the rows behind each point of a smooth curve
_EDGE = 1e-6  # risks of exactly 0 and 1 have no logit


def calibration_error(event: np.ndarray, risk: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Expected calibration error (ECE): the mean gap between risk and outcome, over bins of equal width."""
    bins = np.clip(np.ceil(risk * BINS).astype(int) - 1, 0, BINS - 1)
    return ratio(np.abs(totals(bins, BINS, weights, event - risk)).sum(axis=0), weights.sum(axis=0))


def calibration_line(event: np.ndarray, risk: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The `slope` of the outcome on the risk's logit (ideally 1), and the `intercept` at a slope of 1 (ideally 0)."""
    odds = logit(np.clip(risk.astype(float), _EDGE, 1 - _EDGE))
    design = np.column_stack([np.ones(len(odds)), odds])
    return {
        "intercept": _logistic(design[:, :1], odds, event, weights)[0],
        "slope": _logistic(design, np.zeros(len(odds)), event, weights)[1],
    }


def calibration_smoother(event: np.ndarray, risk: np.ndarray, grid: np.ndarray) -> Statistic:
    """A statistic: the share `observed` at each risk of `grid`, by local linear regression (lowess)."""
    offset = risk - grid[:, None]
    neighbours = max(1, int(SPAN * len(risk)))
    reach = np.partition(np.abs(offset), neighbours - 1, axis=1)[:, neighbours - 1, None]
    scaled = offset / (reach + 1e-12)
    kernel = np.clip(1 - np.abs(scaled) ** 3, 0, None) ** 3
    moments = np.stack([kernel * term for term in (scaled, scaled**2, event, scaled * event)])

    def smooth(weights: np.ndarray) -> dict[str, np.ndarray]:
        x, xx, y, xy = ratio(moments @ weights, kernel @ weights)
        slope = (xy - x * y) / (xx - x**2 + 1e-9)  # flat where the neighbours all have one risk
        return {"observed": np.clip(y - slope * x, 0, 1)}

    return smooth


@np.errstate(over="ignore")
def _logistic(design: np.ndarray, offset: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Newton's method on all resamples together: coefficients x resamples, NaN where there is no finite fit."""
    size, resamples = design.shape[1], weights.shape[1]
    start = np.zeros((size, 1)) if resamples == 1 else _logistic(design, offset, event, once(event))
    fit = np.tile(start, resamples)
    if np.isnan(start).any() or np.linalg.matrix_rank(design) < size:
        return fit * np.nan
    products = np.einsum("ni,nj->ijn", design, design).reshape(size**2, -1)
    observed = (design.T * event) @ weights
    moving = np.arange(resamples)
    for _ in range(40):
        fitted = 1 / (1 + np.exp(design @ -fit[:, moving] - offset[:, None]))  # faster than expit
        expected = fitted * (weights if len(moving) == resamples else weights[:, moving])
        information = (products @ (expected * (1 - fitted))).T.reshape(-1, size, size) + 1e-8 * np.eye(size)
        gradient = (observed[:, moving] - design.T @ expected).T
        step = (np.linalg.solve(information, gradient[..., None]))[..., 0].T
        length = np.abs(step).max(axis=0)
        fit[:, moving] += step / np.maximum(length, 1)  # a full step from far away can overshoot
        # When the risks separate the outcomes, the fit runs off and the information vanishes.
        lost = np.linalg.eigvalsh(information)[:, 0] < 1e-6
        fit[:, moving[lost]] = np.nan
        moving = moving[(length > 1e-3) & ~lost]
        if not len(moving):
            break
    fit[:, moving] = np.nan
    return fit
