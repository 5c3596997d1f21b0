"""Where a graph's parts meet, and what to say when they don't."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from kgsparql.concepts.identifiers import local_name, parse
from kgsparql.concepts.kinds import kind_of
from kgsparql.graph.neighbourhoods import Neighbourhoods, Role

if TYPE_CHECKING:
    from kgsparql.graph.knowledge_graph import KnowledgeGraph

_GENE_ROLES = (
    Role.INHIBITS, Role.ACTIVATES, Role.TARGETS, Role.CAUSAL_GENE, Role.RISK_GENE, Role.LISTED_GENE,
)  # fmt: skip


def style(iri: str) -> str:
    """An identifier's prefix, or else the namespace of its IRI."""
    identifier = parse(iri)
    return identifier.prefix if identifier else iri.removesuffix(local_name(iri)) + "…"


def disconnection(
    graph: "KnowledgeGraph", subgraph: Neighbourhoods, drugs: Collection[str], disease: str
) -> str:
    """Why none of the drugs reaches any gene of the disease, or empty text if one does.

    ``subgraph`` holds the edges of both. A gene is reached if it is a drug's own, or if the
    background network holds both it and one of those.
    """
    genes = _genes(graph, subgraph, {disease})
    if not genes:
        return ""
    targets = _genes(graph, subgraph, set(drugs))
    if genes & targets:
        return ""
    if subgraph.background is not None:
        ends = (subgraph.background.edges[end].cat.categories for end in ("concept", "neighbour"))
        linked = set().union(*ends)
        if genes & linked and targets & linked:
            return ""
    opening = f"No drug reaches any of the disease's {len(genes):,} genes and proteins"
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


def _styles(iris: Iterable[str]) -> list[str]:
    return [name for name, _ in Counter(sorted(map(style, iris))).most_common()]
