"""Everything that a method sees of a graph: the edges of some concepts, and the types around."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

EDGE_COLUMNS = ["concept", "predicate", "neighbour", "outgoing", "source"]


class Role(StrEnum):
    """What the profile knows a predicate to mean."""

    TREATMENT = "treatment"
    # Restates a trial or its outcome without saying that the drug works: "does not treat".
    TRIAL = "trial"
    SIDE_EFFECT = "side_effect"
    CONTRAINDICATION = "contraindication"
    HIERARCHY = "hierarchy"
    NEGATED = "negated"


# Edges that restate what a model is asked to predict.
ANSWER_ROLES = (Role.TREATMENT, Role.TRIAL)


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The edges of the concepts asked for, after any lens. Concepts are IRIs.

    ``edges`` has a row per concept, predicate, neighbour, direction (``outgoing``, a bool) and
    source graph, in no set order; its text columns are categorical, and it has no self-loops.
    ``types`` gives the sorted type names of concepts and neighbours, and lacks untyped ones.
    ``parents`` holds the hierarchy above the concepts whose ancestors were asked for, to a
    bounded depth. ``roles`` lacks predicates that have none. ``blocked`` concepts may be an end
    of a path, but never its intermediate. ``names`` has the labels of the concepts whose
    ancestors were asked for.
    """

    edges: pd.DataFrame
    types: Mapping[str, tuple[str, ...]]
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)
    blocked: frozenset[str] = frozenset()
    names: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def neighbours(self) -> "pd.Index[str]":
        """The concepts that the columns of :meth:`adjacency` stand for."""
        return self.edges["neighbour"].cat.categories

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        rows, columns = (self.edges[end].cat for end in ("concept", "neighbour"))
        # The spare last row is the empty neighbourhood, which index -1 selects.
        shape = (len(rows.categories) + 1, len(columns.categories))
        ones = np.ones(len(self.edges), dtype=np.int32)
        return sparse.csr_array((ones, (rows.codes, columns.codes)), shape=shape).sign()

    def adjacency(self, concepts: Sequence[str]) -> sparse.csr_array:
        """A row per concept, with a 1 for each of its neighbours."""
        known = self.edges["concept"].cat.categories
        return self._adjacency[known.get_indexer(pd.Index(concepts))]

    def words(self, concept: str) -> set[str]:
        """The words of a concept's name, in lower case."""
        name = self.names.get(concept, "").casefold()
        return set(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", name)))

    def has_role(self, *roles: Role) -> "pd.Series[bool]":
        """Which edges have a predicate in one of these roles."""
        return self.edges["predicate"].isin([p for p, role in self.roles.items() if role in roles])

    def without(self, *roles: Role) -> "Neighbourhoods":
        """The same, less every edge in one of these roles."""
        return replace(self, edges=self.edges[~self.has_role(*roles)])

    def around(self, concepts: Iterable[str]) -> "Neighbourhoods":
        """The same, with only the edges of these concepts."""
        return replace(self, edges=self.edges[self.edges["concept"].isin(set(concepts))])

    def checksum(self) -> str:
        """Equal for equal contents, in whatever order a backend gave the edges."""
        edges = int(pd.util.hash_pandas_object(self.edges, index=False).sum())
        rest = [sorted(part.items()) for part in (self.types, self.parents, self.roles, self.names)]
        return hashlib.sha256(repr((edges, rest, sorted(self.blocked))).encode()).hexdigest()
