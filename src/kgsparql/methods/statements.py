"""The graph's own statements behind a piece of evidence."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.scorer import Edge

Step = tuple[str, str]


def statements(subgraph: Neighbourhoods, steps: Iterable[Step]) -> dict[Step, tuple[Edge, ...]]:
    """The edges of each step from a fetched concept to a neighbour, with their sources."""
    wanted = np.array(list(set(steps)), dtype=object).reshape(-1, 2)
    ends = [subgraph.edges[end].cat for end in ("concept", "neighbour")]
    first, second = (
        end.categories.get_indexer(pd.Index(iris, dtype=end.categories.dtype))
        for end, iris in zip(ends, wanted.T, strict=True)
    )
    width = len(ends[1].categories)
    keys = ends[0].codes.to_numpy(np.int64) * width + ends[1].codes.to_numpy()
    is_wanted = np.isin(keys, (first * width + second)[(first >= 0) & (second >= 0)])
    sources: dict[Step, dict[tuple[str, str, str], set[str]]] = defaultdict(
        lambda: defaultdict(set)
    )
    rows = zip(*(column.tolist() for _, column in subgraph.edges[is_wanted].items()), strict=True)
    for concept, predicate, neighbour, outgoing, source in rows:
        triple = (concept, predicate, neighbour) if outgoing else (neighbour, predicate, concept)
        sources[concept, neighbour][triple].add(source)
    return {
        step: tuple(Edge(*t, tuple(sorted(triples[t] - {""}))) for t in sorted(triples))
        for step, triples in sources.items()
    }
