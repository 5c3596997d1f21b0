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

from kgsparql.concepts.vocabulary import KGS
from kgsparql.graph import columns

EDGE_COLUMNS = ["concept", "predicate", "neighbour", "outgoing", "source"]
LISTS_GENE = KGS + "hasListedGene"


class Role(StrEnum):
    """What the profile knows a predicate to mean."""

    TREATMENT = "treatment"
    # Restates a trial or its outcome without saying that the drug works: "does not treat".
    TRIAL = "trial"
    SIDE_EFFECT = "side_effect"
    CONTRAINDICATION = "contraindication"
    HIERARCHY = "hierarchy"
    NEGATED = "negated"
    # From a drug to the gene or protein through which it acts.
    INHIBITS = "inhibits"
    ACTIVATES = "activates"
    TARGETS = "targets"
    # Between a disease and a gene: its cause, a hit of an association study, or a user's list.
    CAUSAL_GENE = "causal_gene"
    RISK_GENE = "risk_gene"
    LISTED_GENE = "listed_gene"
    PHENOTYPE = "phenotype"
    INTERACTION = "interaction"


# Edges that restate what a model is asked to predict.
ANSWER_ROLES = (Role.TREATMENT, Role.TRIAL)


@dataclass(frozen=True, eq=False)
class Background:
    """The graph's gene-gene and gene-process edges, whatever was asked.

    ``edges`` has the columns of a neighbourhood's, and a row per triple and source: its
    ``concept`` is always a gene. ``genes`` and ``processes`` are sorted. Where there are no edges,
    ``absence`` says why in a sentence.
    """

    edges: pd.DataFrame
    genes: "pd.Index[str]"
    processes: "pd.Index[str]"
    absence: str = ""


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The edges of the concepts asked for, after any lens. Concepts are IRIs.

    ``edges`` has a row per concept, predicate, neighbour, direction (``outgoing``, a bool) and
    source graph, in no set order; its text columns are categorical, and it has no self-loops.
    ``types`` gives the sorted type names of concepts and neighbours, and lacks untyped ones.
    ``parents`` holds the hierarchy above the concepts whose ancestors were asked for, to a
    bounded depth. ``roles`` lacks predicates that have none. ``blocked`` concepts may be an end
    of a path, but never its intermediate. ``names`` has the labels of the concepts whose
    ancestors were asked for. ``children`` holds the hierarchy just below them and their parents,
    and ``synonyms`` their other names.
    ``treatments`` holds the ends of each treatment edge in both orders, for output to show as a
    known status. No method reads it. If ``widened``, each disease has its subtypes' edges too.
    """

    edges: pd.DataFrame
    types: Mapping[str, tuple[str, ...]]
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)
    blocked: frozenset[str] = frozenset()
    names: Mapping[str, str] = field(default_factory=dict)
    children: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    background: Background | None = None
    treatments: frozenset[tuple[str, str]] = frozenset()
    widened: bool = False
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def neighbours(self) -> "pd.Index[str]":
        """The concepts that the columns of :meth:`adjacency` stand for."""
        return self.edges["neighbour"].cat.categories

    @cached_property
    def _adjacency(self) -> sparse.csr_array:
        rows, others = (self.edges[end].cat for end in ("concept", "neighbour"))
        # The spare last row is the empty neighbourhood, which index -1 selects.
        shape = (len(rows.categories) + 1, len(others.categories))
        ones = np.ones(len(self.edges), dtype=np.int32)
        return sparse.csr_array((ones, (rows.codes, others.codes)), shape=shape).sign()

    def adjacency(self, concepts: Sequence[str]) -> sparse.csr_array:
        """A row per concept, with a 1 for each of its neighbours."""
        known = self.edges["concept"].cat.categories
        return self._adjacency[known.get_indexer(pd.Index(concepts))]

    def words(self, concept: str) -> set[str]:
        """The words of a concept's name."""
        return words_of(self.names.get(concept, ""))

    def has_role(self, *roles: Role) -> "pd.Series[bool]":
        """Which edges have a predicate in one of these roles."""
        return self.edges["predicate"].isin([p for p, role in self.roles.items() if role in roles])

    def without(self, *roles: Role) -> "Neighbourhoods":
        """The same, less every edge in one of these roles."""
        return replace(self, edges=self.edges[~self.has_role(*roles)])

    def around(self, concepts: Iterable[str]) -> "Neighbourhoods":
        """The same, with only the edges of these concepts."""
        return replace(self, edges=self.edges[self.edges["concept"].isin(set(concepts))])

    def for_diseases(self, diseases: Iterable[str]) -> "Neighbourhoods":
        """The same, with only the edges of these diseases and of the relatives fetched for them."""
        kept = level = set(diseases)
        above = {parent for disease in kept for parent in self.parents.get(disease, ())}
        while level := {c for concept in level for c in self.children.get(concept, ())} - kept:
            kept = kept | level
        return replace(self.around(kept | above), background=None)

    def joined(self, other: "Neighbourhoods") -> "Neighbourhoods":
        """Both together. A concept that has edges in ``other`` has only those."""
        if other is self:
            return self
        mine = self.edges[~self.edges["concept"].isin(other.edges["concept"].unique().tolist())]
        return Neighbourhoods(
            edges=stacked(mine, other.edges),
            types={**self.types, **other.types},
            parents={**self.parents, **other.parents},
            roles={**self.roles, **other.roles},
            blocked=self.blocked | other.blocked,
            names={**self.names, **other.names},
            children={**self.children, **other.children},
            background=self.background or other.background,
            treatments=self.treatments | other.treatments,
            widened=self.widened or other.widened,
            synonyms={**self.synonyms, **other.synonyms},
        )

    def with_genes(self, disease: str, genes: Iterable[str], source: str) -> "Neighbourhoods":
        """The same, with a user's genes as more edges of a disease, which the graph may lack."""
        rows = pd.DataFrame(
            [(disease, LISTS_GENE, gene, True, source) for gene in sorted(set(genes))],
            columns=EDGE_COLUMNS,
        )
        edges = stacked(self.edges, columns.categorical(rows))
        return replace(self, edges=edges, roles={**self.roles, LISTS_GENE: Role.LISTED_GENE})

    def checksum(self) -> str:
        """Equal for equal contents, in whatever order a backend gave the edges."""
        edges = int(pd.util.hash_pandas_object(self.edges, index=False).sum())
        parts = self.types, self.parents, self.roles, self.names, self.synonyms
        rest = [sorted(part.items()) for part in parts]
        return hashlib.sha256(repr((edges, rest, sorted(self.blocked))).encode()).hexdigest()


def words_of(name: str) -> set[str]:
    """In lower case, and without possessives."""
    return set(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", name.casefold())))


def stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    """Tables of edges as one, whose categories are sorted and all in use."""
    texts = columns.stack([table.drop(columns="outgoing") for table in tables])
    outgoing = np.concatenate([table["outgoing"].to_numpy(dtype=bool) for table in tables])
    return texts.assign(outgoing=outgoing)[EDGE_COLUMNS]
