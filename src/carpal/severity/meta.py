"""The second level: assemble the meta-features, select among them, and fit the meta-learner."""

import warnings
from math import ceil

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from carpal.fitted.base import Array, Fitted
from carpal.severity.cross_fit import CrossFit, cross_fit
from carpal.severity.features import Features
from carpal.severity.model import Blend, Stack, assemble
from carpal.severity.settings import MetaSettings, StackSettings
from carpal.severity.training import Training

# Below this, a member changes no probability by more than about a point, and only slows prediction.
_NEGLIGIBLE_WEIGHT = 0.01


class MetaFeatures(Fitted, tag="meta_features"):
    """Of one split's training rows, out of fold."""

    members: tuple[str, ...]
    values: Array
    selected: Array


def assemble_meta_features(fits: dict[str, CrossFit], training: Training, settings: StackSettings) -> MetaFeatures:
    members = tuple(dict.fromkeys(settings.members))
    values = assemble([fits[name].out_of_fold for name in members], training.x if settings.meta.passthrough else None)
    return MetaFeatures(members=members, values=values, selected=np.arange(values.shape[1]))


def select_meta_features(meta_features: MetaFeatures, training: Training, settings: MetaSettings) -> MetaFeatures:
    """The paper's recursive elimination, by the weights of an L1-penalised logistic regression."""
    width = meta_features.values.shape[1]
    keep = ceil(settings.keep * width)
    if keep == width:
        return meta_features
    ranker = LogisticRegression(solver="saga", l1_ratio=1, tol=1e-2, random_state=training.seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the order of the weights is used
        elimination = RFE(ranker, n_features_to_select=keep, step=0.05).fit(scale(meta_features.values), training.y)
    return meta_features.replace(selected=elimination.get_support(indices=True))


def meta_columns(learner: str, meta_features: MetaFeatures, training: Training) -> np.ndarray:
    """The blend weighs whole members, so it takes all their probabilities and nothing else."""
    return (
        np.arange(len(meta_features.members) * len(training.levels)) if learner == "blend" else meta_features.selected
    )


def fit_meta_learner(
    features: Features,
    fits: dict[str, CrossFit],
    meta_features: MetaFeatures,
    training: Training,
    settings: MetaSettings,
) -> tuple[Stack, np.ndarray]:
    """The stack, and its out-of-fold probabilities for the training rows."""
    selected = meta_columns(settings.learner, meta_features, training)
    over = training.over(meta_features.values[:, selected])
    fit = cross_fit(settings.learner, getattr(settings, settings.learner), over)
    meta, names = fit.member.model, np.array(meta_features.members)
    if isinstance(meta, Blend):
        used = meta.weights >= min(_NEGLIGIBLE_WEIGHT, meta.weights.max())
        meta, names, selected = (
            Blend(weights=meta.weights[used]),
            names[used],
            np.arange(used.sum() * len(training.levels)),
        )
    stack = Stack(
        features=features,
        members={name: fits[name].member for name in names.tolist()},
        levels=training.levels,
        passthrough=bool(selected.max() >= len(names) * len(training.levels)),
        selected=selected,
        meta=meta,
    )
    return stack, fit.out_of_fold
