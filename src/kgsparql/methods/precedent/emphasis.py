"""How much trial outcomes count for a disease.

Most diseases never have a terminated trial. For those, marking a drug down for its terminations
elsewhere only hides good candidates.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from kgsparql.methods.matrices import Floats, row_sums
from kgsparql.methods.precedent.cases import Cases
from kgsparql.methods.precedent.features import steps
from kgsparql.methods.scorer import State

_AVERAGE, _MOST = 1.2, 5.0
# Less than a sixteenth of any trait is as good as none.
_LEAST_STEP = -8


@dataclass(frozen=True)
class Emphasis:
    """In proportion to the chance that a disease with approvals also has a terminated trial."""

    weights: Floats
    bias: float
    scale: float

    @classmethod
    def fit(cls, cases: Cases, traits: Floats) -> Self:
        """From the traits of the reference set's diseases, a column for each."""
        from sklearn.linear_model import LogisticRegression

        treated = row_sums(cases.approved) > 0
        rows = steps(traits[:, treated]).T.clip(min=_LEAST_STEP).astype(np.float64)
        stopped = cases.failures[treated] > 0
        if stopped.all() or not stopped.any():
            return cls(np.zeros(len(traits)), 0.0, 2 * _AVERAGE)
        model = LogisticRegression(C=0.05, solver="newton-cholesky").fit(rows, stopped)
        return cls(model.coef_[0], float(model.intercept_[0]), float(_AVERAGE / stopped.mean()))

    def of(self, traits: Floats) -> Floats:
        """The power to which the odds of the outcome are raised, for each column."""
        terms = zip(self.weights, steps(traits).clip(min=_LEAST_STEP), strict=True)
        chance = expit(self.bias + sum(weight * trait for weight, trait in terms))
        return np.asarray((self.scale * chance).clip(max=_MOST))

    @classmethod
    def from_state(cls, state: State) -> Self:
        """From the fields by name."""
        weights = np.asarray(state["weights"], dtype=np.float64).ravel()
        found = cls(weights, float(state["bias"]), float(state["scale"]))
        if not np.isfinite([*weights, found.bias, found.scale]).all():
            raise ValueError("a weight is not a number")
        return found
