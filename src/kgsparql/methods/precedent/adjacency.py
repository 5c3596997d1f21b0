"""Neighbourhoods as matrices, with a column per concept. The leak guard is here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kgsparql.graph.neighbourhoods import ANSWER_ROLES, Neighbourhoods, Role
from kgsparql.methods.matrices import Indices, Matrix, indicator, ordered, scaled
from kgsparql.methods.scorer import Edge
from kgsparql.methods.statements import Step, statements

ANCESTOR_DEPTH = 4
# Sets the column of a word apart from that of a concept, since no IRI holds a quote.
WORD = '"'


class Adjacency:
    """The usable edges of some drugs and diseases.

    ``concepts`` names the columns: the ``known`` ones, then the others in alphabetical order. So
    two concepts keep their order whatever else was fetched, and so do the terms of every sum.
    The words of the diseases' names have columns too.
    """

    def __init__(
        self,
        subgraph: Neighbourhoods,
        drugs: Sequence[str],
        diseases: Sequence[str],
        known: "pd.Index[str]",
    ) -> None:
        self.subgraph = subgraph
        self._ancestors = {disease: self._above(disease) for disease in diseases}
        self._words = {disease: {WORD + w for w in subgraph.words(disease)} for disease in diseases}
        # Some edges restate the answers, and a negated one says that there is no link.
        ignored = subgraph.has_role(*ANSWER_ROLES, Role.NEGATED)
        usable = np.flatnonzero(subgraph.edges["concept"].isin({*drugs, *diseases}) & ~ignored)
        ends, neighbours = (subgraph.edges[end].cat for end in ("concept", "neighbour"))
        # The spare last row is the empty neighbourhood, which index -1 selects.
        shape = len(ends.categories) + 1, len(subgraph.edges)
        self._edges_of = indicator(ends.codes.to_numpy()[usable], usable, shape)

        used = subgraph.neighbours[np.flatnonzero(np.bincount(neighbours.codes.to_numpy()[usable]))]
        others = {*drugs, *diseases}.union(*self._ancestors.values(), *self._words.values())
        present = used.astype(str).append(pd.Index(list(others), dtype=str))
        self.concepts = known.append(present[known.get_indexer(present) < 0].unique().sort_values())
        self._column = self.concepts.get_indexer(subgraph.neighbours)[neighbours.codes]
        self._open = np.where(self.concepts.isin(subgraph.blocked), 0.0, 1.0)

    def statements(self, steps: Iterable[Step]) -> dict[Step, tuple[Edge, ...]]:
        """The usable edges of each step from an end to a neighbour."""
        usable = replace(self.subgraph, edges=self.subgraph.edges.take(self._edges_of.indices))
        return statements(usable, steps)

    def _above(self, disease: str) -> set[str]:
        found, level = set[str](), {disease}
        for _ in range(ANCESTOR_DEPTH):
            level = {p for concept in level for p in self.subgraph.parents.get(concept, ())} - found
            found |= level
        return found - {disease}

    def _edges(self, ends: Sequence[str]) -> tuple[Indices, Indices]:
        """For each usable edge of these ends, the positions of its end and of itself."""
        rows = self.subgraph.edges["concept"].cat.categories.get_indexer(pd.Index(ends))
        found = self._edges_of[rows].tocoo()
        return found.row, found.col

    def _adjacency(self, ends: Sequence[str], *masks: ArrayLike) -> list[Matrix]:
        """For each selection of the edges, a row per end with a 1 for each neighbour."""
        rows, edges = self._edges(ends)
        shape = len(ends), len(self.concepts)
        selections = (np.broadcast_to(mask, self._column.shape)[edges] for mask in masks)
        return [indicator(rows[kept], self._column[edges[kept]], shape) for kept in selections]

    def selves(self, ends: Sequence[str]) -> Matrix:
        """Each end's own column."""
        columns = self.concepts.get_indexer(pd.Index(ends))
        return indicator(np.arange(len(ends)), columns, (len(ends), len(self.concepts)))

    def neighbours(self, ends: Sequence[str]) -> Matrix:
        """The neighbours of each end that may serve as intermediates."""
        return scaled(self._adjacency(ends, True)[0], columns=self._open)

    def by_predicate(self, ends: Sequence[str], predicates: Sequence[str]) -> list[Matrix]:
        """The same, for each of these predicates, then for all others together."""
        column = self.subgraph.edges["predicate"].cat
        view = pd.Index(predicates).get_indexer(column.categories).astype(np.int8)[column.codes]
        parts = self._adjacency(ends, *(view == n for n in (*range(len(predicates)), -1)))
        return [scaled(part, columns=self._open) for part in parts]

    def direct(self, diseases: Sequence[str]) -> Matrix:
        """Each disease's neighbours, but for the drugs that only cause it or are unsafe in it."""
        adverse = self.subgraph.has_role(Role.SIDE_EFFECT, Role.CONTRAINDICATION)
        return self._adjacency(diseases, ~adverse)[0]

    def lineage(self, diseases: Sequence[str]) -> Matrix:
        """Each disease and its ancestors."""
        ancestors = self._listed([self._ancestors[disease] for disease in diseases])
        return ordered(scaled(ancestors, columns=self._open) + self.selves(diseases))

    def words(self, diseases: Sequence[str]) -> Matrix:
        """The words of each disease's name."""
        return self._listed([self._words[disease] for disease in diseases])

    def _listed(self, rows: Sequence[set[str]]) -> Matrix:
        numbers = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        columns = self.concepts.get_indexer(pd.Index([name for row in rows for name in row]))
        return indicator(numbers, columns, (len(rows), len(self.concepts)))

    def commonest_predicates(self, ends: Sequence[str], limit: int) -> list[str]:
        """The predicates that most of these ends have."""
        uses = self.subgraph.edges.iloc[self._edges(ends)[1]][["concept", "predicate"]]
        counts = uses.drop_duplicates()["predicate"].astype(str).value_counts().sort_index()
        return list(counts.sort_values(ascending=False, kind="stable").index[:limit])
