"""The linear mixed model for repeated measures, which uses every visit that took place.

It has a mean for each group and visit, and a covariance between visits, by restricted maximum likelihood.
statsmodels offers random effects only, and a random intercept assumes the sphericity that follow-up data lack.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import linalg, stats

from carpal.stats.anova import FTest, Untestable, require_spread

Structure = Literal["unstructured", "compound symmetry"]
MOST_ITERATIONS = 1000


@dataclass(frozen=True)
class MixedModel:
    means: np.ndarray  # groups x visits
    uncertainty: np.ndarray  # groups x visits x visits: the covariance of each group's means
    covariance: np.ndarray  # visits x visits, within a group
    structure: Structure
    spare: int  # error degrees of freedom, taken from the worst attended visit

    def estimates(self, contrasts: np.ndarray) -> np.ndarray:
        """Value, low and high (95%), each groups x contrasts, of each row of `contrasts` over the visits."""
        value = self.means @ contrasts.T
        error = np.sqrt(np.einsum("cv,gvw,cw->gc", contrasts, self.uncertainty, contrasts))
        margin = stats.t.ppf(0.975, self.spare) * error
        return np.array([value, value - margin, value + margin])

    def tests(self) -> dict[str, FTest]:
        """Type III Wald tests. With no missed visit they are the usual multivariate or univariate F tests."""
        groups, visits = self.means.shape
        changes, level = linalg.helmert(visits), np.ones((1, visits))
        time = self._wald(np.ones((1, groups)), changes)
        if groups == 1:
            return {"time": time}
        between = linalg.helmert(groups)
        return {"group": self._wald(between, level), "time": time, "interaction": self._wald(between, changes)}

    def _wald(self, between: np.ndarray, within: np.ndarray) -> FTest:
        contrasts = np.kron(between, within)
        estimate = contrasts @ self.means.ravel()
        wald = estimate @ np.linalg.solve(contrasts @ linalg.block_diag(*self.uncertainty) @ contrasts.T, estimate)
        if self.structure == "compound symmetry":
            return FTest.of(wald / len(contrasts), len(contrasts), self.spare * len(within))
        # The Hotelling-Lawley trace's F: chi-squared would ignore that the covariance was estimated.
        rank = min(len(between), len(within))
        df2 = rank * (self.spare - len(within) - 1) + 2
        return FTest.of(wald / self.spare * df2 / (rank * len(contrasts)), len(contrasts), df2)


def fit_mixed_model(values: np.ndarray, group: np.ndarray) -> MixedModel:
    """`values` is patients x visits with NaN for a missed visit, and every patient has at least one.

    The covariance is unstructured where the data can support that, and otherwise that of a random intercept.
    """
    _, group = np.unique(group, return_inverse=True)
    seen = ~np.isnan(values)
    attended = np.array([seen[group == level].sum(axis=0) for level in range(group.max() + 1)])
    spare = int(attended.sum(axis=0).min()) - len(attended)
    if not attended.all() or spare < 1:
        raise Untestable("a group has too few patients at one of the visits")
    centres = np.array([np.nanmean(values[group == level], axis=0) for level in range(len(attended))])
    residuals = np.nan_to_num(values - centres[group])
    require_spread(residuals, values[seen], "the patients of each group all have one value")

    together = seen.T.astype(int) @ seen
    structures: list[Structure] = ["unstructured", "compound symmetry"]
    for structure in structures[int(together.min() - len(attended) < 2 * seen.shape[1]) :]:
        if fitted := _restricted_em(residuals, seen, group, structure):
            means, uncertainty, covariance = fitted
            return MixedModel(means + centres, uncertainty, covariance, structure, spare)
    raise Untestable("every patient of a group changes by the same amount")


def _restricted_em(
    values: np.ndarray, seen: np.ndarray, group: np.ndarray, structure: Structure
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The means, their covariance and the visits' covariance; None where the last is singular or does not settle."""
    visits = seen.shape[1]
    # Patients of one group who attended the same visits enter through their count, sum and products alone.
    cells, cell, count = np.unique(np.column_stack([group, seen]), axis=0, return_inverse=True, return_counts=True)
    members = np.split(values[np.argsort(cell, kind="stable")], np.cumsum(count)[:-1])
    sums, products = np.array([m.sum(axis=0) for m in members]), np.array([m.T @ m for m in members])
    of_group, both = cells[:, 0], cells[:, 1:, None] * cells[:, None, 1:]
    belongs, count = np.eye(group.max() + 1)[of_group], count[:, None, None]

    scale = np.sum(values**2) / seen.sum()
    covariance = np.eye(visits) * scale
    for _ in range(MOST_ITERATIONS):
        if np.linalg.eigvalsh(covariance)[0] < 1e-7 * scale:
            return None
        precision = np.linalg.inv(covariance * both + np.eye(visits) * (1 - both)) * both
        uncertainty = np.linalg.inv(np.einsum("cg,cvw->gvw", belongs, count * precision))
        means = np.einsum("gvw,gw->gv", uncertainty, belongs.T @ np.einsum("cvw,cw->cv", precision, sums))
        mean = means[of_group][:, :, None]
        cross = sums[:, :, None] * mean.mT
        scatter = products - cross - cross.mT + count * (mean * mean.mT + uncertainty[of_group])
        completes = covariance @ precision  # the regression of every visit on those attended
        expected = completes @ scatter @ completes.mT + count * (covariance - completes @ covariance)
        updated = expected.sum(axis=0) / len(values)
        updated = (updated + updated.T) / 2
        if structure == "compound symmetry":
            same = np.eye(visits, dtype=bool)
            updated = np.where(same, updated[same].mean(), updated[~same].mean())
        # Relative in every direction, so that a covariance on its way to singular never counts as settled.
        if np.abs(np.linalg.solve(covariance, updated) - np.eye(visits)).max() < 1e-8:
            return means, uncertainty, covariance
        covariance = updated
    return None
