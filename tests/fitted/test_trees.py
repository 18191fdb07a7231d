import pickle

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from carpal.fitted.trees import Tree, Trees


def chain(depth):
    """Each branch has a leaf on its left and the next branch on its right."""
    node = np.arange(2 * depth + 1)
    branch = (node % 2 == 0) & (node < 2 * depth)
    left, right = np.where(branch, node + 1, -1), np.where(branch, node + 2, -1)
    return Tree(0 * node, node.astype(float), left, right, node[:, None].astype(float))


def test_a_forest_predicts_as_scikit_learn_does_also_after_a_trip_to_a_worker():
    x = np.random.default_rng(0).normal(size=(200, 4))
    forest = RandomForestRegressor(10, random_state=0).fit(x, x[:, :2] ** 2)
    trees = Trees.from_forest(forest)
    assert trees.scores(x) == pytest.approx(forest.predict(x), abs=1e-5)
    assert (pickle.loads(pickle.dumps(trees)).scores(x) == trees.scores(x)).all()


def test_a_threshold_just_below_a_float32_does_not_round_up_to_it():
    value = np.float32(0.1)
    tree = chain(1)._replace(threshold=np.full(3, float(value) - 1e-12))
    assert Trees.join([tree], np.zeros(1)).scores(np.array([[value]])) == 2


@pytest.mark.parametrize(
    ("tree", "fault"),
    [
        (chain(2)._replace(right=np.array([2, -1, 0, -1, -1])), "backwards"),
        (chain(2)._replace(right=np.array([2, -1, 9, -1, -1])), "outside"),
        (chain(2)._replace(feature=np.full(5, -3)), "features"),
        (chain(500), "deep"),
    ],
)
def test_malformed_trees_never_reach_native_code(tree, fault):
    with pytest.raises(ValueError, match=fault):
        Trees.join([tree], np.zeros(1))
