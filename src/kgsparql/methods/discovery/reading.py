"""Sorts the edges of a subgraph by what they say, as matrices with a column per concept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.concepts.kinds import kind_of
from kgsparql.concepts.semantic_types import group_of
from kgsparql.graph.neighbourhoods import ANSWER_ROLES, Neighbourhoods, Role
from kgsparql.methods import records
from kgsparql.methods.matrices import Indices, Matrix, indicator, scaled

Mask = NDArray[np.bool_]

ADVERSE = (Role.SIDE_EFFECT, Role.CONTRAINDICATION)
_UNTYPED, _OTHER, _DRUG, _DISEASE, _FINDING, _GENE = range(6)


@lru_cache(4096)
def _sort(types: tuple[str, ...], iri: str = "") -> int:
    """What a concept is, by its types or else by its identifier."""
    kind = kind_of(iri, types)
    if kind is None and group_of(types) == "Disorders":
        return _FINDING
    unknown = _OTHER if types else _UNTYPED
    return {"drug": _DRUG, "disease": _DISEASE, "gene": _GENE}.get(kind or "", unknown)


@dataclass(frozen=True, eq=False)
class Known:
    """The concepts that a model has columns for, and its drugs and diseases among them.

    ``restating`` has the predicates that lead to records of the known pairs.
    """

    concepts: "pd.Index[str]"
    drugs: "pd.Index[str]"
    diseases: "pd.Index[str]"
    restating: "pd.Index[str]"

    @cached_property
    def places(self) -> dict[str, int]:
        """The column of each concept, which is quicker to ask than the index."""
        return {iri: at for at, iri in enumerate(self.concepts.tolist())}

    def extended(self, others: Iterable[str]) -> "Known":
        """With more columns, after the present ones and in alphabetical order."""
        new = self.lacking(others)
        return replace(self, concepts=index([*self.concepts, *new])) if len(new) else self

    def lacking(self, concepts: Iterable[str]) -> "pd.Index[str]":
        """Those of the concepts that have no column, in alphabetical order."""
        return index(sorted(set(concepts).difference(self.places)))


def index(texts: Iterable[str]) -> "pd.Index[str]":
    """An index that keeps Python's own strings, which are the quickest to look up."""
    return pd.Index(list(texts), dtype=object)


class Reading:
    """The edges and the hierarchy of a subgraph, in the columns of ``known`` and then of ``added``.

    The masks have an entry per edge. ``usable`` leaves out what can never support a drug: an edge
    that is negated or adverse, one to a blocked concept, and one that restates an answer.
    """

    def __init__(self, subgraph: Neighbourhoods, known: Known, others: Iterable[str]) -> None:
        self.subgraph = subgraph
        ends, neighbours = (subgraph.edges[end].cat for end in ("concept", "neighbour"))
        hierarchies = subgraph.parents, subgraph.children
        placed = (chain(levels, *levels.values()) for levels in hierarchies)
        # A request adds a few columns to very many, so its own are kept in an index apart.
        self.known = known
        self.added = known.lacking(
            chain(others, ends.categories.tolist(), neighbours.categories.tolist(), *placed)
        )
        self._added_places = {iri: at for at, iri in enumerate(self.added, len(known.concepts))}
        self.width = len(known.concepts) + len(self.added)
        self._from = self.columns(ends.categories.tolist())[ends.codes]
        self._to = self.columns(neighbours.categories.tolist())[neighbours.codes]
        self.open = np.ones(self.width)
        blocked = self.columns(subgraph.blocked)
        self.open[blocked[blocked >= 0]] = 0

        kinds = self._kinds(index(neighbours.categories))[neighbours.codes]
        self.to_drug, self.to_disease = kinds == _DRUG, kinds == _DISEASE
        self.to_disorder = self.to_disease | (kinds == _FINDING)
        self.to_gene = (kinds == _GENE) | (self.has_role(Role.CAUSAL_GENE) & (kinds == _UNTYPED))
        self.outgoing: Mask = subgraph.edges["outgoing"].to_numpy(dtype=bool)
        self.usable = ~self.has_role(*ANSWER_ROLES, *ADVERSE, Role.NEGATED)
        self.usable &= self.open[self._to] > 0
        if len(known.restating):
            self.usable &= ~records.leading_to(subgraph, known.restating)

    def _kinds(self, concepts: "pd.Index[str]") -> NDArray[np.int8]:
        types = self.subgraph.types
        kinds = np.array(
            [_sort(types[iri]) if iri in types else _sort((), iri) for iri in concepts], np.int8
        )
        # The reference set tells drugs and diseases apart in a graph that has no types.
        kinds[self.known.drugs.get_indexer(concepts) >= 0] = _DRUG
        kinds[(self.known.diseases.get_indexer(concepts) >= 0) & (kinds != _FINDING)] = _DISEASE
        return kinds

    def columns(self, concepts: Iterable[str]) -> Indices:
        """The column of each concept, or -1."""
        place, added = self.known.places, self._added_places
        return np.array([place.get(iri, added.get(iri, -1)) for iri in concepts], dtype=np.intp)

    def iris(self, columns: Iterable[int]) -> list[str]:
        """The concept of each column."""
        known, added = self.known.concepts.to_numpy(), self.added.to_numpy()
        return [known[at] if at < len(known) else added[at - len(known)] for at in columns]

    def select(self, concepts: Sequence[str]) -> Matrix:
        """A row per concept, with a 1 in its own column."""
        return indicator(
            np.arange(len(concepts)), self.columns(concepts), (len(concepts), self.width)
        )

    def has_role(self, *roles: Role) -> Mask:
        """Which edges have a predicate in one of these roles."""
        predicates = self.subgraph.edges["predicate"].cat
        fits = [self.subgraph.roles.get(name) in roles for name in predicates.categories]
        return np.array(fits, dtype=bool)[predicates.codes]

    def edges(self, mask: Mask) -> Matrix:
        """A row per concept, with a 1 for each neighbour over one of these edges."""
        return indicator(self._from[mask], self._to[mask], (self.width, self.width))

    @cached_property
    def parents(self) -> Matrix:
        """The same for one step up the hierarchy."""
        return self._step(self.subgraph.parents)

    @cached_property
    def children(self) -> Matrix:
        """The same for one step down."""
        return self._step(self.subgraph.children)

    def _step(self, hierarchy: Mapping[str, Sequence[str]]) -> Matrix:
        rows = np.repeat(self.columns(hierarchy), [len(step) for step in hierarchy.values()])
        steps = indicator(rows, self.columns(chain(*hierarchy.values())), (self.width,) * 2)
        return scaled(steps, columns=self.open)

    def kept(self, mask: Mask) -> Neighbourhoods:
        """The subgraph with only these edges, for evidence to cite."""
        return replace(self.subgraph, edges=self.subgraph.edges[mask], background=None)
