"""Any sum of decision trees, as one set of arrays that ONNX Runtime evaluates."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from carpal.fitted.base import Array, Fitted

MAX_DEPTH = 64  # ONNX Runtime links nodes by recursion


class Tree(NamedTuple):
    """One tree, root first. A row goes left when its value is at most the threshold; leaves have left -1."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray  # nodes x outputs


class Trees(Fitted, tag="trees"):
    """`offset` plus the leaf that each tree reaches. Inputs are compared as float32 and may not be missing."""

    sizes: Array
    feature: Array
    threshold: Array
    left: Array
    right: Array
    leaf_values: Array
    offset: Array

    @classmethod
    def join(cls, trees: Iterable[Tree], offset: np.ndarray) -> Self:
        trees = list(trees)
        feature, threshold, left, right, value = (np.concatenate(part) for part in zip(*trees, strict=True))
        leaf = left < 0
        # Rounding down keeps every float32 input on the side that a float64 threshold put it.
        rounded = threshold.astype(np.float32)
        rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        return cls(
            sizes=np.array([len(tree.left) for tree in trees], dtype=np.int32),
            feature=np.where(leaf, 0, feature).astype(np.int32),
            threshold=np.where(leaf, 0, rounded).astype(np.float32),
            left=left.astype(np.int32),
            right=right.astype(np.int32),
            leaf_values=value[leaf].astype(np.float32),
            offset=np.asarray(offset, dtype=np.float64),
        )

    @classmethod
    def from_forest(cls, forest: Any) -> Self:
        """The mean prediction of a fitted scikit-learn forest: class shares, or one column per target."""
        share = 1 / len(forest.estimators_)
        trees = [
            Tree(
                t.feature,
                t.threshold,
                t.children_left,
                t.children_right,
                t.value.reshape(t.node_count, -1) * share,
            )
            for t in (estimator.tree_ for estimator in forest.estimators_)
        ]
        return cls.join(trees, np.zeros(trees[0].value.shape[1]))

    @model_validator(mode="after")
    def _refuse_malformed(self) -> Self:
        # These arrays may come from a stranger's file, and native code will follow them.
        nodes = (self.feature, self.left, self.right)
        if any(part.dtype != np.int32 or part.ndim != 1 for part in (self.sizes, *nodes)):
            raise ValueError("the trees' nodes are not lists of integers")
        if self.sizes.min() < 1 or {part.shape for part in (*nodes, self.threshold)} != {(self.sizes.sum(),)}:
            raise ValueError("the trees' sizes do not match their nodes")
        tree, node = self._positions()
        branch = self.left >= 0
        for child in (self.left, self.right):
            if ((child <= node) | (child >= self.sizes[tree]))[branch].any():
                raise ValueError("a branch points outside its tree, or backwards")
        first = (np.arange(len(node)) - node).astype(np.int64)  # the root of each node's tree
        reached = np.unique(first)
        for _ in range(MAX_DEPTH):
            if not len(reached := reached[branch[reached]]):
                break
            reached = np.unique([first[reached] + child[reached] for child in (self.left, self.right)])
        if branch[reached].any():
            raise ValueError(f"a tree is more than {MAX_DEPTH} levels deep")
        if self.feature.min() < 0 or self.leaf_values.shape != ((~branch).sum(), len(self.offset)):
            raise ValueError("the trees' features or leaves are malformed")
        return self

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(matrix, dtype=np.float32)
        return self._session.run(None, {"rows": rows})[0].reshape(len(rows), len(self.offset)) + self.offset

    def _positions(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's tree, and its number within that tree."""
        tree = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return tree, np.arange(len(tree)) - (np.cumsum(self.sizes) - self.sizes)[tree]

    @cached_property
    def _session(self) -> Any:
        import onnxruntime
        from onnx import TensorProto, helper

        tree, node = self._positions()
        leaf = self.left < 0
        holder, output = np.nonzero(self.leaf_values)
        if not len(holder):  # the operator wants at least one weight
            holder = output = np.zeros(1, dtype=int)
        operator = helper.make_node(
            "TreeEnsembleRegressor", ["rows"], ["scores"], domain="ai.onnx.ml", n_targets=len(self.offset)
        )
        # Filled directly, because `make_node` inspects the type of every element.
        for name, field, values in [
            ("nodes_treeids", "ints", tree),
            ("nodes_nodeids", "ints", node),
            ("nodes_featureids", "ints", self.feature),
            ("nodes_values", "floats", self.threshold),
            ("nodes_modes", "strings", np.array([b"BRANCH_LEQ", b"LEAF"], dtype=object)[leaf.astype(int)]),
            ("nodes_truenodeids", "ints", np.where(leaf, 0, self.left)),
            ("nodes_falsenodeids", "ints", np.where(leaf, 0, self.right)),
            ("target_treeids", "ints", tree[leaf][holder]),
            ("target_nodeids", "ints", node[leaf][holder]),
            ("target_ids", "ints", output),
            ("target_weights", "floats", self.leaf_values[holder, output]),
        ]:
            getattr(operator.attribute.add(name=name, type=field.upper()), field).extend(values.tolist())
        rows, scores = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in ("rows", "scores")
        )
        model = helper.make_model(
            helper.make_graph([operator], "trees", [rows], [scores]),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)],
            ir_version=8,
        )
        options = onnxruntime.SessionOptions()
        # One thread adds the trees in one order, so a row's result does not depend on its batch.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
