"""Where a graph's parts meet, and what to say when they don't."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from kgsparql.concepts.identifiers import local_name, parse
from kgsparql.concepts.kinds import kind_of
from kgsparql.graph import lookup
from kgsparql.graph.member import Member
from kgsparql.graph.neighbourhoods import Background, Neighbourhoods, Role

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

_GENE_ROLES = (
    Role.INHIBITS, Role.ACTIVATES, Role.TARGETS, Role.CAUSAL_GENE, Role.RISK_GENE, Role.LISTED_GENE,
)  # fmt: skip


@dataclass(frozen=True)
class Meeting:
    """What became of the ``sampled`` concepts of one member that have one ``style`` of identifier.

    ``joins`` gives, for each other member that knows any, how many and in which style.
    """

    member: str
    style: str
    sampled: int
    joins: Mapping[str, tuple[int, str]]


def style(iri: str) -> str:
    """An identifier's prefix, or else the namespace of its IRI."""
    identifier = parse(iri)
    return identifier.prefix if identifier else iri.removesuffix(local_name(iri)) + "…"


def meetings(graph: "KnowledgeGraph", samples: Mapping[Member, Collection[str]]) -> list[Meeting]:
    """How many of each member's sampled concepts the others know, by kind of identifier."""
    runner = graph.runner
    own = {member: set(map(runner.canonical, iris)) for member, iris in samples.items()}
    groups = graph.groups(set().union(*own.values()))
    aliases = set().union(*groups.values())
    held = runner.each(lambda member: lookup.by_own_iri(member, aliases).keys())
    found = []
    for member, concepts in own.items():
        for kind in _styles(concepts):
            sample = [iri for iri in concepts if style(iri) == kind]
            met = {
                other.name: [iris for iri in sample if (iris := known & set(groups[iri]))]
                for other, known in zip(runner.members, held, strict=True)
                if other is not member
            }
            shares = {
                name: (len(joined), _styles(map(min, joined))[0])
                for name, joined in met.items()
                if joined
            }
            found.append(Meeting(member.name, kind, len(sample), shares))
    return found


def disconnection(
    graph: "KnowledgeGraph",
    of_drugs: Neighbourhoods,
    drugs: Collection[str],
    of_disease: Neighbourhoods,
    disease: str,
) -> str:
    """Why none of the drugs reaches any gene of the disease, or empty text if one does.

    A gene is reached if it is a drug's own, or if the background network links it to one.
    """
    genes = _genes(graph, of_disease, {disease})
    if not genes:
        return ""
    shared = of_drugs.edges["concept"][of_drugs.edges["neighbour"].isin(genes)]
    if not set(shared.unique()).isdisjoint(drugs):
        return ""
    targets = _genes(graph, of_drugs, set(drugs))
    if of_drugs.background is not None and len(of_drugs.background.edges):
        parts = _parts(of_drugs.background)
        if {parts[g] for g in genes if g in parts} & {parts[t] for t in targets if t in parts}:
            return ""
    opening = f"No drug reaches any of the disease's genes ({len(genes):,} in the graph)"
    if not targets:
        return (
            f"{opening}, because the graph links no candidate drug to a gene or protein. Add a "
            "source of drug targets, or see with `kgsparql inspect` whether its drugs join."
        )
    ours, theirs = _styles(genes), _styles(targets)
    if set(ours).isdisjoint(theirs):
        return (
            f"{opening}, because they have {ours[0]} identifiers, the drugs' targets have "
            f"{theirs[0]} ones, and nothing maps one to the other. Add a source of such mappings."
        )
    return f"{opening}: none is a target, and no network of genes links them to the targets."


def _genes(graph: "KnowledgeGraph", subgraph: Neighbourhoods, ends: set[str]) -> set[str]:
    own = subgraph.around(ends)
    found = set(own.edges["neighbour"][own.has_role(*_GENE_ROLES)].unique())
    others = set(own.edges["neighbour"].unique()) - found
    types = subgraph.types or graph.types(others)
    return found | {iri for iri in others if kind_of(iri, types.get(iri, ())) == "gene"}


@lru_cache(maxsize=1)
def _parts(network: Background) -> dict[str, int]:
    """Each concept of the network, and the number of the connected part that holds it."""
    from scipy.sparse.csgraph import connected_components

    ends = [network.edges[end].cat for end in ("concept", "neighbour")]
    nodes = ends[0].categories.union(ends[1].categories)
    rows, others = (nodes.get_indexer(end.categories)[end.codes] for end in ends)
    links = sparse.coo_array((np.ones(len(rows)), (rows, others)), shape=(len(nodes), len(nodes)))
    return dict(zip(nodes, connected_components(links, directed=False)[1].tolist(), strict=True))


def _styles(iris: Iterable[str]) -> list[str]:
    return [name for name, _ in Counter(sorted(map(style, iris))).most_common()]
