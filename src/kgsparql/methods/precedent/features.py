"""The rows that the trees see."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgsparql.methods.matrices import Floats, Indices
from kgsparql.methods.precedent.routes import Diseases, Drugs, Route

# Far below any real term, and far above what rounding leaves when the last one is subtracted.
_NOTHING = 1e-12
# What is added to the approved and the terminated sum of a route, before their ratio is taken.
_PRIORS = {"history": 0.5, "history of similar": 0.2, "nearby": 0.002, "nearby of similar": 0.002}


@dataclass(frozen=True)
class Pairs:
    """Each route's sum for some pairs, and the traits of their ends, a column per pair."""

    sums: Mapping[str, Floats]
    disease_traits: Floats
    drug_traits: Floats

    @classmethod
    def of(cls, routes: Mapping[str, Route], drugs: Drugs, diseases: Diseases) -> Self:
        """Every drug for the first disease, then every drug for the next."""
        return cls(
            {name: route.sums().ravel() for name, route in routes.items()},
            np.repeat(diseases.traits, drugs.traits.shape[1], axis=1),
            np.tile(drugs.traits, diseases.traits.shape[1]),
        )

    @classmethod
    def at(
        cls, routes: Mapping[str, Route], drugs: Drugs, diseases: Diseases, places: Indices
    ) -> Self:
        """What :meth:`take` gives for these places, without the cost of all the other pairs."""
        rows, columns = np.divmod(places, drugs.traits.shape[1])
        sums = {name: route.sums_at(rows, columns) for name, route in routes.items()}
        return cls(sums, diseases.traits[:, rows], drugs.traits[:, columns])

    def take(self, rows: Indices) -> Self:
        """These pairs alone."""
        sums = {name: values[rows] for name, values in self.sums.items()}
        return type(self)(sums, self.disease_traits[:, rows], self.drug_traits[:, rows])

    def less(self, terms: Mapping[str, Floats]) -> Self:
        """The same pairs, with a term taken from each sum."""
        left = {name: values - terms[name] for name, values in self.sums.items()}
        return replace(self, sums={name: v * (v > _NOTHING) for name, v in left.items()})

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
