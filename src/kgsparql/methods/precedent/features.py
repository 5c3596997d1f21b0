"""The rows that the trees see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgsparql.methods.matrices import Floats
from kgsparql.methods.routes import Sums

# What is added to the approved and the terminated sum of a route, before their ratio is taken.
_PRIORS = {"history": 0.5, "history of similar": 0.2, "nearby": 0.002, "nearby of similar": 0.002}


@dataclass(frozen=True)
class Pairs(Sums):
    """The sums of some pairs, as this method reads them."""

    def history_alone(self) -> Self:
        """The same pairs, without anything that ties a drug to its disease."""
        return replace(self, sums={n: v * ("history" in n) for n, v in self.sums.items()})

    def has_evidence(self) -> NDArray[np.bool_]:
        """Which pairs have a path or a precedent. Other drugs' history alone is none."""
        found = [v > 0 for name, v in self.sums.items() if "history of similar" not in name]
        return np.asarray(np.any(found, axis=0))

    def support(self) -> Floats:
        """The plain weight of the evidence in favour, with nothing learnt."""
        return support(self.sums.__getitem__)

    def features(self) -> NDArray[np.float32]:
        """A row per pair."""
        sums = self.sums
        odds = [
            (sums[f"approved {name}"] + prior) / (sums[f"terminated {name}"] + prior)
            for name, prior in _PRIORS.items()
        ]
        # A drug that is approved for little else is more telling.
        focus = [
            sums[f"approved nearby{whose}"] / (sums[f"approved history{whose}"] + 1)
            for whose in ("", " of similar")
        ]
        traits = *self.disease_traits, *self.drug_traits
        return steps([*sums.values(), *odds, *focus, self.support(), *traits]).T

    def directions(self) -> list[int]:
        """For each feature, 1 if more of it may only raise a score, -1 if only lower it, or 0.

        Free trees learn from noise that an approval nearby counts against a drug, which nobody
        could defend. Its own history stays free: a drug with many uses is seldom the specific one.
        """
        sums = [0 if n == "approved history" else -1 if "terminated" in n else 1 for n in self.sums]
        odds = [0 if name == "history" else 1 for name in _PRIORS]
        return [*sums, *odds, 1, 1, 1, *[0] * (len(self.disease_traits) + len(self.drug_traits))]


def support(sums: Callable[[str], Floats]) -> Floats:
    """The support, from a function that gives a route's sums by its name."""
    precedent = sums("approved nearby") + sums("approved nearby of similar")
    return precedent + 0.01 * (sums("paths") + sums("direct"))


def steps(values: ArrayLike) -> NDArray[np.float32]:
    """On a scale of half doublings, whose few values spare the trees from binning them."""
    return np.asarray(np.rint(2 * np.log2(np.array(values, dtype=np.float32) + np.float32(2**-18))))
