"""Features as sums with a term for each piece of evidence, so that any piece can be left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Protocol, Self

import numpy as np
import pandas as pd

from kgsparql.methods.matrices import (
    Floats,
    Indices,
    Matrix,
    dense,
    entries,
    largest,
    ordered,
    row_sums,
    scaled,
)

# Far below any real term, and far above what rounding leaves when the last one is subtracted.
_NOTHING = 1e-12


class Kind(IntEnum):
    """What a route's rows and columns stand for: concepts, or a known pair's disease and drug."""

    DIRECT = 0
    PATH = 1
    PRECEDENT = 2
    # A drug's record, which is no evidence for any one disease.
    HISTORY = 3


@dataclass(frozen=True)
class Route:
    """A sum with a term for each piece of evidence, which is an entry of ``pieces``.

    The term is the entry, times the disease's weight for its row, times the drug's weight for its
    column. So leaving a piece out takes one term from each route of its kind. ``base`` is added to
    each column before the drugs' weights apply. ``barred`` marks, for each disease, the columns
    that give it no term.
    """

    kind: Kind
    diseases: Matrix | Floats
    pieces: Matrix
    drugs: Matrix
    base: Floats | None = None
    barred: Matrix | None = None
    _reached: list[Matrix | Floats] = field(default_factory=list)

    def toward(self, drugs: Matrix) -> Self:
        """The same route to other drugs. The work on the diseases' side is shared."""
        return replace(self, drugs=drugs)

    def _reach(self) -> Matrix | Floats:
        if not self._reached:
            # Most drugs have some precedent, and few concepts are next to any one disease.
            reach = self.diseases @ self.pieces
            is_full = self.kind >= Kind.PRECEDENT or isinstance(reach, np.ndarray)
            reach = dense(reach) if is_full else ordered(reach)
            if self.barred is not None:
                reach[self.barred.nonzero()] = 0
            self._reached.append(reach if self.base is None else reach + self.base)
        return self._reached[0]

    def sums(self) -> Floats:
        """A row per disease and a column per drug."""
        return dense(self.drugs @ self._reach().T).T

    def sums_at(self, diseases: Indices, drugs: Indices) -> Floats:
        """The same for some pairs alone, at a cost that doesn't grow with the other drugs."""
        weights = self.drugs[drugs]
        rows = np.repeat(diseases, np.diff(weights.indptr))
        weights.data *= entries(self._reach(), rows, weights.indices)
        return row_sums(weights)

    def open(self) -> Floats:
        """For the one disease, 0 for each barred column and 1 for the others."""
        return np.ones(self.pieces.shape[1]) - (0 if self.barred is None else dense(self.barred)[0])

    def largest_terms(self, limit: int) -> pd.DataFrame:
        """The ``row`` and ``column`` of each ``drug``'s largest terms, for the one disease."""
        pieces = scaled(self.pieces, rows=dense(self.diseases)[0], columns=self.open())
        by_column = largest(pieces.T, limit)
        best = by_column.max(axis=1).toarray().ravel()
        # A column whose best term misses the cut has no other that makes it.
        drugs, columns = largest(scaled(self.drugs, columns=best), limit).tocoo().coords
        found = scaled(by_column[columns], rows=entries(self.drugs, drugs, columns)).tocoo()
        places = {"drug": drugs[found.row], "row": found.col, "column": columns[found.row]}
        ranked = pd.DataFrame(places).iloc[np.argsort(-found.data, kind="stable")]
        return ranked.groupby("drug").head(limit).assign(kind=int(self.kind))


def terms(routes: Mapping[str, Route], pieces: pd.DataFrame) -> dict[str, Floats]:
    """What each piece adds to the sum of each route."""
    found = {}
    kinds, *places = (pieces[key].to_numpy() for key in ("kind", "drug", "row", "column"))
    for name, route in routes.items():
        fits = kinds == route.kind
        drugs, rows, columns = (place[fits] for place in places)
        found[name] = np.zeros(len(pieces))
        found[name][fits] = (
            dense(route.diseases)[0, rows]
            * entries(route.pieces, rows, columns)
            * entries(route.drugs, drugs, columns)
            * route.open()[columns]
        )
    return found


class Side(Protocol):
    """Some drugs, or some diseases."""

    @property
    def traits(self) -> Floats:
        """A row per trait and a column per concept."""


@dataclass(frozen=True)
class Sums:
    """Each route's sum for some pairs, and the traits of their ends, a column per pair."""

    sums: Mapping[str, Floats]
    disease_traits: Floats
    drug_traits: Floats

    @classmethod
    def of(cls, routes: Mapping[str, Route], drugs: Side, diseases: Side) -> Self:
        """Every drug for the first disease, then every drug for the next."""
        return cls(
            {name: route.sums().ravel() for name, route in routes.items()},
            np.repeat(diseases.traits, drugs.traits.shape[1], axis=1),
            np.tile(drugs.traits, diseases.traits.shape[1]),
        )

    @classmethod
    def at(cls, routes: Mapping[str, Route], drugs: Side, diseases: Side, places: Indices) -> Self:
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
