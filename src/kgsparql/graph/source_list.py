"""The sources of a graph, as recorded in VoID and PROV in one named graph of their own."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import pyoxigraph as ox

from kgsparql.concepts.vocabulary import BASE, RDF, RDFS
from kgsparql.errors import NoNamedGraphsError
from kgsparql.graph.backend import Backend
from kgsparql.graph.queries import shipped_queries

RECORDS = ox.NamedNode(BASE + "sources")
GraphName = ox.NamedNode | ox.BlankNode

_VOID = "http://rdfs.org/ns/void#"
_PROV = "http://www.w3.org/ns/prov#"
_DCT = "http://purl.org/dc/terms/"
_NAME, _TRIPLES, _GRAPH = RDFS + "label", _VOID + "triples", _VOID + "subset"
_LICENCE, _CITATION = _DCT + "rights", _DCT + "bibliographicCitation"
_ORIGIN, _RELEASED = _PROV + "wasDerivedFrom", _DCT + "date"


@dataclass(frozen=True)
class Source:
    """A body of evidence. Fields that the graph doesn't record are empty.

    ``graphs`` are the named graphs that hold it: just ``iri``, unless its files named others.
    ``origins`` are its files' addresses, and ``checksums`` their SHA-256, in the same order.
    ``released`` is the year, or year and month, of its data.
    """

    iri: str
    name: str
    triples: int | None = None
    licence: str = ""
    citation: str = ""
    origins: tuple[str, ...] = ()
    checksums: tuple[str, ...] = ()
    graphs: tuple[str, ...] = ()
    released: str = ""


def age(sources: Iterable[Source]) -> str:
    """A sentence on how old the sources are, or "" if none is dated."""
    years = sorted({source.released[:4] for source in sources if source.released})
    span = " to ".join(dict.fromkeys(years[:1] + years[-1:]))
    return span and f"The graph's dated sources are from {span}."


def graph_text(graph: GraphName) -> str:
    """A graph's name as ``Source.graphs`` spells it."""
    return graph.value if isinstance(graph, ox.NamedNode) else str(graph)


def graph_term(text: str) -> GraphName:
    """The reverse of ``graph_text``."""
    return ox.BlankNode(text[2:]) if text.startswith("_:") else ox.NamedNode(text)


def recorded_sources(backend: Backend) -> tuple[Source, ...]:
    """Everything that was loaded or fetched, exported predictions included, by name."""
    facts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    files: dict[str, dict[str, str]] = defaultdict(dict)
    rows = backend.select(shipped_queries()["sources"].bind())
    for iri, key, value, location in sorted(rows.itertuples(index=False, name=None)):
        facts[iri][key].append(value)
        if key == _ORIGIN:
            files[iri][location] = value.rpartition(":")[2]
    sources = (
        Source(
            iri=iri,
            name="; ".join(fact[_NAME]),
            triples=max((int(n) for n in fact[_TRIPLES] if n.isdecimal()), default=None),
            licence="; ".join(fact[_LICENCE]),
            citation="; ".join(fact[_CITATION]),
            origins=tuple(files[iri]),
            checksums=tuple(files[iri].values()),
            graphs=tuple(fact[_GRAPH]),
            released=max(fact[_RELEASED], default=""),
        )
        for iri, fact in facts.items()
    )
    return tuple(sorted(sources, key=lambda source: source.name))


def prediction_graphs(backend: Backend, graphs: Iterable[str]) -> set[str]:
    """Those of these named graphs that hold predictions."""
    rows = backend.select(shipped_queries()["run-graphs"].bind())
    # A nanopublication's four graphs are named after its run, which only one of them describes.
    holders, runs = set(rows["graph"]), tuple(set(rows["run"]) - {""})
    return {graph for graph in graphs if graph in holders or graph.startswith(runs)}


def described_sources(backend: Backend) -> tuple[Source, ...]:
    """The sources of evidence that the graph describes in VoID."""
    try:
        sources = recorded_sources(backend)
    except NoNamedGraphsError:
        return ()
    graphs = [graph for source in sources for graph in source.graphs]
    predictions = prediction_graphs(backend, graphs) if graphs else set()
    return tuple(source for source in sources if not predictions.issuperset(source.graphs))


def count_triples(store: ox.Store, graphs: Collection[GraphName | ox.DefaultGraph]) -> int:
    """The sum of the sizes of these graphs."""
    rows = store.query(shipped_queries()["count-triples"].bind(), default_graph=list(graphs))
    assert isinstance(rows, ox.QuerySolutions)
    return int(next(rows)[0].value)


def record(store: ox.Store, sources: Iterable[Source]) -> None:
    """Make these the store's only records."""
    store.remove_graph(RECORDS)
    store.extend(quad for source in sources for quad in _describe(source))


def _describe(source: Source) -> Iterator[ox.Quad]:
    def fact(subject: str, predicate: str, value: GraphName | ox.Literal) -> ox.Quad:
        return ox.Quad(ox.NamedNode(subject), ox.NamedNode(predicate), value, RECORDS)

    yield fact(source.iri, RDF + "type", ox.NamedNode(_VOID + "Dataset"))
    literals = {
        _NAME: source.name,
        _TRIPLES: source.triples,
        _LICENCE: source.licence,
        _CITATION: source.citation,
        _RELEASED: source.released,
    }
    for predicate, value in literals.items():
        if value is not None and value != "":
            yield fact(source.iri, predicate, ox.Literal(value))
    for graph in source.graphs:
        yield fact(source.iri, _GRAPH, graph_term(graph))
    for origin, checksum in zip(source.origins, source.checksums, strict=True):
        file = f"{source.iri}#sha256:{checksum}"
        yield fact(source.iri, _ORIGIN, ox.NamedNode(file))
        yield fact(file, _PROV + "atLocation", ox.NamedNode(origin))
