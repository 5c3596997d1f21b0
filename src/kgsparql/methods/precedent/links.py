"""Neighbourhoods as matrices, with a column per concept. The leak guard is here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kgsparql.graph.neighbourhoods import Neighbourhoods, Role
from kgsparql.methods.precedent.matrices import Matrix, marks, ordered, scaled

ANCESTOR_DEPTH = 4
# The first two restate the answers, and the third says that there is no link.
_IGNORED = (Role.TREATMENT, Role.TRIAL, Role.NEGATED)


class Links:
    """The usable edges of some drugs and diseases.

    ``concepts`` names the columns: the ``known`` ones, then the others in alphabetical order. So
    two concepts keep their order whatever else was fetched, and so do the terms of every sum.
    """

    def __init__(
        self,
        hoods: Neighbourhoods,
        drugs: Sequence[str],
        diseases: Sequence[str],
        known: "pd.Index[str]",
    ) -> None:
        self.hoods = hoods.around([*drugs, *diseases]).without(*_IGNORED)
        self._ancestors = {disease: self._above(disease) for disease in diseases}
        codes = self.hoods.edges["neighbour"].cat.codes
        used = hoods.neighbours[np.bincount(codes, minlength=len(hoods.neighbours)) > 0]
        others = pd.Index(list({*drugs, *diseases}.union(*self._ancestors.values())), dtype=str)
        present = used.astype(str).append(others)
        self.concepts = known.append(present[known.get_indexer(present) < 0].unique().sort_values())
        self._column = self.concepts.get_indexer(hoods.neighbours)
        self._open = 1.0 - self.concepts.isin(hoods.blocked)

    def _above(self, disease: str) -> set[str]:
        found, level = set[str](), {disease}
        for _ in range(ANCESTOR_DEPTH):
            level = {p for concept in level for p in self.hoods.parents.get(concept, ())} - found
            found |= level
        return found - {disease}

    def _adjacency(self, hoods: Neighbourhoods, ends: Sequence[str]) -> Matrix:
        found = hoods.adjacency(ends).tocoo()
        return marks(found.row, self._column[found.col], (len(ends), len(self.concepts)))

    def selves(self, ends: Sequence[str]) -> Matrix:
        """Each end's own column."""
        columns = self.concepts.get_indexer(pd.Index(ends))
        return marks(np.arange(len(ends)), columns, (len(ends), len(self.concepts)))

    def neighbours(self, ends: Sequence[str]) -> Matrix:
        """The neighbours of each end that may serve as intermediates."""
        return scaled(self._adjacency(self.hoods, ends), columns=self._open)

    def by_predicate(self, ends: Sequence[str], predicates: Sequence[str]) -> list[Matrix]:
        """The same, for each of these predicates, then for all others together."""
        edges = self.hoods.edges
        masks = [edges["predicate"].isin([predicate]) for predicate in predicates]
        masks.append(~edges["predicate"].isin(predicates))
        parts = (self._adjacency(replace(self.hoods, edges=edges[mask]), ends) for mask in masks)
        return [scaled(part, columns=self._open) for part in parts]

    def direct(self, diseases: Sequence[str]) -> Matrix:
        """Each disease's neighbours, but for the drugs that only cause it or are unsafe in it."""
        hoods = self.hoods.around(diseases).without(Role.SIDE_EFFECT, Role.CONTRAINDICATION)
        return self._adjacency(hoods, diseases)

    def lineage(self, diseases: Sequence[str]) -> Matrix:
        """Each disease and its ancestors."""
        above = [self._ancestors[disease] for disease in diseases]
        rows = np.repeat(np.arange(len(above)), [len(concepts) for concepts in above])
        columns = self.concepts.get_indexer(pd.Index([c for concepts in above for c in concepts]))
        ancestors = marks(rows, columns, (len(above), len(self.concepts)))
        return ordered(scaled(ancestors, columns=self._open) + self.selves(diseases))

    def commonest_predicates(self, ends: Sequence[str], limit: int) -> list[str]:
        """The predicates that most of these ends have."""
        uses = self.hoods.around(ends).edges[["concept", "predicate"]].drop_duplicates()
        counts = uses["predicate"].astype(str).value_counts().sort_index()
        return list(counts.sort_values(ascending=False, kind="stable").index[:limit])
