"""The constrained blend: one weight per member, none negative."""

import numpy as np
from scipy.optimize import minimize

from carpal.fitted.base import softmax
from carpal.severity.learners.contract import Fit, Rows, single_step
from carpal.severity.model import Blend
from carpal.severity.settings import BlendSettings


def fit_blend(
    rows: Rows, settings: BlendSettings, seed: int, watch: Rows | None = None, steps: int | None = None
) -> Fit:
    """`rows.x` holds the members' probabilities and nothing else."""
    members = rows.x.shape[1] // rows.levels
    logarithms = Blend.logarithms(rows.x, members)
    truth = np.eye(rows.levels)[rows.y]
    # Members agree so closely that the likelihood alone would pick among them by noise; hence the pull.
    start = np.full(members, 1 / members)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        blended = softmax(weights @ logarithms)
        pull = weights - start
        loss = -np.vdot(truth, np.log(blended + 1e-300)) + settings.shrinkage * pull @ pull
        return loss, np.einsum("rml,rl->m", logarithms, blended - truth) + 2 * settings.shrinkage * pull

    weights = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(0, 3)] * members).x
    return single_step(Blend(weights=weights), watch)
