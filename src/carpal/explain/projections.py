"""How the levels lie in each space: principal components, t-SNE maps and tests of separation."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from carpal.augmentation.samplers import coordinates
from carpal.explain.spaces import META, HeldOut, Space
from carpal.runtime.parallel import spread
from carpal.runtime.seeds import derive_seed

ENOUGH_VARIANCE = 0.95


def pca_variance(held: HeldOut) -> pd.DataFrame:
    """The share of variance on each principal component of each space, with every column standardised."""
    parts = []
    for space in held.spaces.values():
        points = _points(space)
        share = (
            PCA(svd_solver="full").fit(points).explained_variance_ratio_ if np.ptp(points, axis=0).any() else np.ones(1)
        )
        share = share[share > 1e-12]  # a yes/no input's two columns are one dimension
        component = np.arange(len(share)) + 1
        parts.append(
            pd.DataFrame({"space": space.name, "component": component, "share": share, "cumulative": share.cumsum()})
        )
    return pd.concat(parts, ignore_index=True)


def pca_summary(variance: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "space": name,
            "dimensions": len(part),
            "share_of_first_two": part["share"].head(2).sum(),
            "share_of_first_three": part["share"].head(3).sum(),
            "components_for_95%": int((part["cumulative"] < ENOUGH_VARIANCE).sum()) + 1,
        }
        for name, part in variance.groupby("space", sort=False)
    )


def map_points(held: HeldOut, seed: int) -> pd.DataFrame:
    """Each held-out hand on a PCA and a t-SNE map of each space that has two dimensions to show."""
    spaces = {name: _points(space) for name, space in held.spaces.items()}
    flat = [name for name, points in spaces.items() if np.linalg.matrix_rank(points - points[0]) < 2]
    names = [name for name in spaces if name not in flat]
    maps = spread(_maps, [(spaces[name], derive_seed(seed, "map", name)) for name in names])
    rows = [
        (name, method, held.levels[level], x, y)
        for name, by_method in zip(names, maps, strict=True)
        for method, places in by_method.items()
        for level, (x, y) in zip(held.truth, places.tolist(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["space", "method", "level", "x", "y"])


def separation_tests(held: HeldOut) -> pd.DataFrame:
    """ANOVA and Kruskal-Wallis of each meta-feature between the true levels, strongest first.

    One hand of each patient is used, because both tests take rows as independent.
    """
    space, first = held.spaces[META], np.unique(held.patient, return_index=True)[1]
    values, truth = space.tested[first].astype(float), held.truth[first]
    groups = [values[truth == level] for level in np.unique(truth)]
    testable = np.any([np.ptp(group, axis=0) > 0 for group in groups], axis=0) & (len(groups) > 1)
    results = np.full((4, len(space.columns)), np.nan)
    if testable.any():
        groups = [group[:, testable] for group in groups]
        results[:, testable] = [*stats.f_oneway(*groups), *stats.kruskal(*groups)]
    table = pd.DataFrame(results.T, columns=["anova_f", "anova_p", "kruskal_h", "kruskal_p"])
    table.insert(0, "input", space.names)
    return table.assign(patients=len(first)).sort_values("kruskal_h", ascending=False, kind="stable", ignore_index=True)


def _points(space: Space) -> np.ndarray:
    return coordinates(space.tested.astype(float), space.columns)


def _maps(points: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    tsne = TSNE(perplexity=min(30, len(points) / 4), max_iter=500, random_state=seed)
    return {"PCA": PCA(2, random_state=seed).fit_transform(points), "t-SNE": tsne.fit_transform(points)}
