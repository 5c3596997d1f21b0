"""Hand facts to the store as N-Triples, which it loads much faster than Python objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyoxigraph as ox

from kgsparql.sources.catalogue.verbs import LITERALS
from kgsparql.sources.facts import Fact


@dataclass(frozen=True)
class Triples:
    """Facts whose IRIs have been checked, as the content of a source."""

    facts: Sequence[Fact]

    def graph_names(self) -> set[str]:
        return set()

    def add_to(self, store: ox.Store, graph: ox.NamedNode) -> None:
        lines = [
            f"<{subject}> <{verb}> {ox.Literal(value)} .\n"
            if verb in LITERALS
            else f"<{subject}> <{verb}> <{value}> .\n"
            for subject, verb, value in self.facts
        ]
        store.bulk_load("".join(lines), ox.RdfFormat.N_TRIPLES, to_graph=graph, lenient=True)
