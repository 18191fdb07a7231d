"""What each oversampler makes of one split's training rows, and how like real rows its synthetic ones are.

Synthetic rows are compared with real rows drawn in the same classes' proportions. Against all real rows, the
change of case mix, which is the sampler's purpose, would pass for distortion.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from carpal.augmentation.rows import synthesise_for
from carpal.augmentation.samplers import OVERSAMPLERS, TITLES, Sampler, coordinates
from carpal.cohorts.cohort import Cohort
from carpal.cohorts.describe import bin_edges, drawn_inputs
from carpal.runtime.seeds import derive_seed
from carpal.validation.splits import FINAL, HOLDOUT, Split, splits_of

REAL = "real"
MOST_POINTS = 250  # of each source on a map
MOST_CORRELATED = 200  # inputs


@dataclass(frozen=True, eq=False)
class Sample:
    matrix: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Trial:
    """Every oversampler, tried on the hold-out's training rows, or on all rows where there is no hold-out."""

    cohort: Cohort
    split: Split
    samples: dict[str, Sample]  # `REAL`, then each oversampler; empty if the classes are equal already

    @classmethod
    def run(cls, cohort: Cohort, plan: pd.DataFrame, seed: int) -> Self:
        splits = {split.name: split for split in splits_of(plan, cohort)}
        split = splits.get(HOLDOUT, splits[FINAL])
        labels = cohort.outcome[split.train]
        counts = np.bincount(labels)
        weights = (counts.max() - counts[labels]) / counts[labels]
        samples = {}
        if (topped_up := weights > 0).any():
            samples[REAL] = Sample(cohort.matrix[split.train[topped_up]], labels[topped_up], weights[topped_up])
            for sampler in OVERSAMPLERS:
                matrix, made = synthesise_for(cohort, split, sampler, seed)
                samples[sampler] = Sample(matrix, made, np.ones(len(made)))
        return cls(cohort, split, samples)


def stage_counts(trial: Trial, sampler: Sampler, features: int) -> pd.DataFrame:
    """Rows of each level, and columns, at each stage. `sampler` is the one in use."""
    cohort, split = trial.cohort, trial.split
    levels, inputs = cohort.dictionary.levels, len(cohort.dictionary.inputs)
    train = cohort.outcome[split.train]
    added = {name: trial.samples[name].labels if trial.samples else train[:0] for name in OVERSAMPLERS}
    stages = [("Rows analysed", cohort.outcome, inputs, f"{np.isnan(cohort.matrix).sum()} missing values")]
    if len(split.test):
        stages.append(("Held out for testing", cohort.outcome[split.test], inputs, "Real rows, never resampled"))
    stages.append(("Training rows", train, inputs, "Real rows"))
    for name, labels in added.items():
        note = f"{len(labels)} synthetic; {'in use' if name == sampler else 'not in use'}"
        stages.append((f"After {TITLES[name]}", np.r_[train, labels], inputs, note))
    used = np.r_[train, added.get(sampler, train[:0])]
    stages.append(("After feature engineering", used, features, f"Sampler in use: {TITLES[sampler]}"))
    return pd.DataFrame(
        [(stage, len(rows), *np.bincount(rows, minlength=len(levels)), *rest) for stage, rows, *rest in stages],
        columns=["stage", "rows", *(f"{level} rows" for level in levels), "features", "note"],
    )


def input_fidelity(trial: Trial) -> pd.DataFrame:
    """By oversampler and input: means, the ratio of SDs, and the largest gap between the two distributions.

    The gap is Kolmogorov and Smirnov's for a number, and that between the shares of a level for a category.
    """
    rows = []
    for name in _oversamplers(trial):
        for position, item in enumerate(trial.cohort.dictionary.inputs):
            values = np.unique(trial.cohort.matrix[:, position])  # synthetic rows hold no others
            values = values[~np.isnan(values)]
            real, made = (_shares(trial.samples[source], position, values) for source in (REAL, name))
            if real.any() and made.any():
                gaps = real - made if item.kind == "category" else np.cumsum(real - made)
                means = np.array([values @ real, values @ made])
                sds = np.sqrt([(values - means[0]) ** 2 @ real, (values - means[1]) ** 2 @ made])
                moments = (*means, sds[1] / sds[0] if np.count_nonzero(real) > 1 else np.nan)
                rows.append((name, item.title, *(moments if len(item.levels) <= 2 else [np.nan] * 3), abs(gaps).max()))
    return pd.DataFrame(rows, columns=["sampler", "input", "real_mean", "synthetic_mean", "sd_ratio", "gap"])


