"""Forests and boosted trees as plain arrays, which load quickly and are checked before use."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kgsparql.methods.scorer import State

# Named as scikit-learn's boosting names them. A leaf has 0 for both children.
_FIELDS = ("feature_idx", "num_threshold", "missing_go_to_left", "left", "right", "value")
_BLOCK_ROWS = 4096


class Trees:
    """The mean of a forest's leaves or, with a ``bias``, the logistic of their sum."""

    def __init__(self, state: State, features: int) -> None:
        from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
        from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor

        self.state = state
        self._features = features
        sizes = np.asarray(state["sizes"], dtype=np.int64)
        nodes = np.zeros(len(state["value"]), dtype=PREDICTOR_RECORD_DTYPE)
        for name in _FIELDS:
            nodes[name] = state[name]
        nodes["is_leaf"] = nodes["left"] == 0
        _check(nodes, sizes, features)
        self._no_categories = np.zeros((0, 8), dtype=np.uint32)
        self._trees = [
            TreePredictor(tree, self._no_categories, self._no_categories)
            for tree in np.split(nodes, np.cumsum(sizes)[:-1])
        ]

    @classmethod
    def of(cls, estimator: Any) -> Self | None:
        """The copy of a fitted estimator, if it is of a kind that has one."""
        kind = type(estimator).__name__
        if kind in ("RandomForestClassifier", "ExtraTreesClassifier"):
            trees, bias = [_forest_nodes(tree.tree_) for tree in estimator.estimators_], None
        elif kind == "HistGradientBoostingClassifier" and estimator.is_categorical_ is None:
            trees = [predictor.nodes for (predictor,) in estimator._predictors]
            bias = float(estimator._baseline_prediction.item())
        else:
            return None
        state = {name: np.concatenate([tree[name] for tree in trees]) for name in _FIELDS}
        sizes = np.array([len(tree["value"]) for tree in trees])
        return cls({**state, "sizes": sizes, "bias": bias}, estimator.n_features_in_)

    def probability(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """The chance of the second class for each row."""
        if values.ndim != 2 or values.shape[1] != self._features:
            raise ValueError(f"expected {self._features} features, not the shape {values.shape}")
        # A block stays in the processor's cache while every tree passes over it.
        blocks = np.split(values, range(_BLOCK_ROWS, len(values), _BLOCK_ROWS))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            total = np.concatenate(list(pool.map(self._sum, blocks)))
        bias = self.state["bias"]
        return np.asarray(total / len(self._trees) if bias is None else expit(total + bias))

    def _sum(self, block: NDArray[Any]) -> NDArray[np.float64]:
        block = np.ascontiguousarray(block, dtype=np.float64)
        category_of = np.zeros(self._features, dtype=np.uint32)
        total = np.zeros(len(block))
        for tree in self._trees:
            total += tree.predict(block, self._no_categories, category_of, n_threads=1)
        return total


def _forest_nodes(tree: Any) -> dict[str, NDArray[Any]]:
    shares = tree.value[:, 0, :]
    return {
        "feature_idx": tree.feature.clip(0).astype(np.int32),
        "num_threshold": tree.threshold,
        "missing_go_to_left": tree.missing_go_to_left,
        "left": tree.children_left.clip(0).astype(np.int32),
        "right": tree.children_right.clip(0).astype(np.int32),
        "value": shares[:, 1] / shares.sum(axis=1),
    }


def _check(nodes: NDArray[Any], sizes: NDArray[np.int64], features: int) -> None:
    """The compiled predictor trusts its indices, so a bad one would crash it or loop for ever."""
    if sizes.ndim != 1 or sizes.min() < 1 or sizes.max() > len(nodes) or sizes.sum() != len(nodes):
        raise ValueError("the trees' sizes don't add up")
    size = np.repeat(sizes, sizes)
    position = np.arange(len(nodes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    sound = (nodes["feature_idx"] >= 0) & (nodes["feature_idx"] < features)
    for child in (nodes["left"], nodes["right"]):
        sound &= (child > position) & (child < size)
    if not (sound | (nodes["is_leaf"] == 1)).all() or not np.isfinite(nodes["value"]).all():
        raise ValueError("a tree points outside itself")
