"""Whether a gene list gives higher scores than random lists of its size and connectivity."""

import hashlib
from collections.abc import Collection

import numpy as np
import pandas as pd

from kgsparql.graph import columns
from kgsparql.graph.neighbourhoods import (
    EDGE_COLUMNS,
    LISTS_GENE,
    Background,
    Neighbourhoods,
    Role,
    stacked,
)
from kgsparql.methods.scorer import Pool
from kgsparql.ranking.results import Comparison

LISTS = 39
# A list passes if at most this many do as well, which a random one manages once in ten times.
MOST_AS_GOOD = 3
TOP = 10
_BANDS = 20
_FEWEST_IN_BAND = 25


class RandomLists:
    """Draws lists from the genes of the graph's network, matched to a given list gene for gene.

    The genes fall into bands by their number of neighbours, so that a hub is replaced by a hub.
    """

    def __init__(self, background: Background) -> None:
        links = background.edges[["concept", "neighbour"]].drop_duplicates()
        ends = pd.concat([links[end].astype(object) for end in links])
        degrees = ends.value_counts().reindex(background.genes, fill_value=0)
        by_degree = degrees.sort_values(kind="stable").index.to_numpy(dtype=object)
        bands = min(_BANDS, max(1, len(by_degree) // _FEWEST_IN_BAND))
        self._bands = np.array_split(by_degree, bands)
        self._band_of = {gene: n for n, band in enumerate(self._bands) for gene in band}

    def draw(self, genes: Collection[str], random: np.random.Generator) -> list[str]:
        """One list. A gene outside the network is replaced by one of the least connected."""
        wanted = np.bincount([self._band_of.get(gene, 0) for gene in genes])
        return [
            gene
            for band, count in zip(self._bands, wanted, strict=False)
            for gene in random.choice(band, min(count, len(band)), replace=False)
        ]

    def compare(self, pool: Pool, genes: Collection[str], blocked: frozenset[str]) -> Comparison:
        """Score the list on its own, and the random ones, through the same pool."""
        # The genes alone seed the draw, so that neither the list's name nor its order matters.
        seed = hashlib.sha256(" ".join(sorted(genes)).encode()).digest()
        random = np.random.default_rng(list(seed))
        lists = [sorted(genes), *(self.draw(genes, random) for _ in range(LISTS))]
        iris = [f"urn:kgsparql:genes:{number}" for number in range(len(lists))]
        rows = [
            (iri, LISTS_GENE, gene, True, iri)
            for iri, listed in zip(iris, lists, strict=True)
            for gene in listed
        ]
        edges = stacked(columns.categorical(pd.DataFrame(rows, columns=EDGE_COLUMNS)))
        subgraph = Neighbourhoods(edges, {}, roles={LISTS_GENE: Role.LISTED_GENE}, blocked=blocked)
        scores = np.nan_to_num(pool.score(subgraph, iris).score)
        observed, *others = np.sort(scores, axis=1)[:, -TOP:].mean(axis=1)
        as_good = int(np.sum(np.array(others) >= observed))
        typical = float(np.median(others))
        return Comparison(LISTS, as_good, float(observed), typical, as_good <= MOST_AS_GOOD)
