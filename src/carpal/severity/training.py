"""All that one split's fits may see: its training rows, their inner folds, and the synthetic rows made from them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Self

import numpy as np
from pydantic import Field

from carpal.augmentation.rows import synthesise_for
from carpal.augmentation.samplers import Sampler, sample_weights
from carpal.cohorts.cohort import Cohort
from carpal.fitted.base import Array, Fitted
from carpal.runtime.seeds import derive_seed
from carpal.severity.features import Features, fit_features
from carpal.severity.learners.contract import Rows
from carpal.validation.splits import Split

Labelled = tuple[np.ndarray, np.ndarray]
NO_FOLD = -1


class Training(Fitted, tag="training"):
    name: str
    seed: int
    x: Array  # of real rows; the first `plain` columns are not derived
    y: Array
    inner: Array
    levels: tuple[str, ...]
    plain: int
    sampler: Sampler = "none"
    synthetic: dict[int, tuple[Array, Array]] = Field(default_factory=dict)  # by the inner fold held out

    def rows(self, columns: int, without: int = NO_FOLD) -> Rows:
        """What a fit learns from: all real rows, or all but one inner fold's, and the rows made from just those."""
        kept = self.inner != without
        x, y = self.x[kept], self.y[kept]
        if without in self.synthetic:
            made_x, made_y = self.synthetic[without]
            x, y = np.vstack([x, made_x]), np.append(y, made_y).astype(int)
        return Rows(np.ascontiguousarray(x[:, :columns]), y, len(self.levels), sample_weights(self.sampler, y))

    def inner_folds(self, columns: int) -> Iterator[tuple[np.ndarray, Rows, Rows]]:
        """For each inner fold: its mask, the rows to learn from, and its own real rows."""
        for fold in np.unique(self.inner).tolist():
            held = self.inner == fold
            yield held, self.rows(columns, fold), Rows(self.x[held, :columns], self.y[held], len(self.levels))

    def real(self) -> Self:
        return self.replace(sampler="none", synthetic={})

    def over(self, meta_features: np.ndarray) -> Self:
        """The same real rows and folds, as the meta-learner sees them."""
        return self.real().replace(x=meta_features.astype(np.float32), plain=meta_features.shape[1])


def features_for(cohort: Cohort, split: Split) -> Features:
    return fit_features(cohort.matrix[split.train], cohort.dictionary.inputs, cohort.outcome[split.train])


def training_for(
    cohort: Cohort,
    split: Split,
    features: Features,
    sampler: Sampler,
    seed: int,
    synthetic: Callable[[Split], Labelled] | None = None,
) -> Training:
    """`synthetic` looks up the stored rows of a split or inner split; without it they are made here."""
    synthetic = synthetic or partial(synthesise_for, cohort, sampler=sampler, seed=seed)
    parts = {NO_FOLD: split, **dict(zip(np.unique(split.inner).tolist(), split.inner_splits(), strict=True))}
    made = {fold: synthetic(part) for fold, part in parts.items()}
    return Training(
        name=split.name,
        seed=derive_seed(seed, split.name),
        x=features.transform(cohort.matrix[split.train]),
        y=cohort.outcome[split.train],
        inner=split.inner,
        levels=cohort.dictionary.levels,
        plain=len(features.plain_names),
        sampler=sampler,
        # Derived after resampling, so that a synthetic row's features agree with its inputs.
        synthetic={
            fold: (features.transform(matrix), labels) for fold, (matrix, labels) in made.items() if len(labels)
        },
    )
