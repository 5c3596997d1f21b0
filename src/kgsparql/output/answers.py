"""The answer to a query: as a table, as an rdflib graph, or in a standard result format."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import pandas as pd
import pyoxigraph as ox

from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.graph import store_worker
from kgsparql.graph.isolated import Answer, Question, serialized
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.queries import Value
from kgsparql.output import escaping
from kgsparql.output.tables import inert
from kgsparql.output.terminal import format_table
from kgsparql.progress import log

if TYPE_CHECKING:
    import rdflib

_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBERS = {_XSD + "integer": int, _XSD + "decimal": float, _XSD + "double": float}
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?INF|NaN", re.ASCII)


def query(
    graph: KnowledgeGraph, name: StrPath, /, **values: Value
) -> "pd.DataFrame | bool | rdflib.Graph":
    """Run a named query or a query file. SELECT gives a table, ASK a bool, CONSTRUCT a graph."""
    answer = _answer(graph, name, values, "json", "nt")
    if answer.form == "triples":
        import rdflib

        return rdflib.Graph().parse(data=answer.content, format="nt")
    if answer.form == "boolean":
        return bool(ox.parse_query_results(answer.content, ox.QueryResultsFormat.JSON))
    return _table(answer, _plain).infer_objects()


def query_as(
    syntax: str, graph: KnowledgeGraph, name: StrPath, values: Mapping[str, Value]
) -> bytes:
    """The answer in the format that has this extension, or as a ``table`` for a terminal."""
    # We lay out tables and CSV ourselves, from a format that keeps each term's datatype.
    rows_as = "tsv" if syntax in ("table", "csv") else syntax
    answer = _answer(graph, name, values, rows_as, "ttl" if syntax == "table" else syntax)
    if answer.form == "rows" and syntax == "table":
        return f"{format_table(_table(answer, _plain))}\n".encode()
    if answer.form == "rows" and syntax == "csv":
        return _table(answer, _for_spreadsheet).to_csv(index=False, lineterminator="\r\n").encode()
    if not escaping.fits(answer):
        log.warning("XML can't hold some characters of the answer, which became U+FFFD. JSON can.")
    content = escaping.escaped(answer)
    return content if answer.form == "triples" else content.removesuffix(b"\n") + b"\n"


def _answer(
    graph: KnowledgeGraph, name: StrPath, values: Mapping[str, Value], rows_as: str, triples_as: str
) -> Answer:
    if graph.stores:
        question = Question(graph.bound_query(name, **values), rows_as, triples_as)
        return store_worker.ask_stores(graph.stores, question)
    try:
        return serialized(graph.query(name, **values), rows_as, triples_as)
    except RecursionError:
        raise InputError(store_worker.TOO_DEEP) from None


def _table(answer: Answer, cell: Callable[[object], object]) -> pd.DataFrame:
    """Untyped columns, since pandas would make floats of integers with a gap among them."""
    syntax = ox.QueryResultsFormat.from_extension(answer.syntax)
    solutions = ox.parse_query_results(answer.content, syntax)
    assert isinstance(solutions, ox.QuerySolutions)
    names = [variable.value for variable in solutions.variables]
    return pd.DataFrame([list(map(cell, row)) for row in solutions], columns=names, dtype=object)


def _plain(term: object) -> object:
    """Only a term that the graph types as a number becomes one."""
    if isinstance(term, ox.Literal):
        kind = _NUMBERS.get(term.datatype.value, str) if _NUMERAL.fullmatch(term.value) else str
        try:
            return kind(term.value)
        except ValueError:
            return term.value
    return term.value if isinstance(term, ox.NamedNode) else term and str(term)


def _for_spreadsheet(term: object) -> object:
    value = _plain(term)
    # A float has fewer digits than a decimal may.
    return term.value if isinstance(term, ox.Literal) and isinstance(value, float) else inert(value)
