"""A ranking as RDF: in a file, in an rdflib dataset, or back in its graph."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kgsparql.concepts.identifiers import is_iri
from kgsparql.concepts.vocabulary import BASE
from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, atomic
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.runs import find_run, run_triples
from kgsparql.output.extensions import check_path
from kgsparql.output.predictions import Describer, numbered_rows, run_node
from kgsparql.output.provenance import provenance
from kgsparql.output.terms import PREFIXES, describe, node, term
from kgsparql.ranking.results import Ranking

if TYPE_CHECKING:
    import rdflib


def check_base(base: str | None) -> str:
    """The namespace of a run's own IRIs, which must itself be an IRI."""
    if base is None:
        return BASE
    if not is_iri(base) or node(base).value != base:
        raise UsageError(f"The base {base!r} isn't an IRI. Give one like https://example.org/kg/.")
    return base if base.endswith(("/", "#", ":")) else base + "/"


def _triples(ranking: Ranking, run: ox.NamedNode, base: str) -> Iterator[ox.Triple]:
    # First, so that a run which was cut short can still be found and deleted.
    yield from describe(run, "kgs:Run", {})
    describer = Describer(ranking, run)
    for disease in ranking.table["disease"].unique():
        yield from describer.assessment(disease)
    for iri, row in numbered_rows(ranking, run):
        yield from describer.row(iri, row)
    yield from dict.fromkeys(provenance(ranking, run, base))


def in_graph(triples: Iterable[ox.Triple], graph: ox.NamedNode) -> Iterator[ox.Quad]:
    """The same statements, in a named graph."""
    return (ox.Quad(t.subject, t.predicate, t.object, graph) for t in triples)


def write_statements(
    statements: Iterable[ox.Triple] | Iterable[ox.Quad], path: StrPath, run: ox.NamedNode
) -> None:
    """Write a run's statements in the format that the extension names."""
    with atomic(path) as draft:
        ox.serialize(
            statements, draft, _syntax(path), prefixes={**PREFIXES, "run": f"{run.value}/"}
        )


def _syntax(path: StrPath) -> ox.RdfFormat:
    syntax = ox.RdfFormat.from_extension(str(path).rpartition(".")[2].lower())
    assert syntax is not None
    return syntax


def _write_run(triples: Iterable[ox.Triple], path: StrPath, run: ox.NamedNode) -> None:
    """Write a run, as a named graph where the format has them."""
    write_statements(
        in_graph(triples, run) if _syntax(path).supports_datasets else triples, path, run
    )


def write_rdf(ranking: Ranking, path: StrPath, base: str) -> None:
    """Write a ranking as Turtle, TriG, N-Triples, N-Quads or JSON-LD."""
    run = run_node(ranking, base)
    _write_run(_triples(ranking, run, base), path, run)


def export_run(graph: KnowledgeGraph, run: str, path: StrPath) -> None:
    """Write a stored run to an RDF file. ``run`` is its IRI, or the last part of that."""
    check_path(path, "run")
    iri, complete = find_run(graph, run)
    if not complete:
        raise InputError(f"The run {iri} was cut short. Delete it, or rank again.")
    marker = node(iri), term("prov:endedAtTime")
    triples = run_triples(graph, iri)
    triples.sort(key=lambda triple: ((triple.subject, triple.predicate) == marker, str(triple)))
    _write_run(triples, path, node(iri))


def to_rdf(ranking: Ranking, *, base: str | None = None) -> "rdflib.Dataset":
    """The ranking as one named graph, which the dataset's default graph also shows."""
    import rdflib

    base = check_base(base)
    run = run_node(ranking, base)
    dataset = rdflib.Dataset(default_union=True)
    for prefix, namespace in PREFIXES.items():
        dataset.bind(prefix, namespace, override=True, replace=True)
    text = ox.serialize(_triples(ranking, run, base), format=ox.RdfFormat.N_TRIPLES)
    dataset.graph(rdflib.URIRef(run.value)).parse(data=text, format="nt")
    return dataset


def write_back(ranking: Ranking, graph: KnowledgeGraph, *, base: str | None = None) -> str:
    """Store the ranking in a named graph of its own, and give that graph's IRI."""
    base = check_base(base)
    run = run_node(ranking, base)
    graph.target.replace_graph(run.value, list(_triples(ranking, run, base)))
    return run.value
