"""Any scikit-learn classifier, fitted, in a form that a model file can hold and an upgrade can't
break: its recipe and training data, beside a fitted copy where it is made of trees."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgsparql.errors import InputError
from kgsparql.methods.recipes import from_recipe, to_recipe
from kgsparql.methods.scorer import State
from kgsparql.methods.trees import Trees
from kgsparql.progress import log

_CANARY_ROWS = 64


class FittedClassifier:
    """A binary classifier. Features are taken as 32-bit floats."""

    def __init__(self, data: State) -> None:
        self._data = data
        self._estimator: Any = None
        self._trees: Trees | None = None

    @classmethod
    def fit(
        cls, estimator: Any, values: ArrayLike, labels: ArrayLike, weight: ArrayLike | None = None
    ) -> Self:
        """Fit a copy of the estimator."""
        fitted = cls(
            {
                "recipe": to_recipe(estimator),
                "values": np.asarray(values, dtype=np.float32),
                "labels": np.asarray(labels, dtype=bool),
                "weight": None if weight is None else np.asarray(weight, dtype=np.float64),
            }
        )
        # Boosted trees are private to scikit-learn. If they move, the model does without a copy.
        with suppress(AttributeError):
            fitted._trees = Trees.of(fitted.estimator)
        return fitted

    @property
    def estimator(self) -> Any:
        """The scikit-learn object, which is fitted again if it came from a file."""
        if self._estimator is None:
            from joblib import parallel_config

            data = self._data
            estimator = from_recipe(data["recipe"])
            weight = {} if data["weight"] is None else {"sample_weight": data["weight"]}
            try:
                with parallel_config("threading", n_jobs=-1):
                    self._estimator = estimator.fit(data["values"], data["labels"], **weight)
            except ValueError as error:
                raise InputError(
                    f"{type(estimator).__name__} can't learn from these {len(data['labels'])} "
                    f"pairs; add more of each outcome, or choose another classifier. {error}"
                ) from error
        return self._estimator

    def probability(self, values: ArrayLike) -> NDArray[np.float64]:
        """The chance of a true label, for each row."""
        rows = np.asarray(values, dtype=np.float32)
        if not len(rows):
            return np.zeros(0)
        if self._trees is not None:
            return self._trees.probability(rows)
        # In 32 bits, most of naive Bayes's chances would round to 1 and tie.
        return np.asarray(self.estimator.predict_proba(rows.astype(np.float64))[:, 1], np.float64)

    def _canary(self) -> NDArray[np.float64]:
        values = self._data["values"]
        return self.probability(values[:: max(1, len(values) // _CANARY_ROWS)])

    def state(self) -> State:
        """The recipe, the data, the copy, and a few scores by which to recognise the model."""
        trees = None if self._trees is None else self._trees.state
        return {**self._data, "trees": trees, "canary": self._canary()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Use the fitted copy if it still gives the recorded scores; otherwise fit again."""
        fitted = cls({key: state[key] for key in ("recipe", "values", "labels", "weight")})
        if state["trees"] is not None:
            fitted._trees = Trees(state["trees"], state["values"].shape[1])
            if np.allclose(fitted._canary(), state["canary"], rtol=0, atol=1e-9):
                return fitted
        fitted._trees = None
        if not np.allclose(fitted._canary(), state["canary"], rtol=0, atol=1e-4):
            log.warning(
                "The model was fitted again from its training data. With this version of "
                "scikit-learn, its scores differ a little from those that it first gave."
            )
        return fitted
