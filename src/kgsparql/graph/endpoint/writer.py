"""Replace a named graph by SPARQL Update, in small requests that are safe to repeat."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyoxigraph as ox

from kgsparql.graph.endpoint.retries import persist
from kgsparql.graph.endpoint.transport import Transport
from kgsparql.graph.rewriting import fill

MOST_TRIPLES = 500
MOST_CHARACTERS = 200_000


def replace_graph(transport: Transport, graph: ox.NamedNode, triples: Sequence[ox.Triple]) -> None:
    """Write distinct triples. The server adds the last only if it holds all the others."""
    updates = [fill("drop", graph=graph)]
    if triples:
        *content, marker = triples
        updates = [
            fill("unmark", graph=graph, subject=marker.subject, predicate=marker.predicate),
            *updates,
            *(fill("insert", graph=graph, triples=chunk) for chunk in _chunks(content)),
            fill("mark", graph=graph, marker=_line(marker), others=len(content)),
        ]
    for update in updates:
        persist(partial(transport.send, update, accept="*/*", update=True))


def _line(triple: ox.Triple) -> str:
    # Some servers expand \u escapes before they parse, so keep "\" and "u" apart.
    return f"{triple} .\n".replace("\\\\u", "\\\\\\u0075").replace("\\\\U", "\\\\\\u0055")


def _chunks(triples: Sequence[ox.Triple]) -> Iterator[str]:
    lines: list[str] = []
    size = 0
    for line in map(_line, triples):
        if lines and (len(lines) == MOST_TRIPLES or size + len(line) > MOST_CHARACTERS):
            yield "".join(lines)
            lines, size = [], 0
        lines.append(line)
        size += len(line)
    if lines:
        yield "".join(lines)