def fidelity_summary(trial: Trial, by_input: pd.DataFrame, sampler: Sampler) -> pd.DataFrame:
    """One row per oversampler: its worst and mean gaps, its change to correlations, and its copies of real rows."""
    rows = []
    for name in _oversamplers(trial):
        real, made, part = trial.samples[REAL], trial.samples[name], by_input[by_input["sampler"] == name]
        change = pd.Series(np.abs(_correlations(trial, made) - _correlations(trial, real)))
        copies = pd.DataFrame(made.matrix).merge(pd.DataFrame(real.matrix).drop_duplicates())
        rows.append(
            {
                "sampler": name,
                "in_use": "yes" if name == sampler else "no",
                "synthetic_rows": len(made.labels),
                "mean_gap": part["gap"].mean(),
                "largest_gap": part["gap"].max(),
                "mean_sd_ratio": part["sd_ratio"].mean(),
                "mean_correlation_change": change.mean(),
                "largest_correlation_change": change.max(),
                "exact_copies": len(copies),
            }
        )
    return pd.DataFrame(rows, columns=None if rows else ["sampler"])


def distributions(trial: Trial) -> pd.DataFrame:
    """Histograms of the numbers drawn, as shares of the real rows and of each oversampler's."""
    positions = {item.name: position for position, item in enumerate(trial.cohort.dictionary.inputs)}
    rows = []
    for item, column in drawn_inputs(trial.cohort, categories=False):
        edges = bin_edges(column)
        for source, sample in trial.samples.items():
            mass = np.histogram(sample.matrix[:, positions[item.name]], edges, weights=sample.weights)[0]
            shares = mass / (mass.sum() or 1)
            rows += [(item.name, source, *cells) for cells in zip(edges[:-1], edges[1:], shares, strict=True)]
    return pd.DataFrame(rows, columns=["input", "source", "from", "to", "share"])


def correlation_pairs(trial: Trial) -> pd.DataFrame:
    """Pearson's r of each pair of inputs, in real rows and in each oversampler's."""
    parts = [
        pd.DataFrame(
            {
                "sampler": name,
                "real": _correlations(trial, trial.samples[REAL]),
                "synthetic": _correlations(trial, trial.samples[name]),
            }
        ).dropna()
        for name in _oversamplers(trial)
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["sampler", "real", "synthetic"])


def projections(trial: Trial, seed: int) -> pd.DataFrame:
    """Some real and synthetic rows on the real rows' first two principal components, and on one t-SNE map."""
    if not trial.samples:
        return pd.DataFrame(columns=["method", "source", "x", "y"])
    seed = derive_seed(seed, "fidelity")
    rng = np.random.default_rng(seed)
    shown = {}
    for source, sample in trial.samples.items():
        count, chances = len(sample.labels), sample.weights / sample.weights.sum()
        shown[source] = sample.matrix[rng.choice(count, min(count, MOST_POINTS), replace=False, p=chances)]
    sources = np.repeat(list(shown), [len(matrix) for matrix in shown.values()])
    points = coordinates(np.vstack(list(shown.values())), trial.cohort.dictionary.inputs, trial.samples[REAL].matrix)
    if points.shape[1] < 2 or len(np.unique(points[sources == REAL], axis=0)) < 3:
        return pd.DataFrame(columns=["method", "source", "x", "y"])
    tsne = TSNE(perplexity=min(30, len(points) / 4), max_iter=350, angle=0.8, random_state=seed)
    maps = {
        "PCA": PCA(2, random_state=seed).fit(points[sources == REAL]).transform(points),
        "t-SNE": tsne.fit_transform(points),
    }
    parts = [
        pd.DataFrame({"method": name, "source": sources, "x": xy[:, 0], "y": xy[:, 1]}) for name, xy in maps.items()
    ]
    return pd.concat(parts, ignore_index=True)


def _oversamplers(trial: Trial) -> list[str]:
    return [name for name in trial.samples if name != REAL]


def _shares(sample: Sample, position: int, values: np.ndarray) -> np.ndarray:
    """The share of a sample's known values in one column that equals each of `values`."""
    column = sample.matrix[:, position]
    known = ~np.isnan(column)
    mass = np.bincount(np.searchsorted(values, column[known]), sample.weights[known], len(values))
    return mass / (mass.sum() or 1)


def _correlations(trial: Trial, sample: Sample) -> np.ndarray:
    """Weighted r for each pair of numbers and two-level inputs; NaN where one does not vary."""
    inputs = trial.cohort.dictionary.inputs
    kept = [position for position, item in enumerate(inputs) if len(item.levels) <= 2][:MOST_CORRELATED]
    matrix = np.ma.masked_invalid(sample.matrix[:, kept])
    centred = (matrix - np.ma.average(matrix, axis=0, weights=sample.weights)).filled(0)
    centred[:, matrix.ptp(axis=0).filled(0) == 0] = np.nan
    scatter = (centred.T * sample.weights) @ centred
    sd = np.sqrt(np.diag(scatter))
    return (scatter / np.outer(sd, sd))[np.triu_indices(len(kept), 1)]
