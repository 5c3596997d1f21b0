"""A table of pairs, put in the graph's terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgsparql.concepts.mention import mentions_in
from kgsparql.concepts.semantic_types import ENDS
from kgsparql.errors import InputError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.progress import log
from kgsparql.ranking import unmapped


@dataclass(frozen=True, eq=False)
class Located:
    """The IRIs of a table's ``drug`` and ``disease`` columns, empty where the graph has none."""

    iris: pd.DataFrame
    unmapped: pd.DataFrame

    @property
    def complete(self) -> "pd.Series[bool]":
        """Which pairs have both ends in the graph."""
        return self.iris.ne("").all(axis=1)


def locate(graph: KnowledgeGraph, pairs: pd.DataFrame, name: str) -> Located:
    """Look up each distinct drug and disease once. Not a single pair found is an error."""
    iris, missing = {}, []
    for role in ENDS:
        mentions = mentions_in(pairs, role)
        resolution = graph.resolve(mentions, role)
        found = np.array([resolution.found.get(m, "") for m in mentions], dtype=object)
        iris[role] = found[pd.factorize(pairs[role])[0]]
        missing += unmapped.rows(role, mentions, resolution)
        if by_name := len(resolution.by_name):
            log.info("%s: %d %ss were found by name, not by identifier.", name, by_name, role)
    located = Located(pd.DataFrame(iris, pairs.index, dtype=object), unmapped.table(missing))
    if not located.complete.any():
        examples = "; ".join(f"{text} is {reason}" for _, text, _, reason in missing[:2])
        raise InputError(
            f"The graph has both ends of no pair in {name} ({examples}). Run `kgsparql inspect` "
            f"to see its identifiers, and whether the profile ({graph.profile.name}) fits it."
        )
    return located
