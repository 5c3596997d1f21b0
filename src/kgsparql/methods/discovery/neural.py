"""A small neural network whose output can be held to rise, or fall, with some of its inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kgsparql.methods.matrices import Floats, Indices
from kgsparql.methods.scorer import State

HIDDEN = 32
_BATCH, _EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 512, 8, 120, 2500
_RATE = 0.01
# The share of its plain weight that an input keeps, whatever the examples say.
_KEPT = 0.1


class Examples(NamedTuple):
    """Rows to learn from, each with its disease. The fewer the diseases, the less they count."""

    features: NDArray[np.float32]
    labels: NDArray[np.bool_]
    weights: Floats
    diseases: Indices


@dataclass(frozen=True, eq=False)
class Perceptron:
    """One hidden layer beside a linear term. It gives log odds.

    scikit-learn's network has no monotone constraints, and its boosted trees, which have, ranked
    no better and took twenty times as long.
    """

    centre: Floats
    hidden: Floats
    offsets: Floats
    outputs: Floats
    linear: Floats
    bias: Floats

    def log_odds(self, features: Floats) -> Floats:
        """One for each row."""
        rows = features - self.centre
        inner = np.tanh(rows @ self.hidden + self.offsets)
        return np.asarray(inner @ self.outputs + rows @ self.linear + self.bias)

    @classmethod
    def fit(
        cls,
        parts: Sequence[Examples],
        directions: Floats,
        plain: Floats,
        random: np.random.Generator,
    ) -> Self:
        """Minimise the log loss by Adam, drawn toward the ``plain`` linear weights.

        After each step, the weights of an input with a direction are cut back to that sign.
        """
        none = np.zeros((0, len(plain)), np.float32), np.zeros(0, bool), np.zeros(0), np.zeros(0)
        examples = Examples._make(map(np.concatenate, zip(none, *parts, strict=True)))
        count, width = examples.features.shape
        centre = examples.features.mean(axis=0) if count else np.zeros(width, np.float32)
        rows, labels = examples.features - centre, examples.labels.astype(np.float32)
        weights = (examples.weights * count / max(examples.weights.sum(), 1e-9)).astype(np.float32)
        shapes = (width, HIDDEN), (HIDDEN,), (HIDDEN,), (width,), (1,)
        ends = np.cumsum([np.prod(shape) for shape in shapes])

        def split(flat: NDArray[np.float32]) -> list[NDArray[np.float32]]:
            return [part.reshape(s) for part, s in zip(np.split(flat, ends), shapes, strict=False)]

        values, prior, gradient, mean, variance = np.zeros((5, ends[-1]), dtype=np.float32)
        low, high = np.full((2, ends[-1]), [[-np.inf], [np.inf]], dtype=np.float32)
        for bound, sign in ((low, 1), (high, -1)):
            split(bound)[0][directions == sign] = 0
            split(bound)[3][directions == sign] = _KEPT * plain[directions == sign]
        split(low)[2][:] = 0
        hidden, offsets, outputs, linear, bias = split(values)
        linear[:] = split(prior)[3][:] = plain
        share = np.average(labels, weights=weights).clip(0.01, 0.99) if count else 0.01
        bias[:] = np.log(share / (1 - share))
        if count:
            hidden[:] = random.normal(0, 0.3 / np.sqrt(width), hidden.shape)
            offsets[:], outputs[:] = random.normal(0, 0.5, HIDDEN), 0.1
        pull = np.full(ends[-1], 0.2 / max(len(np.unique(examples.diseases)), 1), dtype=np.float32)
        split(pull)[1][:] = split(pull)[4][:] = 0

        steps = int(np.clip(_EPOCHS * count / _BATCH, _FEWEST_STEPS, _MOST_STEPS)) if count else 0
        slopes = split(gradient)
        for step in range(1, steps + 1):
            chosen = random.integers(count, size=min(count, _BATCH))
            batch = rows[chosen]
            inner = np.tanh(batch @ hidden + offsets)
            chance = expit(inner @ outputs + batch @ linear + bias)
            error = (chance - labels[chosen]) * weights[chosen] / len(chosen)
            back = error[:, None] * outputs * (1 - inner * inner)
            found = batch.T @ back, back.sum(axis=0), error @ inner, error @ batch, error.sum()
            for slope, value in zip(slopes, found, strict=True):
                slope[:] = value
            gradient += pull * (values - prior)
            mean += 0.1 * (gradient - mean)
            variance += 0.01 * (gradient**2 - variance)
            rate = _RATE * min(1, 2 * (1 - step / (steps + 1))) / (1 - 0.9**step)
            values -= rate * mean / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
            np.clip(values, low, high, out=values)
        return cls(*(part.astype(np.float64) for part in (centre, *split(values))))

    def state(self) -> State:
        """The weights."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        weights = {name: np.asarray(part, dtype=np.float64) for name, part in state.items()}
        if not all(np.isfinite(part).all() for part in weights.values()):
            raise ValueError("a weight is not a number")
        return cls(**weights)
