"""The graph's own statements behind a piece of evidence."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.scorer import Edge

Step = tuple[str, str]


def statements(subgraph: Neighbourhoods, steps: Iterable[Step]) -> dict[Step, tuple[Edge, ...]]:
    """The edges of each step from a fetched concept to a neighbour, with their sources."""
    wanted = pd.DataFrame(list(set(steps)), columns=["concept", "neighbour"], dtype=object)
    for end in ("concept", "neighbour"):
        known = subgraph.edges[end].cat.categories
        wanted[end] = pd.Categorical.from_codes(known.get_indexer(pd.Index(wanted[end])), known)
    sources: dict[Step, dict[tuple[str, str, str], set[str]]] = defaultdict(
        lambda: defaultdict(set)
    )
    rows = subgraph.edges.merge(wanted.dropna()).to_numpy().tolist()
    for concept, predicate, neighbour, outgoing, source in rows:
        triple = (concept, predicate, neighbour) if outgoing else (neighbour, predicate, concept)
        sources[concept, neighbour][triple].add(source)
    return {
        step: tuple(Edge(*t, tuple(sorted(triples[t] - {""}))) for t in sorted(triples))
        for step, triples in sources.items()
    }
