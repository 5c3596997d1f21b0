"""The model of `outcome`, and what it sees beside a pair's features: approvals and stops apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from kgsparql.methods.discovery.cases import Totals
from kgsparql.methods.discovery.neural import Examples
from kgsparql.methods.discovery.sides import Diseases, Drugs
from kgsparql.methods.matrices import Floats, Indices
from kgsparql.methods.routes import Kind, Route
from kgsparql.methods.scorer import State

_SIMILAR = ("class", "target")


@dataclass(frozen=True, eq=False)
class Outcome:
    """A logistic regression, since stopped trials are too few for a network to learn more from.

    The last of the ``weights`` is the intercept.
    """

    weights: Floats

    def log_odds(self, features: Floats) -> Floats:
        """Of an approval against a terminated trial, for each row."""
        return np.asarray(features @ self.weights[:-1] + self.weights[-1])

    @classmethod
    def fit(cls, parts: Sequence[Examples], width: int) -> Self:
        """From examples with this many features."""
        from sklearn.linear_model import LogisticRegression

        rows = np.concatenate([np.zeros((0, width)), *(part.features for part in parts)])
        # An average pair of each outcome keeps the fit finite where a member meets only one.
        average = rows.sum(axis=0) / max(len(rows), 1)
        model = LogisticRegression(solver="newton-cholesky").fit(
            np.vstack([average, average, rows]),
            np.concatenate([[False, True], *(part.labels for part in parts)]),
            np.concatenate([[1.0, 1.0], *(part.weights for part in parts)]),
        )
        return cls(np.append(model.coef_[0], model.intercept_))

    def state(self) -> State:
        """The weights."""
        return {"weights": self.weights}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        weights = np.asarray(state["weights"], dtype=np.float64)
        if weights.ndim != 1 or not np.isfinite(weights).all():
            raise ValueError("the weights of the outcome are damaged")
        return cls(weights)


def outcome_features(
    drugs: Drugs, diseases: Diseases, totals: Totals, places: Indices | None = None
) -> Floats:
    """A row per pair, or per place in the grid of pairs, on a scale of logarithms.

    Each status is summed for the drug and for similar drugs, over four ranges of diseases. Which
    of the two sums is larger counts too, apart from by how much.
    """
    whose = [drugs.own, *(drugs.similar[view] for view in _SIMILAR)]
    stacked, count = sparse.vstack(whose, format="csr"), drugs.own.shape[0]
    cases, found = diseases.cases, []
    for status in ("approved", "terminated"):
        plain, weighed = getattr(cases, status), cases.precedents[status]
        for route, unit in (
            (Route(Kind.PRECEDENT, diseases.nearest, plain, stacked), 1e-5),
            (Route(Kind.PRECEDENT, diseases.nearby, weighed, stacked), 1e-3),
            (Route(Kind.PRECEDENT, diseases.broad, weighed, stacked), 1e-3),
            (diseases.record(totals[status], stacked), 0.3),
        ):
            if places is None:
                sums = route.sums().reshape(-1, len(whose), count).swapaxes(0, 1)
            else:
                rows, columns = np.divmod(places, count)
                each = (columns + count * np.arange(len(whose))[:, None]).ravel()
                sums = route.sums_at(np.tile(rows, len(whose)), each)
            found.append(np.log1p(sums.reshape(len(whose), -1) / unit))
    approved, terminated = np.split(np.concatenate(found), 2)
    return np.concatenate([approved, terminated, np.tanh(approved - terminated)]).T
