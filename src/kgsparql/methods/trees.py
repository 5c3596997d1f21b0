"""Forests and boosted trees as plain arrays, which load quickly and are checked before use."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kgsparql.methods.scorer import State

# Named as scikit-learn's boosting names them. A leaf has 0 for both children.
_FIELDS = {
    "feature_idx": np.int64,
    "num_threshold": np.float64,
    "missing_go_to_left": np.bool_,
    "left": np.int64,
    "right": np.int64,
    "value": np.float64,
}
_BLOCK_ROWS = 4096


class Trees:
    """The mean of a forest's leaves or, with a ``bias``, the logistic of their sum."""

    def __init__(self, state: State, features: int) -> None:
        self.state = state
        self._features = features
        self._sizes = np.asarray(state["sizes"], dtype=np.int64)
        self._nodes: dict[str, NDArray[Any]] = {
            name: np.asarray(state[name], dtype=kind) for name, kind in _FIELDS.items()
        }
        _check(self._nodes, self._sizes, features)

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
        values = np.ascontiguousarray(values, dtype=np.float64)
        # A block stays in the processor's cache while every tree passes over it.
        blocks = np.split(values, range(_BLOCK_ROWS, len(values), _BLOCK_ROWS))
        add_up = self._compiled if len(blocks) > 1 else self._walk
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            total = np.concatenate(list(pool.map(add_up, blocks)))
        bias = self.state["bias"]
        return np.asarray(
            total / len(self._sizes) if bias is None else 1 / (1 + np.exp(-total - bias))
        )

    def _walk(self, block: NDArray[np.float64]) -> NDArray[np.float64]:
        """All trees at once. For one disease, this ends before scikit-learn would be imported."""
        nodes = self._nodes
        roots = np.repeat(np.cumsum(self._sizes) - self._sizes, len(block))
        starts = np.tile(np.arange(len(block)) * self._features, len(self._sizes))
        reached = roots.copy()
        moving = np.flatnonzero(nodes["left"][roots])
        while len(moving):
            node = reached[moving]
            value = block.ravel()[starts[moving] + nodes["feature_idx"][node]]
            goes_left = value <= nodes["num_threshold"][node]
            goes_left |= np.isnan(value) & nodes["missing_go_to_left"][node]
            node = roots[moving] + np.where(goes_left, nodes["left"][node], nodes["right"][node])
            reached[moving] = node
            moving = moving[nodes["left"][node] > 0]
        # Tree after tree, as the compiled way adds them, so that both agree to the last bit.
        leaves = nodes["value"][reached].reshape(len(self._sizes), -1)
        return np.asarray(leaves.cumsum(axis=0)[-1])

    @cached_property
    def _compiled(self) -> Callable[[NDArray[np.float64]], NDArray[np.float64]]:
        """The same sum through scikit-learn's private predictor, for as long as that works."""
        no_categories = np.zeros((0, 8), dtype=np.uint32)
        category_of = np.zeros(self._features, dtype=np.uint32)

        def add_up(block: NDArray[np.float64]) -> NDArray[np.float64]:
            total = np.zeros(len(block))
            for tree in trees:
                total += tree.predict(block, no_categories, category_of, n_threads=1)
            return total

        try:
            from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
            from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor

            nodes = np.zeros(self._sizes.sum(), dtype=PREDICTOR_RECORD_DTYPE)
            for name, field in self._nodes.items():
                nodes[name] = field
            nodes["is_leaf"] = nodes["left"] == 0
            parts = np.split(nodes, np.cumsum(self._sizes)[:-1])
            trees = [TreePredictor(part, no_categories, no_categories) for part in parts]
            trial = np.ones((1, self._features))
            return add_up if add_up(trial) == self._walk(trial) else self._walk
        except (ImportError, TypeError, ValueError):
            return self._walk

    def __reduce__(self) -> tuple[type[Self], tuple[State, int]]:
        # What travels to a worker process is the arrays alone.
        return type(self), (self.state, self._features)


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


def _check(nodes: Mapping[str, NDArray[Any]], sizes: NDArray[np.int64], features: int) -> None:
    """The compiled predictor trusts its indices, so a bad one would crash it or loop for ever."""
    count = len(nodes["value"])
    is_flat = sizes.ndim == 1 and all(field.shape == (count,) for field in nodes.values())
    if not is_flat or sizes.min() < 1 or sizes.max() > count or sizes.sum() != count:
        raise ValueError("the trees' sizes don't add up")
    size = np.repeat(sizes, sizes)
    position = np.arange(count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    sound = (nodes["feature_idx"] >= 0) & (nodes["feature_idx"] < features)
    for child in (nodes["left"], nodes["right"]):
        sound &= (child > position) & (child < size)
    if not (sound | (nodes["left"] == 0)).all() or not np.isfinite(nodes["value"]).all():
        raise ValueError("a tree points outside itself")
