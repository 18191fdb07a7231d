"""Each booster's own model, as `Trees`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from carpal.fitted.trees import Tree, Trees


def xgboost_trees(booster: Any, offset: np.ndarray) -> Trees:
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    outputs = np.eye(len(offset))
    trees = []
    for tree, level in zip(model["trees"], model["tree_info"], strict=True):
        # One field holds a branch's threshold and a leaf's value. XGBoost goes left strictly below it.
        number = np.array(tree["split_conditions"], dtype=np.float32)
        feature, left, right = (np.array(tree[key]) for key in ("split_indices", "left_children", "right_children"))
        trees.append(Tree(feature, np.nextafter(number, -np.inf), left, right, np.outer(number, outputs[level])))
    return Trees.join(trees, offset)


def lightgbm_trees(booster: Any, offset: np.ndarray) -> Trees:
    outputs = np.eye(len(offset))
    trees = []
    for index, text in enumerate(booster.model_to_string().partition("end of trees")[0].split("Tree=")[1:]):
        fields = {key: values.split() for key, _, values in (line.partition("=") for line in text.splitlines())}
        leaves = np.array(fields["leaf_value"], dtype=float)
        branches, padding = len(leaves) - 1, np.full(len(leaves), -1)
        # Leaves are numbered apart from branches, as -1, -2...; here they follow the branches.
        children = [np.array(fields[side], dtype=int) for side in ("left_child", "right_child")]
        left, right = (np.append(np.where(child < 0, branches + ~child, child), padding) for child in children)
        feature, threshold = (
            np.append(np.array(fields[key], dtype=float), padding) for key in ("split_feature", "threshold")
        )
        value = np.outer(np.append(np.zeros(branches), leaves), outputs[index % len(offset)])
        trees.append(Tree(feature, threshold, left, right, value))
    return Trees.join(trees, offset)


def catboost_trees(model: Any, offset: np.ndarray) -> Trees:
    with TemporaryDirectory() as folder:  # CatBoost exports to files only
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        symmetric_trees = json.loads(path.read_bytes())["oblivious_trees"]
    trees = []
    for tree in symmetric_trees:
        # All the nodes of one depth ask the same question. With the last one at the root, the leaves are in order.
        splits = (tree["splits"] or [])[::-1]
        branches = 2 ** len(splits) - 1
        node = np.arange(2 * branches + 1)
        depth = np.log2(node + 1).astype(int)
        feature, threshold = (
            np.array([*(split[key] for split in splits), 0])[depth] for key in ("float_feature_index", "border")
        )
        left, right = (np.where(node < branches, 2 * node + side, -1) for side in (1, 2))
        value = np.vstack([np.zeros((branches, len(offset))), np.reshape(tree["leaf_values"], (-1, len(offset)))])
        trees.append(Tree(feature, threshold, left, right, value))
    return Trees.join(trees, offset)
