"""The answer to a query: as a table, as an rdflib graph, or in a standard result format."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pandas as pd
import pyoxigraph as ox

from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath
from kgsparql.graph.backend import Results
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.queries import Value
from kgsparql.output.tables import inert
from kgsparql.output.terminal import format_table

if TYPE_CHECKING:
    import rdflib

_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBERS = {_XSD + "integer": int, _XSD + "decimal": float, _XSD + "double": float}


def query(
    graph: KnowledgeGraph, name: StrPath, /, **values: Value
) -> "pd.DataFrame | bool | rdflib.Graph":
    """Run a named query or a query file. SELECT gives a table, ASK a bool, CONSTRUCT a graph."""
    with _answer(graph, name, values) as answer:
        if isinstance(answer, ox.QuerySolutions):
            return _table(answer, _plain).infer_objects()
        if isinstance(answer, ox.QueryBoolean):
            return bool(answer)
        import rdflib

        return rdflib.Graph().parse(data=_serialize(answer, "nt"), format="nt")


def query_as(
    syntax: str, graph: KnowledgeGraph, name: StrPath, values: Mapping[str, Value]
) -> bytes:
    """The answer in the format that has this extension, or as a ``table`` for a terminal."""
    with _answer(graph, name, values) as answer:
        return _serialize(answer, syntax)


@contextmanager
def _answer(graph: KnowledgeGraph, name: StrPath, values: Mapping[str, Value]) -> Iterator[Results]:
    """A store works out its answer while that is read, so it can fail at any row."""
    try:
        yield graph.query(name, **values)
    except (RuntimeError, ConnectionError) as error:
        raise InputError(
            f"The query {name} failed: {error}. Check its functions, and any SERVICE that it calls."
        ) from error


def _serialize(answer: Results, syntax: str) -> bytes:
    if isinstance(answer, ox.QueryTriples):
        rdf = ox.RdfFormat.from_extension("ttl" if syntax == "table" else syntax)
        if rdf is None:
            raise UsageError(
                f"This query gives triples: use ttl, nt, rdf or jsonld, not {syntax!r}."
            )
        return answer.serialize(format=rdf) or b""
    if syntax in ("table", "csv") and isinstance(answer, ox.QuerySolutions):
        if syntax == "table":
            return f"{format_table(_table(answer, _plain))}\n".encode()
        table = _table(answer, lambda term: inert(_plain(term)))
        return table.to_csv(index=False, lineterminator="\r\n").encode()
    results = ox.QueryResultsFormat.from_extension("tsv" if syntax == "table" else syntax)
    if results is None:
        raise UsageError(f"This query gives rows: use csv, tsv, json or xml, not {syntax!r}.")
    return (answer.serialize(format=results) or b"").removesuffix(b"\n") + b"\n"


def _table(solutions: ox.QuerySolutions, cell: Callable[[object], object]) -> pd.DataFrame:
    """Untyped columns, since pandas would make floats of integers with a gap among them."""
    names = [variable.value for variable in solutions.variables]
    return pd.DataFrame([list(map(cell, row)) for row in solutions], columns=names, dtype=object)


def _plain(term: object) -> object:
    if isinstance(term, ox.Literal):
        try:
            return _NUMBERS.get(term.datatype.value, str)(term.value)
        except ValueError:
            return term.value
    return term.value if isinstance(term, ox.NamedNode) else term and str(term)
