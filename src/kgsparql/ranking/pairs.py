"""A table of pairs, put in the graph's terms."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from kgsparql.concepts.mention import Mention, mentions_in
from kgsparql.concepts.semantic_types import ENDS, End
from kgsparql.errors import InputError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.resolution import Resolution
from kgsparql.progress import log
from kgsparql.ranking import unmapped
from kgsparql.ranking.unmapped import Row


@dataclass(frozen=True, eq=False)
class Located:
    """The distinct drugs and diseases of a table of pairs, and what the graph made of them."""

    mentions: Mapping[End, list[Mention]]
    resolutions: Mapping[End, Resolution]

    def iris(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The ``drug`` and ``disease`` of these pairs as IRIs, empty where the graph has none."""
        columns = {}
        for end in ENDS:
            found = {mention.text: iri for mention, iri in self.resolutions[end].found.items()}
            columns[end] = [found.get(text, "") for text in pairs[end].tolist()]
        return pd.DataFrame(columns, pairs.index, dtype=object)

    def unmapped(self, prefix: str = "") -> list[Row]:
        """What the graph lacks, in the roles of drug and disease with this before them."""
        return [
            row
            for end in ENDS
            for row in unmapped.rows(prefix + end, self.mentions[end], self.resolutions[end])
        ]


def look_up(graph: KnowledgeGraph, pairs: pd.DataFrame) -> Located:
    """Look up each distinct drug and disease once."""
    mentions = {end: mentions_in(pairs, end) for end in ENDS}
    return Located(mentions, {end: graph.resolve(mentions[end], end) for end in ENDS})


def locate(graph: KnowledgeGraph, pairs: pd.DataFrame, name: str) -> Located:
    """The same, for a table that is of no use unless the graph has one of its pairs."""
    located = look_up(graph, pairs)
    for end in ENDS:
        if by_name := len(located.resolutions[end].by_name):
            which = f"1 {end} was" if by_name == 1 else f"{by_name:,} {end}s were"
            log.info("%s: %s found by name, not by identifier.", name, which)
    if not located.iris(pairs).ne("").all(axis=1).any():
        examples = "; ".join(f"{text} is {why}" for _, text, _, why in located.unmapped()[:2])
        raise InputError(
            f"The graph has both ends of no pair in {name} ({examples}). Run `kgsparql inspect` "
            "to see its identifiers, and whether the profile fits it."
        )
    return located
