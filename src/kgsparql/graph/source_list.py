"""The sources of a graph: its named graphs, and what it records about each."""

from dataclasses import dataclass

from kgsparql.graph.backend import Backend


@dataclass(frozen=True)
class Source:
    """A named graph of evidence. Fields that the graph doesn't record are empty."""

    iri: str
    name: str
    triples: int | None = None
    licence: str = ""
    citation: str = ""
    origins: tuple[str, ...] = ()


def described_sources(backend: Backend) -> tuple[Source, ...]:
    """The sources that the graph describes in VoID."""
    return ()
